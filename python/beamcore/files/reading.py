"""Tables of numbers, and metadata, from users' files in any format."""

import contextlib
import itertools
import zipfile
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from beamcore.common.settings import split_list
from beamcore.files import biom, names
from beamcore.files.delimited import read_delimited
from beamcore.files.disk import PathLike, Source
from beamcore.files.layout import metadata_of, table_of
from beamcore.files.libraries import readable_as
from beamcore.files.limits import require_unpackable
from beamcore.files.matlab import read_matlab
from beamcore.files.parquet import read_parquet
from beamcore.files.sheet import Sheet
from beamcore.files.table import Hints, Metadata, Table
from beamcore.files.taxonomy import at_one_rank
from beamcore.files.workbook import Workbook

# A file's first bytes, since its ending is often wrong: many an .xls or .biom file is a TSV.
_FORMATS = {
    b"PK\x03\x04": "zip",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1": "parquet",
    b"MATLAB ": "matlab",
    b"\x89HDF": "biom_hdf5",
    b"{": "biom_json",
}


def read_table(
    path: PathLike,
    *,
    features_in_rows: bool | None = None,
    sheet: str | None = None,
    variable: str | None = None,
    rank: str | None = None,
    metadata: Collection[str] | None = None,
) -> pd.DataFrame:
    """Read the numbers of a table as samples by features.

    It reads CSV, TSV, R's exports, Excel, Parquet, MATLAB, MetaPhlAn, BIOM and QIIME 2 files.
    ``attrs["notes"]`` of the result says what was taken and what was left out.

    Parameters
    ----------
    features_in_rows : bool, default=None
        Needed only where nothing in the file shows which way it lies.
    sheet, variable : str, default=None
        The sheet of a workbook, or the matrix of a MATLAB file, if it has several.
    rank : str, default=None
        Such as "genus", or "all". A table that stacks several ranks gives its species by default.
    metadata : list of str, default=None
        All the numeric columns that are no features. By default their names show it.

    Raises
    ------
    ValueError
        With the place of a cell that is no number, a repeated name or a ragged row.
    """
    table = load_table(path, hints_of(features_in_rows, sheet, variable, rank, metadata))
    table.values.attrs["notes"] = table.notes
    return table.values


def read_metadata(path: PathLike, *, sheet: str | None = None) -> pd.DataFrame:
    """Read a file of sample metadata, such as QIIME 2's, with the ids as its index.

    A column is of numbers if all its cells are, and otherwise of text. Missing values are NaN.
    """
    metadata = load_metadata(path, Hints(part=sheet))[0]
    columns: dict[str, pd.Series[Any]] = {}
    for name in metadata.described:
        cells = metadata.text(name)
        columns[name] = cells.where(cells != "")
        with contextlib.suppress(ValueError):
            columns[name] = metadata.numbers(name)
    return pd.DataFrame(columns, metadata.rows.index)


def hints_of(
    features_in_rows: bool | None,
    sheet: str | None,
    variable: str | None,
    rank: str | None,
    metadata: object,
) -> Hints:
    columns = None if metadata is None else [str(name) for name in split_list(metadata)]
    return Hints(features_in_rows, sheet or variable, rank, columns)


def load_table(path: PathLike, hints: Hints) -> Table:
    return at_one_rank(_without_summaries(_table(Source(path), hints)), hints)


def load_metadata(path: PathLike, hints: Hints) -> list[Metadata]:
    """One for each sheet of a workbook."""
    return [metadata_of(sheet, hints) for sheet in load_sheets(path, hints.part)]


def load_sheets(path: PathLike, part: str | None = None) -> list[Sheet]:
    """With every cell as it is spelled."""
    source = Source(path)
    match _format(source):
        case "text":
            return [read_delimited(source, lambda _: True)]
        case "parquet":
            return [read_parquet(source)]
        case "workbook":
            book = Workbook(source, lambda _: True)
            titles = book.titles if part is None else [book.title_of_features(part)]
            return [book.sheet(title) for title in titles]
    raise ValueError(
        f"{source.name} is no table of metadata. Give a CSV, TSV, Excel or Parquet file."
    )


def _format(source: Source) -> str:
    start = source.start(16)
    kind = next((kind for magic, kind in _FORMATS.items() if start.startswith(magic)), "text")
    if start.startswith(b"\x1f\x8b"):
        raise ValueError(f"{source.name} is gzipped. Add .gz to its name.")
    if start.startswith(b"# Created by Oct"):
        raise ValueError(f"{source.name} is in Octave's own format. Save it with: save -v7")
    if kind != "zip":
        return kind
    with readable_as("a zip archive", source.name), source.open() as file:
        archive = zipfile.ZipFile(file)
    require_unpackable(source.name, sum(member.file_size for member in archive.infolist()))
    return "artifact" if biom.is_artifact(archive) else "workbook"


def _table(source: Source, hints: Hints) -> Table:
    kind = _format(source)
    if hints.part is not None and kind not in ("workbook", "matlab"):
        raise ValueError(f"{source.name} has no sheets or variables. Leave {hints.part!r} out.")
    match kind:
        case "workbook":
            return _from_workbook(Workbook(source, _spelled_columns(hints)), hints)
        case "parquet":
            return table_of(read_parquet(source), hints)
        case "matlab":
            return read_matlab(source, hints)
        case "biom_json":
            return biom.read_biom_json(source)
        case "biom_hdf5":
            return biom.read_biom_hdf5(source)
        case "artifact":
            with source.open() as file:
                return biom.read_artifact(source.name, zipfile.ZipFile(file))
    return table_of(read_delimited(source, _spelled_columns(hints)), hints)


def _spelled_columns(hints: Hints) -> Callable[[str], bool]:
    """In ids, labels and groups, 007 is not 7."""
    roles = {names.loose(name) for name in hints.roles}
    return lambda name: names.heads_samples(name) or names.loose(name) in roles


def _from_workbook(book: Workbook, hints: Hints) -> Table:
    title = book.title_of_features(hints.part)
    table = table_of(book.sheet(title), hints)
    companions = []
    for other in book.titles if hints.roles else ():
        if other != title:
            with contextlib.suppress(ValueError):  # a sheet of notes need not be a table
                companions.append(metadata_of(book.sheet(other), hints))
    return replace(table, companions=tuple(companions))


def _without_summaries(table: Table) -> Table:
    """A spreadsheet's totals and means would pass for data."""
    last = list(itertools.takewhile(_is_statistic, reversed(table.values.index[-10:].tolist())))
    if any(map(names.is_average, last)) and len(last) < len(table.values):
        rest = table.values[: -len(last)]
        table = replace(table, values=rest, metadata=table.metadata.of_samples(rest.index))
        table = table.noting(f"Summaries, and not samples: {', '.join(reversed(last))}.")
    for axis in (0, 1):
        values = table.values
        labels = values.axes[axis]
        for name in filter(names.is_total, [*labels[:3], *labels[3:][-3:]]):
            rest = values.drop(name, axis=axis)
            if _is_sum(values.xs(name, axis=axis), rest.sum(axis=axis)):
                table = replace(table, values=rest, metadata=table.metadata.of_samples(rest.index))
                table = table.noting(f"{name!r} is the sum of the others, and is left out.")
                break
    return table


def _is_sum(totals: Any, sums: "pd.Series[float]") -> bool:
    """A spreadsheet's automatic sum takes in a name that is a number, such as a wavelength."""
    headings = np.nan_to_num(pd.to_numeric(sums.index.tolist(), errors="coerce"))
    return any(np.allclose(totals, sums + extra, rtol=0.01) for extra in (0, headings))


def _is_statistic(name: str) -> bool:
    return names.is_average(name) or names.is_spread(name) or names.is_total(name)
