"""Parquet files."""

import pandas as pd

from beamcore.files.disk import Source
from beamcore.files.sheet import HEADER, Sheet, require_holdable
from beamcore.files.table import optional_library, readable_as


def read_parquet(source: Source) -> Sheet:
    library = optional_library("pyarrow.parquet", "parquet", source.name)
    with source.open() as file:
        with readable_as("Parquet", source.name):
            stored = library.ParquetFile(file)
        require_holdable(source.name, stored.metadata.num_rows, stored.metadata.num_columns)
        with readable_as("Parquet", source.name):
            frame = stored.read().to_pandas()
    header = [str(name).strip() for name in frame.columns]
    if frame.index.names != [None] or not frame.index.equals(pd.RangeIndex(len(frame))):
        header = [*(str(name or "") for name in frame.index.names), *header]
        frame = frame.reset_index(allow_duplicates=True)

    def place(row: int) -> str:
        return source.name if row == HEADER else f"{source.name}, row {row + 1}"

    return Sheet.of_frame(source.name, header, frame, ".", place)
