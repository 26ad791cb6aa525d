"""Tables of numbers, and labels, from users' files."""

import math
import re
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from beamcore.common.samples import Floats
from beamcore.files.delimited import Sheet, looks_numeric, read_sheet
from beamcore.files.text import PathLike

_NAMES_FIRST = "The first column must name the rows: add one if it holds data."
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
# Could be one thousand and something, or one and a bit.
_GROUPED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_table(path: PathLike, *, features_in_rows: bool = False) -> pd.DataFrame:
    """Read a table of numbers as samples by features.

    The file has a header, and a name at the start of each row. It may be gzipped, use any usual
    separator and either decimal mark, and have empty rows or a title. A cell that is no number, a
    repeated name or a ragged row is a ValueError that gives its place.
    """
    sheet = read_sheet(path)
    columns = sheet.header[1:]
    _require_header(sheet)
    _require_names(sheet, columns, [sheet.header_line] * len(columns), "column")
    table = pd.DataFrame(_numbers(sheet), index=_row_names(sheet), columns=columns)
    table = _without_totals(path, _without_totals(path, table).T)
    if not features_in_rows:
        table = table.T
    _warn_of_stacked_ranks(path, table.columns.tolist())
    return table


def read_labels(path: PathLike) -> pd.DataFrame:
    """The ``label``, as text, and the ``line`` of each sample in a file of names and labels."""
    sheet = read_sheet(path)
    if len(sheet.header) < 2:
        raise sheet.error(sheet.header_line, "expected two columns: the sample and its label.")
    labels = [cells[1].strip() for cells in sheet.rows]
    return pd.DataFrame({"label": labels, "line": sheet.lines}, index=_row_names(sheet))


def column_key(name: str) -> str:
    """One spelling for ``Feature penalty``, ``feature-penalty`` and the like."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def read_annotations(path: PathLike, name_columns: tuple[str, ...]) -> pd.DataFrame:
    """Cells as text, with each row's ``line``. Rows are named by the first of `name_columns`."""
    sheet = read_sheet(path)
    header = [column_key(name) or f"column {place}" for place, name in enumerate(sheet.header, 1)]
    _require_names(sheet, header, [sheet.header_line] * len(header), "column")
    table = pd.DataFrame([[cell.strip() for cell in row] for row in sheet.rows], columns=header)
    name = next((name for name in name_columns if name in header), None)
    if name is None:
        raise sheet.error(
            sheet.header_line, f"expected a column named {' or '.join(name_columns)}."
        )
    _require_names(sheet, table[name].tolist(), sheet.lines, "row")
    return table.assign(line=sheet.lines).set_index(name)


def _require_header(sheet: Sheet) -> None:
    """Wavelengths are numbers too, but they run one way, and sample numbers are whole."""
    if len(sheet.header) < 4 or not all(map(looks_numeric, sheet.header[1:])):
        return
    values = pd.to_numeric(pd.Series(sheet.header[1:]).str.replace(",", "."), errors="coerce")
    turns = np.count_nonzero(np.diff(np.sign(np.diff(values))))
    if turns > 4 and (values % 1 > 0).any() and (values.abs() < 10).all():
        raise sheet.error(
            sheet.header_line, "this looks like data, and not a header. Add a row of column names."
        )


def _without_totals(path: PathLike, table: pd.DataFrame) -> pd.DataFrame:
    """A row that is named as a total, and is one, would pass for a feature or a sample."""
    for name in filter(_TOTAL.fullmatch, table.index):
        rest = table.drop(name)
        if np.allclose(table.loc[[name]].sum(), rest.sum(), rtol=0.01):
            warnings.warn(
                f"{path}: {name!r} is the sum of the others, and is left out.", stacklevel=3
            )
            return rest
    return table


def _warn_of_stacked_ranks(path: PathLike, features: list[str]) -> None:
    names = set(features)
    if nested := [name for name in features if name.rpartition("|")[0] in names]:
        warnings.warn(
            f"{path} stacks several taxonomic ranks, such as {nested[0]!r} and its parent, so "
            "each read is counted several times. Keep one rank.",
            stacklevel=3,
        )


def _row_names(sheet: Sheet) -> list[str]:
    names = [cells[0].strip() for cells in sheet.rows]
    _require_names(sheet, names, sheet.lines, "row")
    return names


def _require_names(sheet: Sheet, names: list[str], lines: list[int], kind: str) -> None:
    seen: set[str] = set()
    for name, line in zip(names, lines, strict=True):
        if not name:
            raise sheet.error(
                line, f"{kind} {len(seen) + 1} of the table has no name. Give it one."
            )
        if name in seen:
            raise sheet.error(
                line,
                f"the {kind} name {name!r} is repeated. "
                + (
                    _NAMES_FIRST if kind == "row" and looks_numeric(name) else "Rename or drop one."
                ),
            )
        seen.add(name)


def _cells(sheet: Sheet) -> Iterator[tuple[int, str, str]]:
    for line, cells in zip(sheet.lines, sheet.rows, strict=True):
        for column, cell in zip(sheet.header[1:], cells[1:], strict=True):
            yield line, column, cell.strip()


def _numbers(sheet: Sheet) -> Floats:
    for decimal_mark in ".,":
        try:
            values = np.array([_parsed(cells[1:], decimal_mark) for cells in sheet.rows])
        except ValueError:
            continue
        if np.isfinite(values).all():
            if decimal_mark == ",":
                _refuse_possible_thousands(sheet)
            return values
    raise _first_bad_cell(sheet)


def _parsed(cells: list[str], decimal_mark: str) -> Floats:
    joined = "".join(cells)
    if "_" in joined or (decimal_mark == "," and "." in joined):  # Python reads 1_0 as ten
        raise ValueError
    if decimal_mark == ",":
        cells = [cell.replace(",", ".") for cell in cells]
    return np.array(cells, dtype=np.float64)


def _refuse_possible_thousands(sheet: Sheet) -> None:
    with_comma = [place for place in _cells(sheet) if "," in place[2]]
    if all(_GROUPED_THOUSANDS.fullmatch(cell) for _, _, cell in with_comma):
        line, column, cell = with_comma[0]
        raise sheet.error(
            line,
            f"the comma in {cell!r} (column {column!r}) could mark decimals or thousands. Save the "
            "file with decimal points and no thousands separator.",
        )


def _first_bad_cell(sheet: Sheet) -> ValueError:
    first_with: dict[str, str] = {}
    for line, column, cell in _cells(sheet):
        marks = [character for character in cell if character in ".,"]
        where = f"{cell!r} in column {column!r}"
        if not cell:
            return sheet.error(
                line, f"column {column!r} is empty. Write 0 if the feature is absent."
            )
        if not looks_numeric(cell) or len(marks) > 1 or math.isinf(float(cell.replace(",", "."))):
            return sheet.error(
                line,
                f"{where} is not a plain number. Write one such as 0, 12.5 or 1e-3, "
                "or drop the column if it is no feature.",
            )
        for mark in marks:
            first_with.setdefault(mark, f"{cell!r} on line {line}")
        if len(first_with) > 1:
            other = first_with["," if marks == ["."] else "."]
            return sheet.error(
                line, f"{where} has another decimal mark than {other}. Use one mark."
            )
    return sheet.error(sheet.header_line, "the table's cells are not all numbers.")
