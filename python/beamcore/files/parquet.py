"""Parquet files."""

from typing import Any, BinaryIO

import pandas as pd

from beamcore.files.disk import Source
from beamcore.files.libraries import optional_library, readable_as
from beamcore.files.limits import require_holdable, require_unpackable
from beamcore.files.sheet import HEADER, Sheet


def read_parquet(source: Source) -> Sheet:
    library = optional_library("pyarrow.parquet", "parquet", source.name)
    with source.open() as file, readable_as("Parquet", source.name):
        stored = library.ParquetFile(file)
        _require_within_limits(source.name, library, file, stored.metadata)
        frame = stored.read().to_pandas()
    header = [str(name).strip() for name in frame.columns]
    if frame.index.names != [None] or not frame.index.equals(pd.RangeIndex(len(frame))):
        header = [*(str(name or "") for name in frame.index.names), *header]
        frame = frame.reset_index(allow_duplicates=True)

    def place(row: int) -> str:
        return source.name if row == HEADER else f"{source.name}, row {row + 1}"

    return Sheet.of_frame(source.name, header, frame, ".", place)


def _require_within_limits(name: str, library: Any, file: BinaryIO, metadata: Any) -> None:
    """A text is stored once however often it repeats, so its size is measured in that form."""
    leaves = [metadata.schema.column(number) for number in range(metadata.num_columns)]
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    require_holdable(name, sum(g.column(c).num_values for g in groups for c in range(len(leaves))))
    texts = {c: leaf.path for c, leaf in enumerate(leaves) if "BYTE_ARRAY" in leaf.physical_type}
    n_bytes = sum(group.column(c).total_uncompressed_size for group in groups for c in texts)
    require_unpackable(name, n_bytes)
    paths, compute = list(texts.values()), optional_library("pyarrow.compute", "parquet", name)
    packed = library.ParquetFile(file, metadata=metadata, read_dictionary=paths).read(paths)
    chunks = (chunk for column in packed.columns for chunk in column.chunks)
    lengths = (
        compute.binary_length(chunk.dictionary).take(chunk.indices)
        for chunk in chunks
        if hasattr(chunk, "dictionary")
    )
    require_unpackable(name, sum(compute.sum(each).as_py() or 0 for each in lengths))
