"""Decides which cells of a sheet are names, which are metadata and which are features."""

import itertools
from collections.abc import Collection

import numpy as np
import pandas as pd

from beamcore.common.arrays import Indices
from beamcore.common.settings import listing, suggestion
from beamcore.common.wavelengths import are_wavelengths, numbered_series, plain_spelling
from beamcore.files import names
from beamcore.files.grid import Grid
from beamcore.files.orientation import Margins, features_are_in_rows
from beamcore.files.sheet import HEADER, Sheet, are_text
from beamcore.files.table import Hints, Metadata, Table
from beamcore.files.taxonomy import prefixed

_LEAST_IN_SERIES = 8
_MOST_METADATA_ROWS = 500


def table_of(sheet: Sheet, hints: Hints) -> Table:
    grid = Grid(sheet)
    if len(grid.columns) < 2:
        raise ValueError(
            f"{sheet.name}: no table found. It needs a header and rows of at least two cells, "
            "separated by tabs, semicolons or commas."
        )
    first, *others = grid.columns
    margins = Margins(
        corner=sheet.header[first],
        column_names=[sheet.header[column] for column in others],
        row_names=grid.cells(first).array,
        text_columns=[sheet.header[column] for column in others if column in grid.text_columns],
        numbers=lambda: sheet.parsed[grid.rows],
    )
    if features_are_in_rows(sheet.name, margins, hints):
        return _with_features_in_rows(grid, hints)
    return _with_samples_in_rows(grid, hints)


def metadata_of(sheet: Sheet, hints: Hints, ids: Collection[str] = ()) -> Metadata:
    """Of a file that holds nothing else. `ids` are names that its column of ids may have."""
    grid = Grid(sheet)
    named = grid.named(ids, grid.columns)
    id_column = min(named) if named else grid.id_column(grid.columns, hints)
    return grid.metadata(id_column, grid.columns, Hints())


def _with_samples_in_rows(grid: Grid, hints: Hints) -> Table:
    sheet, first = grid.sheet, grid.columns[0]
    header = [sheet.header[column] for column in grid.columns]
    is_sure = _surely_features(header, hints)
    # A column of text is no feature, even if its name could be a genus.
    plain = [
        column
        for column, sure in zip(grid.columns, is_sure, strict=True)
        if not sure or column in grid.text_columns
    ]
    id_column = grid.id_column(plain, hints)
    aside = grid.named(hints.roles, grid.columns) | (grid.text_columns & set(plain))
    if id_column is not None:
        aside |= {id_column} | ({first} if not sheet.header[first] else set())
    if hints.metadata is None:
        aside |= {grid.columns[place] for place in _numeric_metadata(header, is_sure, hints)}
    else:
        _require_known(sheet.name, hints.metadata, header)
        aside |= grid.named(hints.metadata, grid.columns)

    features = [column for column in grid.columns if column not in aside]
    if not features:
        raise sheet.error(HEADER, f"no column holds features. It has {listing(header)}.")
    metadata = grid.metadata(id_column, sorted(aside), hints)
    feature_names = _feature_names(sheet, [sheet.header[column] for column in features])
    values = sheet.numbers(grid.rows, features)
    table = Table(
        sheet.name, pd.DataFrame(values, metadata.rows.index, feature_names, copy=False), metadata
    )
    if id_column is None:
        table = table.noting("It has no ids, so its samples are numbered from 0.")
    others = metadata.described
    return table.noting(f"Metadata, and not features: {listing(others, 20)}.") if others else table


def _with_features_in_rows(grid: Grid, hints: Hints) -> Table:
    sheet = grid.sheet
    first, *others = grid.columns
    samples = set(hints.samples)
    aside = [
        column
        for column in others
        if sheet.header[column] not in samples
        and (
            names.describes_features(sheet.header[column])
            or (column in grid.text_columns and not sheet.is_empty(column))
        )
    ]
    columns = sorted(set(others) - set(aside))
    if not columns:
        raise sheet.error(HEADER, "no column holds a sample's numbers.")
    columns, ids = _one_column_each(columns, [sheet.header[column] for column in columns])

    described = _metadata_rows(grid, columns, hints)
    rows = grid.rows[~np.isin(grid.rows, list(described.values()))]
    features = _feature_names(sheet, grid.row_names(first, rows, "feature name").tolist())
    values = pd.DataFrame(sheet.numbers(rows, columns).T, ids, features, copy=False)
    above = {
        row[first].strip() or "above": [row[c].strip() for c in columns] for row in sheet.above
    }
    below = {name: sheet.row(row, columns) for name, row in described.items()}
    cells = pd.DataFrame(above | below, ids)
    lineages = _lineages(grid, aside, rows, features)
    table = Table(sheet.name, values, Metadata.of_frame(sheet.name, cells), lineages=lineages)
    if left_out := [*cells.columns, *(sheet.header[column] for column in aside)]:
        return table.noting(f"Metadata, and neither features nor samples: {listing(left_out, 20)}.")
    return table


def _one_column_each(columns: list[int], header: list[str]) -> tuple[list[int], "pd.Index[str]"]:
    """Bracken gives each sample a count and a fraction."""
    counts, fractions = (
        [n.removesuffix(end) for n in header if n.endswith(end)] for end in ("_num", "_frac")
    )
    if counts == fractions and 2 * len(counts) == len(header):
        return list(itertools.compress(columns, (n.endswith("_num") for n in header))), pd.Index(
            counts
        )
    return columns, pd.Index(header)


def _metadata_rows(grid: Grid, columns: list[int], hints: Hints) -> dict[str, int]:
    """Rows about the samples: those that are asked for, and those that lead the table."""
    sheet, some = grid.sheet, columns[:: max(1, len(columns) // 50)]
    row_names = grid.cells(grid.columns[0]).tolist()
    rows = dict(zip(row_names, grid.rows.tolist(), strict=True))
    _require_known(sheet.name, hints.metadata or (), row_names)
    asked = [names.find(name, rows) for name in (*hints.roles, *(hints.metadata or ()))]
    first_names = row_names[:_MOST_METADATA_ROWS]
    is_sure = _surely_features(first_names, hints)
    leading = first_names[: is_sure.index(True) if any(is_sure) else None]
    for name in leading:
        cells = sheet.row(rows[name], some)
        if any(cells) and are_text(cells):
            asked.append(name)
    if hints.metadata is None:
        places = _numeric_metadata(first_names, is_sure, hints)
        odd = [name for place, name in enumerate(leading) if place in places]
        # With no other sign of metadata, an odd name is a taxon such as SILVA's ``28-4``.
        if any(asked) or sheet.above or any(map(names.is_sample_measure, odd)):
            asked += odd
    return {name: rows[name] for name in sorted(filter(None, asked), key=rows.__getitem__)}


def _surely_features(header: list[str], hints: Hints) -> list[bool]:
    """Whether each name is a model's feature, a taxon or one of a long numbered series."""
    known = set(hints.features)
    in_series = {
        place
        for affixes, numbers in numbered_series(header).items()
        if len(numbers) >= _LEAST_IN_SERIES or are_wavelengths(affixes, numbers)
        for place in numbers
    }
    return [
        place in in_series or name in known or names.is_taxon(name)
        for place, name in enumerate(header)
    ]


def _numeric_metadata(header: list[str], is_sure: list[bool], hints: Hints) -> set[int]:
    """Places of columns such as an age or a second analyte."""
    bands = {
        place
        for affixes, numbers in numbered_series(header).items()
        if are_wavelengths(affixes, numbers)
        for place in numbers
    }
    if 3 * len(bands) > len(header):
        return set(range(len(header))) - bands
    sure = list(itertools.compress(range(len(header)), is_sure))
    unsure = [place for place, name in enumerate(header) if not is_sure[place]]
    unknown = [place for place in unsure if not names.is_sample_measure(header[place])]
    if not sure or not (len(sure) > len(unknown) or hints.features):
        return {place for place in unsure if names.describes_samples(header[place])}
    among_features = [p for p in unknown if sure[0] < p < sure[-1] or names.is_total(header[p])]
    return set(unsure) - set(among_features)


def _feature_names(sheet: Sheet, given: list[str]) -> "pd.Index[str]":
    plain = [plain_spelling(name, sheet.decimal) for name in given]
    index = pd.Index(plain if names.are_spectral(plain) else given)
    if not index.is_unique:
        repeated = index[index.duplicated()][0]
        raise ValueError(f"{sheet.name}: the wavelength {repeated} is there twice.")
    return index


def _lineages(
    grid: Grid, columns: list[int], rows: Indices, features: "pd.Index[str]"
) -> dict[str, str]:
    sheet = grid.sheet
    parts = [
        [prefixed(sheet.header[column], cell) for cell in sheet.column(column).iloc[rows]]
        for column in columns
        if names.holds_lineage(sheet.header[column])
    ]
    return dict(zip(features, map(";".join, zip(*parts, strict=True)), strict=False))


def _require_known(file: str, asked: Collection[str], present: Collection[str]) -> None:
    for name in asked:
        if names.find(name, present) is None:
            raise ValueError(
                f"{file} has no {name!r} to take as metadata.{suggestion(name, present)}"
            )
