"""Finds the table in a file of separated values. pandas reads its body."""

import csv
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from beamcore.files.disk import Source
from beamcore.files.names import heads_names, heads_subjects, loose
from beamcore.files.sheet import HEADER, Sheet, decimal_marks, is_number

# In order of preference. A comma comes after the semicolon because it may be a decimal mark.
_SEPARATORS = "\t;,| "
_LINES_SAMPLED = 100
_CHARACTERS_SAMPLED = 100_000
_LEAST_FULL_LINES = 4
_TITLE_ROWS = 6
_WIDE = 5000  # columns, from where pandas is slower if it reads in chunks


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("#") and not any(map(is_number, self.cells[1:]))

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]

    @property
    def filled_width(self) -> int:
        return next(len(self.cells) - i for i, c in enumerate(reversed(self.cells)) if c.strip())


def read_delimited(
    source: Source, keeps_spelling: Callable[[str], bool], separator: str | None = None
) -> Sheet:
    """Titles and comments above the header are passed over.

    The first column is read as text, and so is each whose name `keeps_spelling`.
    """
    lines = _first_lines(source)
    separator = separator or _separator(lines)
    try:
        records = list(_records(iter(lines), separator))
        sample = [record for record in records if record.filled]
        if len(sample) < 2:
            raise ValueError(
                f"{source.name}: no table found. It needs a header, and rows below it."
            )
        place = _header_place(sample)
        header, *body = sample[place:]
        if not body[-1].is_comment:  # or else samples are named #1, #2 and so on
            body = list(itertools.dropwhile(lambda record: record.is_comment, body))
        if len(body) > 1 and _gives_units(*body[:2]):
            del body[0]
        names = [name.strip() for name in header.cells]
        if body and all(record.filled_width == len(names) + 1 for record in body[:2]):
            names = ["", *names]  # R leaves out the cell above the row names
        reader = _Body(source, separator, Record(header.line, names), records.index(body[0]))
        above = [record.cells for record in sample[:place] if len(record.filled) > len(names) / 2]
        return replace(
            reader.read(body, keeps_spelling), above=[r for r in above if len(r) == len(names)]
        )
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(
            f"{source.name}: cannot be split into cells ({str(error).strip()}). "
            "Is a quote unclosed?"
        ) from None


@dataclass(frozen=True)
class _Body:
    source: Source
    separator: str
    header: Record
    n_skipped: int

    def read(self, sample: list[Record], keeps_spelling: Callable[[str], bool]) -> Sheet:
        names = self.header.cells
        marks = decimal_marks([cell for record in sample for cell in record.cells[1:][-200:]])
        decimal = marks.pop() if len(marks) == 1 else "," if self.separator == ";" else "."
        first = min(next(i for i, c in enumerate(r.cells) if c.strip()) for r in sample)
        as_text = {i for i, name in enumerate(names) if i <= first or keeps_spelling(name)}
        width = max(len(names), *(len(record.cells) for record in sample))
        try:
            frame = self._frame(width, decimal, as_text)
        except pd.errors.ParserError:
            frame = self._frame(self._widest_row(), decimal, as_text)
        # pandas fills up short rows, and only the text shows whether one was.
        last = frame[self.header.filled_width - 1].isna() & frame[first].notna()
        if last.any() or frame.iloc[:, len(names) :].notna().any(axis=None):
            self._widest_row()
        if frame.shape[1] > len(names):
            frame = frame.iloc[:, : len(names)]
        return Sheet.of_frame(self.source.name, names, frame, decimal, self._place)

    def _frame(self, width: int, decimal: str, as_text: set[int]) -> pd.DataFrame:
        quiet = warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning)
        with self.source.as_utf8(), quiet:
            frame: pd.DataFrame = pd.read_csv(
                self.source.path_or_stream(),
                sep=self.separator,
                decimal=decimal,
                header=None,
                names=list(range(width)),
                skiprows=self.n_skipped,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                dtype=dict.fromkeys(as_text, str),
                compression=None,
                low_memory=width < _WIDE,
            )
        return frame

    def _rows(self) -> Iterator[Record]:
        with self.source.text() as file:
            yield from itertools.islice(_records(file, self.separator), self.n_skipped, None)

    def _place(self, row: int) -> str:
        record = self.header if row == HEADER else next(itertools.islice(self._rows(), row, None))
        return f"{self.source.name}:{record.line}"

    def _widest_row(self) -> int:
        """Refuses ragged rows, but not comments or empty cells after the last column."""
        needed, widest = self.header.filled_width, len(self.header.cells)
        for record in self._rows():
            widest = max(widest, len(record.cells))
            fits = needed <= len(record.cells) and not any(
                cell.strip() for cell in record.cells[len(self.header.cells) :]
            )
            if not fits and record.filled and not record.is_comment:
                raise ValueError(
                    f"{self.source.name}:{record.line}: this row has {len(record.cells)} cells, "
                    f"but the header on line {self.header.line} has {needed}. Every row needs one "
                    "cell per column."
                )
        return widest


def _first_lines(source: Source) -> list[str]:
    lines: list[str] = []
    lengths: list[int] = []
    with source.text() as file:
        for line in file:
            lines.append(line)
            if line.strip('\t;, "\n'):
                lengths.append(len(line))
            n_full = sum(5 * length > max(lengths) for length in lengths)
            is_long = sum(lengths) > _CHARACTERS_SAMPLED and n_full >= _LEAST_FULL_LINES
            if is_long or len(lengths) == _LINES_SAMPLED:
                break
    return lines


def _records(lines: Iterator[str], separator: str) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield Record(line, cells)
        line = reader.line_num + 1


def _separator(lines: list[str]) -> str:
    """The one that splits most rows alike, or a tab if none splits them.

    Lineages hold semicolons, and numbers commas, but then the header does not split as they do.
    """
    filled = [line for line in lines if line.strip()]
    if filled and "," not in filled[0] and all(map(is_number, filled[1:])):
        return "\t"  # one column, perhaps with decimal commas
    splits = {separator: _split_by(filled, separator) for separator in _SEPARATORS}
    usual = max(_SEPARATORS[:3], key=lambda separator: splits[separator].n_alike)
    # Names hold bars and spaces too, so these must also give as many cells.
    rare = [other for other in _SEPARATORS[3:] if splits[other].width >= splits[usual].width]
    return max([usual, *rare], key=lambda separator: splits[separator].n_alike)


class _Split(NamedTuple):
    width: int = 0
    n_alike: int = 0  # the rows of about that width


def _split_by(lines: list[str], separator: str) -> _Split:
    if not any(separator in line for line in lines):
        return _Split()
    try:
        records = [record for record in _records(iter(lines), separator) if record.filled]
    except csv.Error:
        return _Split()
    width = _usual_width(records)
    n_alike = sum(len(record.cells) >= max(width - 1, 2) for record in records)
    return _Split(width, n_alike) if width > 1 else _Split()


def _usual_width(records: list[Record]) -> int:
    """The commonest number of cells, the later rows deciding a tie."""
    data = [record for record in records if not record.is_comment] or records
    widths = Counter(len(record.cells) for record in reversed(data))
    return widths.most_common(1)[0][0] if records else 0


def _gives_units(first: Record, second: Record) -> bool:
    is_unnamed = loose(first.cells[0]) in ("", "unit", "units")
    n_numbers = [sum(map(is_number, record.cells)) for record in (first, second)]
    return is_unnamed and n_numbers[0] == 0 and 2 * n_numbers[1] > len(second.cells)


def _header_place(sample: list[Record]) -> int:
    """The first row that is about as full as the table, unless a later one plainly is a header."""
    fullest = max(len(record.filled) for record in sample)
    fullest = min(fullest, _usual_width(sample))
    candidates: list[int] = []
    for place, record in enumerate(sample[:-1]):
        is_named = heads_names(record.filled[0]) or heads_subjects(record.filled[0])
        # Such as the classes, or titles over groups of columns.
        if len(record.filled) > max(2 * len(set(record.filled)), 4) and _may_be_header(
            sample[place + 1]
        ):
            continue
        is_title = len(record.filled) == 1 < fullest and bool(record.cells[0].strip())
        is_remark = record.cells[0].startswith("#") and not is_named
        if is_remark and (len(record.filled) < fullest or record.cells[0].startswith("# ")):
            continue
        if not is_title and 2 * len(record.filled) >= fullest:
            if (is_named and (not candidates or _may_be_header(record))) or _lacks_only_a_corner(
                record, fullest
            ):
                return place
            if candidates and any(map(is_number, record.cells[1:])):
                break
            candidates.append(place)
        if len(candidates) > _TITLE_ROWS:
            break
    return candidates[0] if candidates else 0


def _may_be_header(record: Record) -> bool:
    """Its cells differ, and are names, ids or wavelengths."""
    are_measured = any(is_number(cell) and re.match(r"-|0?[.,]|0$", cell) for cell in record.filled)
    return not are_measured and len(set(record.filled)) == len(record.filled)


def _lacks_only_a_corner(record: Record, width: int) -> bool:
    return (
        not record.cells[0].strip() and len(record.filled) == width - 1 and _may_be_header(record)
    )
