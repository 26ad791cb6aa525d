"""Results go to stdout, notes and progress to stderr, and files to one folder."""

import errno
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import pandas as pd
from tqdm import tqdm

from beamcore.common.runtime import Progress, ProgressCallback
from beamcore.files.text import write_text
from beamcore.saving import save

MODEL_FILE = "model.json"
_DEFAULT_FOLDER = "beamcore-results"


def note(text: str) -> None:
    click.echo(text, err=True)


def output_folder(out: Path | None, force: bool, files: Iterable[str] = (MODEL_FILE,)) -> Path:
    """Where results may go. It is checked before a search, and made only after it."""
    if out is None:
        names = (f"{_DEFAULT_FOLDER}-{n}" if n > 1 else _DEFAULT_FOLDER for n in itertools.count(1))
        out = next(folder for folder in map(Path, names) if force or not folder.exists())
    for name in files:
        if (out / name).exists() and not force:
            raise ValueError(
                f"{out / name} exists. Add --force to replace it, or use another --out."
            )
    existing = next(folder for folder in [out, *out.absolute().parents] if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise OSError(errno.EACCES, "not a folder that can be written to", str(existing))
    return out


def write_model(estimator: Any, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save(estimator, folder / MODEL_FILE)
    note(f"Wrote {folder / MODEL_FILE}")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """As CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def as_text(cell: object) -> object:
        text = cell if isinstance(cell, int | float) else str(cell)
        return f"'{text}" if isinstance(text, str) and text.startswith(tuple("=+-@\t\r")) else text

    write_text(path, table.astype(object).map(as_text).to_csv(index=False))
    note(f"Wrote {path}")


@contextmanager
def progress_bar(unit: str) -> Iterator[ProgressCallback]:
    """Shown on a terminal only, and only for a search that lasts."""
    layout = "{desc} |{bar}| {elapsed}"
    with tqdm(bar_format=layout, disable=None, leave=False, delay=0.5, miniters=0) as bar:

        def show(progress: Progress) -> None:
            bar.total = max(progress.last_stage, 1)
            bar.set_description_str(f"{unit} {progress.stage} of {bar.total}", refresh=False)
            bar.update(max(progress.stage - 1 + progress.fraction, 0) - bar.n)

        yield show
