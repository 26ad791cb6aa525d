"""Decides which cells of a sheet are names, which are metadata and which are features."""

import itertools
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from beamcore.common.arrays import Indices
from beamcore.common.settings import listing, suggestion
from beamcore.common.wavelengths import are_wavelengths, numbered_series, plain_spelling
from beamcore.files import names
from beamcore.files.orientation import Margins, features_are_in_rows
from beamcore.files.sheet import HEADER, Sheet, are_text, is_number
from beamcore.files.table import Hints, Metadata, Table, row_numbers

_LEAST_IN_SERIES = 8
_MOST_METADATA_ROWS = 500


def table_of(sheet: Sheet, hints: Hints) -> Table:
    layout = _Layout(sheet)
    if len(layout.columns) < 2:
        raise ValueError(
            f"{sheet.name}: no table found. It needs a header and rows of at least two cells, "
            "separated by tabs, semicolons or commas."
        )
    first, *others = layout.columns
    margins = Margins(
        corner=sheet.header[first],
        column_names=[sheet.header[column] for column in others],
        row_names=layout.cells(first).array,
        text_columns=[sheet.header[column] for column in others if column in layout.text_columns],
        numbers=lambda: sheet.parsed[layout.rows],
    )
    if features_are_in_rows(sheet.name, margins, hints):
        return _with_features_in_rows(layout, hints)
    return _with_samples_in_rows(layout, hints)


def metadata_of(sheet: Sheet, roles: Collection[str] = (), ids: Collection[str] = ()) -> Metadata:
    """Of a file that holds nothing else. `ids` are names that its column of ids may have."""
    layout = _Layout(sheet)
    named = layout.named(ids, layout.columns)
    id_column = min(named) if named else layout.id_column(layout.columns, roles)
    return layout.metadata(id_column, layout.columns)


class _Layout:
    """A sheet less its empty rows, its comments and its unnamed empty columns."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.columns = [c for c, name in enumerate(sheet.header) if name or not sheet.is_empty(c)]
        self._cells: dict[int, pd.Series[str]] = {}
        first = sheet.column(self.columns[0])
        is_remark = first.str.startswith("#").to_numpy()
        if 2 * is_remark.sum() > len(first):  # samples that are named #1, #2 and so on
            is_remark = np.zeros_like(is_remark)
        suspects = np.flatnonzero((first == "").to_numpy() | is_remark)
        is_used = np.ones(sheet.n_rows, dtype=bool)
        is_used[suspects] = ~np.isnan(sheet.parsed[suspects]).all(axis=1)
        for words in sheet.words.values():
            cells = words.iloc[suspects].tolist()
            for row, cell in zip(suspects, cells, strict=True):
                is_used[row] |= is_number(cell) if is_remark[row] else bool(cell)
        self.rows: Indices = np.flatnonzero(is_used)
        if len(self.rows) == 0:
            raise sheet.error(HEADER, "there are no rows below this header.")
        self._require_header()
        self._require_column_names()

    def cells(self, column: int) -> "pd.Series[str]":
        if column not in self._cells:
            cells = self.sheet.column(column)
            self._cells[column] = cells if len(cells) == len(self.rows) else cells.iloc[self.rows]
        return self._cells[column]

    @cached_property
    def text_columns(self) -> set[int]:
        return {column for column in self.columns if self.sheet.is_text(column)}

    def named(self, wanted: Collection[str], among: Sequence[int]) -> set[int]:
        by_name = {self.sheet.header[column]: column for column in among}
        return {by_name[found] for name in wanted if (found := names.find(name, by_name))}

    def _require_header(self) -> None:
        """Wavelengths are numbers too, but they run one way, and sample numbers are whole."""
        header = [self.sheet.header[column] for column in self.columns[1:]]
        if len(header) < 3 or not all(map(is_number, header)):
            return
        values = np.array([float(name.replace(",", ".")) for name in header])
        turns = np.count_nonzero(np.diff(np.sign(np.diff(values))))
        if turns > 2 and (values % 1 > 0).any() and (np.abs(values) < 10).all():
            raise self.sheet.error(
                HEADER, "this looks like data, and not a header. Add a row of column names."
            )

    def id_column(self, candidates: Sequence[int], roles: Collection[str]) -> int | None:
        """One that is headed as ids are, or else the first if its cells are ids."""
        header, first = self.sheet.header, self.columns[0]
        taken = self.named(roles, candidates)
        free = [column for column in candidates if column not in taken]
        for column in free:
            if names.heads_samples(header[column]) and (
                column == first or self._counts_rows(first)
            ):
                return column
        if first in free and (names.heads_names(header[first]) or not header[first]):
            return first
        for column in free:
            if names.heads_samples(header[column]) and self.cells(column).is_unique:
                return column
        if first not in candidates or len(self.columns) == 1:
            return None
        cells = self.cells(first)
        if first in taken:  # groups may be the samples themselves
            return first if cells.is_unique and first in self.text_columns else None
        are_names = first in self.text_columns or cells.str.isdecimal().all()
        return first if are_names and 2 * cells.nunique() > len(cells) else None

    def row_names(self, column: int, rows: Indices, kind: str) -> "pd.Index[str]":
        cells = self.sheet.column(column)
        index = pd.Index(cells if len(rows) == len(cells) else cells.iloc[rows]).rename(None)
        if (unnamed := index == "").any():
            raise self.sheet.error(rows[unnamed.argmax()], f"this row has no {kind}. Give it one.")
        if len(index.array.unique()) < len(index):
            again = int(index.duplicated().argmax())
            earlier = self.sheet.place(rows[np.argmax(index == index[again])])
            replicates = " If they are replicates, name that column as the groups." * ("id" in kind)
            raise self.sheet.error(
                rows[again],
                f"the {kind} {index[again]!r} is repeated from {earlier}. Rename or drop one."
                + replicates,
            )
        return index

    def metadata(self, id_column: int | None, columns: Sequence[int]) -> Metadata:
        ids = (
            row_numbers(len(self.rows))
            if id_column is None
            else self.row_names(id_column, self.rows, "id")
        )
        by_name = {self.sheet.header[column]: column for column in columns}
        by_name.pop("", None)
        return Metadata(self.sheet, pd.Series(self.rows, ids), by_name, id_column)

    def _counts_rows(self, column: int) -> bool:
        return not self.sheet.header[column] and bool(self.cells(column).str.isdecimal().all())

    def _require_column_names(self) -> None:
        header = self.sheet.header
        if unnamed := [column for column in self.columns[1:] if not header[column]]:
            raise self.sheet.error(HEADER, f"column {unnamed[0] + 1} has no name. Give it one.")
        counts = Counter(header[column] for column in self.columns)
        if repeated := [name for name, count in counts.items() if count > 1]:
            first, second, *_ = (c + 1 for c in self.columns if header[c] == repeated[0])
            raise self.sheet.error(
                HEADER,
                f"the column name {repeated[0]!r} is repeated, in columns {first} and {second}. "
                "Rename or drop one.",
            )


def _with_samples_in_rows(layout: _Layout, hints: Hints) -> Table:
    sheet, first = layout.sheet, layout.columns[0]
    header = [sheet.header[column] for column in layout.columns]
    is_sure = _surely_features(header, hints)
    plain = [column for column, sure in zip(layout.columns, is_sure, strict=True) if not sure]
    id_column = layout.id_column(plain, hints.roles)
    aside = layout.named(hints.roles, layout.columns) | (layout.text_columns & set(plain))
    if id_column is not None:
        aside |= {id_column} | ({first} if not sheet.header[first] else set())
    if hints.metadata is None:
        aside |= {layout.columns[place] for place in _numeric_metadata(header, is_sure, hints)}
    else:
        _require_known(sheet.name, hints.metadata, header)
        aside |= layout.named(hints.metadata, layout.columns)

    features = [column for column in layout.columns if column not in aside]
    if not features:
        raise sheet.error(HEADER, f"no column holds features. It has {listing(header)}.")
    metadata = layout.metadata(id_column, sorted(aside))
    feature_names = _feature_names(sheet.name, [sheet.header[column] for column in features])
    values = sheet.numbers(layout.rows, features)
    table = Table(
        sheet.name, pd.DataFrame(values, metadata.rows.index, feature_names, copy=False), metadata
    )
    if id_column is None:
        table = table.noting("It has no ids, so its samples are numbered from 0.")
    others = metadata.described
    return table.noting(f"Metadata, and not features: {listing(others, 20)}.") if others else table


def _with_features_in_rows(layout: _Layout, hints: Hints) -> Table:
    sheet = layout.sheet
    first, *others = layout.columns
    samples = set(hints.samples)
    aside = [
        column
        for column in others
        if sheet.header[column] not in samples
        and (
            names.describes_features(sheet.header[column])
            or (column in layout.text_columns and not sheet.is_empty(column))
        )
    ]
    columns = sorted(set(others) - set(aside))
    if not columns:
        raise sheet.error(HEADER, "no column holds a sample's numbers.")
    ids = pd.Index([sheet.header[column] for column in columns])

    described = _metadata_rows(layout, columns, hints)
    rows = layout.rows[~np.isin(layout.rows, list(described.values()))]
    features = _feature_names(sheet.name, layout.row_names(first, rows, "feature name").tolist())
    values = pd.DataFrame(sheet.numbers(rows, columns).T, ids, features, copy=False)
    cells = pd.DataFrame({name: sheet.row(row, columns) for name, row in described.items()}, ids)
    lineages = _lineages(layout, aside, rows, features)
    table = Table(sheet.name, values, Metadata.of_frame(sheet.name, cells), lineages=lineages)
    if left_out := [*described, *(sheet.header[column] for column in aside)]:
        return table.noting(f"Metadata, and neither features nor samples: {listing(left_out, 20)}.")
    return table


def _metadata_rows(layout: _Layout, columns: list[int], hints: Hints) -> dict[str, int]:
    """Rows about the samples: those that are asked for, and those that lead the table."""
    sheet, some = layout.sheet, columns[:: max(1, len(columns) // 50)]
    row_names = layout.cells(layout.columns[0]).tolist()
    rows = dict(zip(row_names, layout.rows.tolist(), strict=True))
    _require_known(sheet.name, hints.metadata or (), row_names)
    asked = [names.find(name, rows) for name in (*hints.roles, *(hints.metadata or ()))]
    last_leading = 0
    for place, name in enumerate(row_names[:_MOST_METADATA_ROWS], 1):
        if names.is_taxon(name) or is_number(name):
            break
        cells = sheet.row(rows[name], some)
        is_known = hints.metadata is None and names.describes_samples(name)
        if is_known or (any(cells) and are_text(cells)):
            asked.append(name)
            last_leading = place
    if hints.metadata is None and names.are_taxon_ids(row_names):
        asked += row_names[:last_leading]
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
    sure = list(itertools.compress(range(len(header)), is_sure))
    unsure = [place for place, name in enumerate(header) if not is_sure[place]]
    if names.are_spectral([header[place] for place in sure]) and 3 * len(sure) > len(header):
        return set(unsure)
    stands_out = 5 * len(sure) >= 4 * (len(header) - 1) or bool(sure and hints.features)
    return {
        place
        for place in unsure
        if names.describes_samples(header[place])
        or (stands_out and not sure[0] < place < sure[-1] and not names.is_total(header[place]))
    }


def _feature_names(file: str, given: list[str]) -> "pd.Index[str]":
    index = pd.Index(list(map(plain_spelling, given)) if names.are_spectral(given) else given)
    if not index.is_unique:
        raise ValueError(f"{file}: the wavelength {index[index.duplicated()][0]} is there twice.")
    return index


def _lineages(
    layout: _Layout, columns: list[int], rows: Indices, features: "pd.Index[str]"
) -> dict[str, str]:
    sheet = layout.sheet
    parts = [
        sheet.column(column).to_numpy(object)[rows]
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
