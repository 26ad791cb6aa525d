"""Excel and OpenDocument workbooks."""

import csv
import io
from collections.abc import Callable, Iterator
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, MergedCellsNotSupported

from beamcore.common.settings import listing, suggestion
from beamcore.files import names
from beamcore.files.delimited import read_delimited
from beamcore.files.disk import Source
from beamcore.files.libraries import readable_as
from beamcore.files.limits import require_small_workbook
from beamcore.files.opendocument import require_small_if_opendocument
from beamcore.files.sheet import Sheet

_KIND = "a workbook"


class Workbook:
    """Its sheets that hold more than a note."""

    def __init__(self, source: Source, keeps_spelling: Callable[[str], bool]) -> None:
        self._name = source.name
        self._keeps_spelling = keeps_spelling
        with readable_as(_KIND, source.name), source.open() as file:
            require_small_if_opendocument(source.name, file)
            book = CalamineWorkbook.from_filelike(file)
            self._cells: dict[str, list[list[Any]]] = {}
            n_cells = 0
            for title in book.sheet_names:
                sheet, merged = _sheet_and_merges(book, title)
                last_row, last_column = sheet.end or (0, 0)
                n_cells += (last_row + 1) * (last_column + 1)
                require_small_workbook(source.name, title, n_cells)
                self._cells[title] = _cells_of(sheet, merged)
        self.titles = [title for title, rows in self._cells.items() if _is_table(rows)]
        if not self.titles:
            raise ValueError(f"{source.name}: no sheet holds a table.")

    def sheet(self, title: str) -> Sheet:
        """It is read as a TSV file with the same rows, so that one set of rules serves both."""
        text = io.StringIO()
        rows = ([_as_text(cell) for cell in row] for row in self._cells[title])
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
        source = Source(f"{self._name}[{title}]", text.getvalue().encode())
        return read_delimited(source, self._keeps_spelling, "\t")

    def title_of_features(self, asked: str | None) -> str:
        """The one asked for, the only one, or the only one with taxa or wavelengths."""
        if asked is not None:
            if found := names.find(asked, self._cells):
                return found
            raise ValueError(
                f"{self._name} has no sheet {asked!r}.{suggestion(asked, self._cells)} "
                f"Its sheets are {listing(self._cells)}."
            )
        likely = [
            title for title in self.titles if any(map(names.are_features, self._margins(title)))
        ]
        for candidates in (self.titles, likely):
            if len(candidates) == 1:
                return candidates[0]
        raise ValueError(
            f"{self._name} has several sheets: {listing(self.titles)}. Name one, with sheet= or "
            "--sheet."
        )

    def _margins(self, title: str) -> Iterator[list[str]]:
        rows = self._cells[title]
        for cells in (*rows[:10], *list(zip(*rows, strict=True))[:2]):
            yield [text for cell in cells if (text := _as_text(cell))]


def _sheet_and_merges(book: CalamineWorkbook, title: str) -> tuple[CalamineSheet, list[Any]]:
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:  # as in OpenDocument
        return book.get_sheet_by_name(title, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges or []


def _cells_of(sheet: CalamineSheet, merged: list[Any]) -> list[list[Any]]:
    """A merged cell's value stands in all that it covers, unless it is a title."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in merged:
        if top < len(rows) and left < len(rows[top]) and sum(c != "" for c in rows[top]) > 1:
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    return rows


def _is_table(rows: list[list[Any]]) -> bool:
    widths = [sum(cell != "" for cell in row) for row in rows[:100]]
    return sum(width > 1 for width in widths) > 1 or any(isinstance(r[0], float) for r in rows[:9])


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return " ".join(str(cell).splitlines())
