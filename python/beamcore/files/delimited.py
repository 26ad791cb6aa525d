"""Finds the table in a file of separated values."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from beamcore.files.text import PathLike, read_text

# In order of preference. A comma comes after the semicolon because it may be a decimal mark.
_SEPARATORS = "\t;,| "
_ROWS_SAMPLED = 60
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")

Row = tuple[int, list[str]]  # a line number, and the cells that start there


@dataclass(frozen=True)
class Sheet:
    """A header and rows of text, all of one width."""

    path: PathLike
    header_line: int
    header: list[str]
    lines: list[int]
    rows: list[list[str]]

    def error(self, line: int, problem: str) -> ValueError:
        return ValueError(f"{self.path}:{line}: {problem}")


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def read_sheet(path: PathLike) -> Sheet:
    """Empty rows and columns, and titles or comments above the header, are passed over."""
    text = read_text(path)
    separator = max(_SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    try:
        rows = list(_rows(text, separator))
    except csv.Error as error:
        raise ValueError(
            f"{path}: cannot be split into cells ({error}). Is a quote unclosed?"
        ) from None
    width = _usual_width(rows)
    if width < 2 or len(rows) < 2:
        raise ValueError(
            f"{path}: no table found. It needs a header and rows of at least two cells, separated "
            "by tabs, semicolons or commas."
        )
    (header_line, header), *body = rows[_header_place(rows, width) :]
    if all(_filled_width(cells) == len(header) + 1 for _, cells in body[:2]):
        header = ["", *header]  # R leaves out the cell above the row names
    sheet = Sheet(path, header_line, header, [line for line, _ in body], [row for _, row in body])
    return _without_empty_columns(_squared(sheet, len(header)))


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield line, cells
        line = reader.line_num + 1


def _usual_width(rows: list[Row]) -> int:
    """The commonest number of cells, the later rows deciding a tie."""
    widths = Counter(len(cells) for _, cells in reversed(rows))
    return widths.most_common(1)[0][0] if rows else 0


def _regularity(text: str, separator: str) -> bool:
    """Whether most of the first rows split into the same number of cells, and more than one."""
    try:
        rows = list(itertools.islice(_rows(text, separator), _ROWS_SAMPLED))
    except csv.Error:
        return False
    return _usual_width([row for row in rows if not row[1][0].startswith("#")] or rows) > 1


def _filled_width(cells: list[str]) -> int:
    return next(len(cells) - i for i, cell in enumerate(reversed(cells)) if cell.strip())


def _header_place(rows: list[Row], width: int) -> int:
    """The first row that is about as full as the table. Of comments, only the last can be."""
    fullest = max(sum(bool(cell.strip()) for cell in cells) for _, cells in rows[:_ROWS_SAMPLED])
    for place, (_, cells) in enumerate(rows[:-1]):
        n_filled = sum(bool(cell.strip()) for cell in cells)
        is_title = n_filled == 1 and bool(cells[0].strip())
        is_comment = cells[0].startswith("#") and rows[place + 1][1][0].startswith("#")
        if not is_title and not is_comment and 2 * n_filled >= min(fullest, width):
            return place
    return 0


def _squared(sheet: Sheet, width: int) -> Sheet:
    """Refuses ragged rows, but not empty cells after the last column."""
    needed = _filled_width(sheet.header)
    for line, cells in zip(sheet.lines, sheet.rows, strict=True):
        if len(cells) < needed or any(cell.strip() for cell in cells[width:]):
            raise sheet.error(
                line,
                f"this row has {len(cells)} cells, but the header on line {sheet.header_line} has "
                f"{needed}. Every row needs one cell per column.",
            )
    header, *rows = (
        cells if len(cells) == width else (cells + [""] * width)[:width]
        for cells in [sheet.header, *sheet.rows]
    )
    return Sheet(
        sheet.path, sheet.header_line, [name.strip() for name in header], sheet.lines, rows
    )


def _without_empty_columns(sheet: Sheet) -> Sheet:
    used = [
        bool(name) or any(cells[column].strip() for cells in sheet.rows)
        for column, name in enumerate(sheet.header)
    ]
    if all(used):
        return sheet
    header, *rows = (list(itertools.compress(cells, used)) for cells in [sheet.header, *sheet.rows])
    return Sheet(sheet.path, sheet.header_line, header, sheet.lines, rows)
