"""Options that several commands have. This imports nothing heavy, so that help is quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, path_type=Path)
READING = ("features_in_rows", "sheet", "variable", "metadata")
CHECKING = ("folds", "repeats", "permutations", "no_validate", "seed")


def _together(*options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  beamcore {line}" for line in lines)


rank = click.option(
    "--rank", help="Taxonomic rank, such as genus.  [default: species, of stacked ranks]"
)
reading = _together(
    click.option(
        "--features-in-rows/--samples-in-rows",
        default=None,
        help="Which way the table lies, if nothing in it shows that.",
    ),
    click.option("--sheet", help="The sheet of a workbook."),
    click.option("--variable", help="The matrix of a MATLAB file."),
    click.option(
        "--metadata",
        metavar="COLUMNS",
        help="All numeric columns that are no features, joined by commas.  [default: by name]",
    ),
)
validating = _together(
    click.option("--groups", metavar="SOURCE", help="Keeps a subject's samples in one fold."),
    click.option("--test", metavar="COLUMN=VALUE", help="Sets these samples aside as a test set."),
    click.option("--folds", type=click.IntRange(2), help="Folds of the validation.  [default: 5]"),
    click.option("--repeats", type=click.IntRange(1), default=1, help="Times to draw new folds."),
    click.option(
        "--permutations", type=click.IntRange(0), default=0, help="Shuffles for a p-value."
    ),
    click.option("--no-validate", is_flag=True, help="Only search."),
    click.option(
        "--seed", type=click.IntRange(0, 2**63), default=0, help="Seeds folds and subsamples."
    ),
    click.option("--threads", "n_threads", type=click.IntRange(1), help="[default: all cores]"),
)
output = _together(
    click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        help="Folder for the results.  [default: a new one, beamcore-results]",
    ),
    click.option("--force", is_flag=True, help="Replace an earlier run's results."),
)
