"""Results go to stdout, notes and progress to stderr, and files to one folder."""

import errno
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import pandas as pd
from tqdm import tqdm

from beamcore.common.runtime import Progress, ProgressCallback
from beamcore.files.disk import write_together
from beamcore.files.sheet import is_number

MODEL_FILE, REPORT_FILE = "model.json", "report.html"
SCORECARD_FILE, SETTINGS_FILE = "scorecard.json", "settings.yaml"
_TABLES = (
    "predictions stability models levels features folds importance experts scorecard path "
    "coefficients"
)
# Every file that any command writes.
_FILES = (
    MODEL_FILE,
    REPORT_FILE,
    SCORECARD_FILE,
    SETTINGS_FILE,
    *(f"{t}.csv" for t in _TABLES.split()),
)
_DEFAULT_FOLDER = "beamcore-results"
_FORMULA = re.compile(r"\s*[=+\-@\t\r]")


def note(*lines: str) -> None:
    for line in lines:
        click.echo(line, err=True)


def output_folder(
    out: Path | None, force: bool, inputs: Iterable[object] = (), parts: Iterable[str] = ("",)
) -> Path:
    """Where results may go. It is checked before a search, and made only after it."""
    if out is None:
        names = (f"{_DEFAULT_FOLDER}-{n}" if n > 1 else _DEFAULT_FOLDER for n in itertools.count(1))
        out = next(folder for folder in map(Path, names) if force or not folder.exists())
    read = {Path(str(given)).resolve() for given in inputs}
    for folder, name in itertools.product((out / part for part in parts), _FILES):
        if (path := folder / name).exists():
            if path.resolve() in read or not (folder / MODEL_FILE).exists():
                raise ValueError(
                    f"{path} is no earlier result, and would be lost. Use another --out."
                )
            if not force:
                raise ValueError(f"{path} exists. Add --force to replace it, or use another --out.")
    existing = next(folder for folder in [out, *out.absolute().parents] if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise OSError(errno.EACCES, "not a folder that can be written to", str(existing))
    return out


def write_results(
    folder: Path,
    texts: Mapping[str, str],
    report: Callable[[], str],
    tables: Mapping[str, pd.DataFrame | None],
) -> None:
    """The rest is written even if the report fails, as it can on a test table, or is stopped."""
    files = dict(texts)
    try:
        files[REPORT_FILE] = report()
    finally:
        _replace_results(folder, files, tables)


def _replace_results(
    folder: Path, files: dict[str, str], tables: Mapping[str, pd.DataFrame | None]
) -> None:
    """An earlier run's other files go, or they would pass for this one's."""
    for name, table in tables.items():
        if table is not None:
            files[f"{name}.csv"] = table_text(table.reset_index(drop=table.index.name is None), ",")
    folder.mkdir(parents=True, exist_ok=True)
    write_together({folder / name: text for name, text in files.items()})
    for name in set(_FILES) - set(files):
        (folder / name).unlink(missing_ok=True)
    note(f"Wrote to {folder}: {', '.join(files)}")


def table_text(table: pd.DataFrame, separator: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def as_text(cell: Any) -> Any:
        if cell is None or isinstance(cell, int | float):
            return cell
        text = str(cell)
        return f"'{text}" if _FORMULA.match(text) and not is_number(text) else text

    safe = table.astype(object).map(as_text).rename(columns=as_text)
    return safe.to_csv(sep=separator, index=False, lineterminator="\n")


@contextmanager
def progress_bar(unit: str) -> Iterator[ProgressCallback]:
    """Shown on a terminal only, and only for work that lasts."""
    layout = "{desc} |{bar}| {elapsed}"
    with tqdm(bar_format=layout, disable=None, leave=False, delay=0.5, miniters=0) as bar:

        def show(progress: Progress) -> None:
            bar.total = max(progress.last_stage, 1)
            bar.set_description_str(f"{unit} {progress.stage} of {bar.total}", refresh=False)
            bar.update(max(progress.stage - 1 + progress.fraction, 0) - bar.n)

        yield show
