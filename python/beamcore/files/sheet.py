"""Cells under a header, before anything is known of what they mean."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from beamcore.common.arrays import Floats, Indices

HEADER = -1  # as a row

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
# Could be one thousand and something, or one and a bit.
_GROUPED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "<na>", "missing", "n.a.", "?", "."])
# What people write in a column of numbers, beside the above.
_STANDS_FOR_NUMBER = re.compile(
    r"[-\u2013<>~(]?[ \d.,'%)]*|n\.?d\.?|<\s*lo[dq]|#.*[!?]|[-+]?inf", re.I
)
_CELLS_SAMPLED = 200


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def decimal_marks(cells: Sequence[str]) -> set[str]:
    """The marks that these cells use for decimals beyond doubt."""
    clear = [c for c in cells if is_number(c) and not _GROUPED_THOUSANDS.fullmatch(c.strip())]
    return set(".,") & set("".join(clear))


@dataclass(frozen=True)
class Sheet:
    """A column is in `parsed` if all its cells are numbers or empty, and otherwise in `words`."""

    name: str
    header: list[str]
    parsed: Floats
    words: "dict[int, pd.Series[str]]"
    decimal: str  # the mark that `parsed` was read with
    place: Callable[[int], str]  # the file and the line of a row
    above: Sequence[list[str]] = ()  # full rows above the header

    @classmethod
    def of_frame(
        cls,
        name: str,
        header: list[str],
        frame: pd.DataFrame,
        decimal: str,
        place: Callable[[int], str],
    ) -> Self:
        frame = frame.set_axis(range(frame.shape[1]), axis=1)
        worded = [column for column, kind in enumerate(frame.dtypes) if kind.kind not in "iuf"]
        words = {column: _as_words(frame[column], decimal) for column in worded}
        if worded:
            frame.isetitem(worded, np.full((len(frame), len(worded)), np.nan))
        parsed = frame.to_numpy(dtype=float)
        return cls(name, header, parsed, words, decimal, place)

    @property
    def n_rows(self) -> int:
        return len(self.parsed)

    def error(self, row: int, problem: str) -> ValueError:
        return ValueError(f"{self.place(row)}: {problem}")

    def column(self, column: int) -> "pd.Series[str]":
        if column in self.words:
            return self.words[column]
        return pd.Series([self._spelled(v) for v in self.parsed[:, column].tolist()], dtype=str)

    def row(self, row: int, columns: Sequence[int]) -> list[str]:
        return [
            self.words[c].iat[row] if c in self.words else self._spelled(self.parsed[row, c].item())
            for c in columns
        ]

    def is_empty(self, column: int) -> bool:
        if column in self.words:
            return not (self.words[column] != "").any()
        return bool(
            np.isnan(self.parsed[:1, column]).all() and np.isnan(self.parsed[:, column]).all()
        )

    def is_text(self, column: int) -> bool:
        """As opposed to numbers, some of which may be faulty."""
        if column not in self.words:
            return self.is_empty(column)
        return are_text(self.words[column].iloc[:: max(1, self.n_rows // _CELLS_SAMPLED)].tolist())

    def numbers(self, rows: Indices, columns: Sequence[int], *, missing_ok: bool = False) -> Floats:
        """Rows and columns ascend. Any cell that is no number is an error that gives its place."""
        values: Floats = self.parsed[_as_slice(rows)][:, _as_slice(columns)]
        if places := [place for place, column in enumerate(columns) if column in self.words]:
            values = values.copy()
            has_decimals = bool((values % 1 > 0).any())
            worded = [columns[place] for place in places]
            values[:, places] = self._from_words(rows, worded, has_decimals)
        if np.isfinite(values.sum()):
            return values
        for row, place in np.argwhere(~np.isfinite(values)).tolist():
            (cell,) = self.row(rows[row], [columns[place]])
            if not (missing_ok and is_missing(cell)):
                raise self._bad_cell(rows[row], columns[place], cell)
        return values

    def _from_words(self, rows: Indices, columns: list[int], has_decimals: bool) -> Floats:
        cells = np.column_stack([self.words[column].to_numpy(object)[rows] for column in columns])
        codes, spellings = pd.factorize(cells.ravel())
        numbers = [cell for cell in spellings if is_number(cell)]
        other_mark = "," if self.decimal == "." else "."
        if others := [cell for cell in numbers if other_mark in cell]:
            row, place = np.argwhere(cells == others[0])[0]
            where = f"{others[0]!r} in column {self.header[columns[place]]!r}"
            if has_decimals or any(self.decimal in cell for cell in numbers):
                raise self.error(
                    rows[row], f"{where} has another decimal mark than other cells. Use one mark."
                )
            if not decimal_marks(others):
                raise self.error(
                    rows[row],
                    f"the {other_mark!r} of {where} could mark decimals or thousands. Save the "
                    "file with no thousands separator, or with more decimals.",
                )
        values = [float(c.replace(",", ".")) if is_number(c) else np.nan for c in spellings]
        return np.array(values)[codes].reshape(cells.shape)

    def _bad_cell(self, row: int, column: int, cell: str) -> ValueError:
        name = self.header[column]
        if not cell:
            return self.error(
                row,
                f"column {name!r} is empty. Write a number there (0 for an absent taxon), or drop "
                "the row.",
            )
        return self.error(
            row,
            f"{cell!r} in column {name!r} is not a plain number. Write one such as 0, 12.5 or "
            "1e-3.",
        )

    def _spelled(self, value: float) -> str:
        return _spelled(value, self.decimal)


def are_text(cells: Sequence[str]) -> bool:
    """Whether words outnumber numbers. With neither, there is nothing to read as a number."""
    present = [cell for cell in cells if not is_missing(cell)]
    n_numbers = sum(is_number(c) or bool(_STANDS_FOR_NUMBER.fullmatch(c)) for c in present)
    return 2 * n_numbers < len(present) or not any(map(is_number, present))


def _spelled(value: float, decimal: str) -> str:
    return "" if value != value else repr(value).removesuffix(".0").replace(".", decimal)


def _as_words(cells: "pd.Series[Any]", decimal: str) -> "pd.Series[str]":
    if not isinstance(cells.dtype, pd.StringDtype):  # pandas may have read a part as numbers
        mixed = cells.astype(object).where(cells.notna(), "").tolist()
        texts = [_spelled(c, decimal) if isinstance(c, float) else str(c) for c in mixed]
        cells = pd.Series(texts, dtype=str)
    return cells.fillna("").str.strip().reset_index(drop=True)


def _as_slice(places: Sequence[int] | Indices) -> Any:
    """A run of places as a slice, which copies nothing."""
    is_run = len(places) and places[-1] - places[0] == len(places) - 1
    return slice(places[0], places[-1] + 1) if is_run else places
