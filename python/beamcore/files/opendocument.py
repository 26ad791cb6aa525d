"""The size of an OpenDocument workbook, in which a few bytes can repeat a cell many times."""

import zipfile
from typing import BinaryIO
from xml.parsers import expat

from beamcore.files.limits import require_small_workbook

_CONTENT = "content.xml"


def require_small_if_opendocument(name: str, file: BinaryIO) -> None:
    if zipfile.is_zipfile(file) and _CONTENT in (archive := zipfile.ZipFile(file)).namelist():
        parser = expat.ParserCreate()
        parser.StartElementHandler = _Extent(name).visit
        with archive.open(_CONTENT) as content:
            parser.ParseFile(content)
    file.seek(0)


class _Extent:
    """From each sheet's first cell to its last row and its last column with a value."""

    def __init__(self, name: str) -> None:
        self._name, self._title = name, ""
        self._in_earlier_sheets = self._in_sheet = self._row = self._column = self._width = 0

    def visit(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._title = attributes.get("table:name", "")
            self._in_earlier_sheets += self._in_sheet
            self._in_sheet = self._row = self._width = 0
        elif tag == "table:table-row":
            self._row += int(attributes.get("table:number-rows-repeated", 1))
            self._column = 0
        elif tag.endswith("table-cell"):
            self._column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes or "office:value" in attributes:
                self._width = max(self._width, self._column)
                self._in_sheet = self._row * self._width
                n_cells = self._in_earlier_sheets + self._in_sheet
                require_small_workbook(self._name, self._title, n_cells)
