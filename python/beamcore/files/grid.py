"""The rows and columns of a sheet that count, and its column of ids."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from beamcore.common.arrays import Indices
from beamcore.common.wavelengths import plain_spelling
from beamcore.files import names
from beamcore.files.sheet import HEADER, Sheet, is_number
from beamcore.files.table import Hints, Metadata, row_numbers

_heads_row_numbers = names.one_of("x unnamed0 index")


class Grid:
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
        while len(self.rows) and self._is_footnote(self.rows[-1]):
            self.rows = self.rows[:-1]
        if len(self.rows) == 0:
            raise sheet.error(HEADER, "there are no rows below this header.")
        self._require_header()
        while len(self.columns) > 2 and self._only_counts_rows(*self.columns[:2]):
            del self.columns[0]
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

    def id_column(self, candidates: Sequence[int], hints: Hints) -> int | None:
        """The one with another file's ids, one that is headed as ids are, or one of names."""
        header, first = self.sheet.header, self.columns[0]
        known = set(hints.samples)
        if known and candidates:
            matches = {c: len(known.intersection(self.cells(c))) for c in candidates[:50]}
            best = max(matches, key=matches.__getitem__)
            is_plausible = (
                best == first or best in self.text_columns or names.heads_names(header[best])
            )
            if is_plausible and 2 * matches[best] > min(len(known), len(self.rows)):
                return best
        if first in candidates and names.heads_names(header[first] or "id"):
            return first
        for column in candidates:
            if names.heads_samples(header[column]) and self.cells(column).is_unique:
                return column
        if len(self.columns) == 1:
            return None
        taken = self.named(hints.roles, candidates)
        if first in candidates and first not in taken:
            cells = self.cells(first)
            are_names = first in self.text_columns or cells.str.isdecimal().all()
            if are_names and 2 * cells.nunique() > len(cells):
                return first
        texts = (column for column in candidates if column in self.text_columns)
        return next((c for c in texts if self.cells(c).is_unique and self.cells(c).all()), None)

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

    def metadata(self, id_column: int | None, columns: Sequence[int], hints: Hints) -> Metadata:
        by_name = {self.sheet.header[column]: column for column in columns}
        by_name.pop("", None)
        if id_column is None:
            return Metadata(
                self.sheet, pd.Series(self.rows, row_numbers(len(self.rows))), by_name, None
            )
        cells, replicated = self.cells(id_column), {}
        if (hints.has_replicates or self.named(hints.roles, [id_column])) and cells.all():
            turns = cells.groupby(cells).cumcount() + 1
            ids = pd.Index(
                [f"{name} ({n})" if n > 1 else name for name, n in zip(cells, turns, strict=True)]
            )
            replicated = {own: name for own, name in zip(ids, cells, strict=True) if own != name}
        if not replicated or not ids.is_unique:
            ids = self.row_names(id_column, self.rows, "id")
        is_counter = not self.sheet.header[id_column] and _is_count(cells)
        return Metadata(
            self.sheet, pd.Series(self.rows, ids), by_name, id_column, is_counter, replicated
        )

    def _is_footnote(self, row: int) -> bool:
        (text,) = self.sheet.row(row, self.columns[:1])
        is_prose = len(text.split()) > 3 or ": " in text or text.startswith("*")
        return is_prose and len(self.columns) > 2 and not any(self.sheet.row(row, self.columns[1:]))

    def _only_counts_rows(self, column: int, after: int) -> bool:
        """R and pandas put row numbers before the true names."""
        header = self.sheet.header
        if (
            not _heads_row_numbers(header[column] or "x")
            or not self.cells(column)[:99].str.isdecimal().all()
        ):
            return False
        cells = self.cells(after)
        are_names = cells.is_unique and (
            self.sheet.is_text(after) or names.are_spectral(cells.tolist())
        )
        return names.heads_names(header[after]) or (are_names and _is_count(self.cells(column)))

    def _require_header(self) -> None:
        """Wavelengths are numbers too, but they are evenly spaced, and sample numbers are whole."""
        header = [self.sheet.header[column] for column in self.columns]
        numbers = header[len(header) > 1 :]
        if not all(map(is_number, numbers)):
            return
        values = np.array(
            [float(plain_spelling(n, self.sheet.decimal).replace(",", ".")) for n in numbers]
        )
        if len(values) < 3:  # pandas names a column 0
            is_data = is_number(header[0]) and bool(values.any())
        else:
            steps = np.diff(values)
            is_uneven = steps.std() > 0.5 * abs(steps.mean())
            is_data = is_uneven and (values % 1 > 0).any() and np.median(np.abs(values)) < 100
        if is_data:
            raise self.sheet.error(
                HEADER, "this looks like data, and not a header. Add a row of column names."
            )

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


def _is_count(cells: "pd.Series[str]") -> bool:
    first = cells.iloc[0]
    return first in ("0", "1") and cells.tolist() == [
        str(int(first) + n) for n in range(len(cells))
    ]
