"""BIOM tables as JSON and HDF5, on their own or in a QIIME 2 artifact."""

import io
import json
import math
import re
import zipfile
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import scipy.sparse

from beamcore.files.disk import Source
from beamcore.files.libraries import open_hdf5, optional_library, readable_as
from beamcore.files.limits import require_holdable
from beamcore.files.names import holds_lineage
from beamcore.files.table import Metadata, Table

_ARTIFACT = "a QIIME 2 artifact"


def read_biom_json(source: Source) -> Table:
    library = optional_library("biom", "biom", source.name)
    with source.text() as file, readable_as("a BIOM table", source.name):
        content = json.load(file)
        require_holdable(source.name, math.prod(content["shape"]))
        stored = library.Table.from_json(content)
    return _table(source.name, stored)


def read_biom_hdf5(source: Source) -> Table:
    with source.open() as file:
        return _from_hdf5(source.name, file)


def is_artifact(archive: zipfile.ZipFile) -> bool:
    return _member(archive, "metadata.yaml") is not None


def read_artifact(name: str, archive: zipfile.ZipFile) -> Table:
    member = _member(archive, "data/feature-table.biom")
    with readable_as(_ARTIFACT, name):
        description = archive.read(_member(archive, "metadata.yaml") or "").decode()
        content = archive.read(member) if member else None
    if content is None:
        kind = re.search(r"^type: *(.*)", description, re.MULTILINE)
        raise ValueError(
            f"{name} is {_ARTIFACT} of the type {kind[1] if kind else 'unknown'}, and not a "
            "feature table. Give one of the type FeatureTable[Frequency] or [RelativeFrequency]."
        )
    return _from_hdf5(name, io.BytesIO(content))


def _member(archive: zipfile.ZipFile, path: str) -> str | None:
    """An artifact's files lie in a folder that is named by its UUID."""
    return next((name for name in archive.namelist() if name.partition("/")[2] == path), None)


def _from_hdf5(name: str, file: BinaryIO) -> Table:
    library = optional_library("biom", "biom", name)
    with open_hdf5(file, "a BIOM table", "biom", name) as content:
        shape = content.attrs["shape"].tolist()
        require_holdable(name, math.prod(shape))
        # SciPy trusts the indices, and a wrong one would write outside its arrays.
        parts = tuple(
            content[f"sample/matrix/{part}"][()] for part in ("data", "indices", "indptr")
        )
        scipy.sparse.csc_array(parts, shape=shape).check_format(full_check=True)
        stored = library.Table.from_hdf5(content)
    return _table(name, stored)


def _table(name: str, stored: Any) -> Table:
    require_holdable(name, math.prod(stored.shape))
    samples, features = (list(map(str, stored.ids(axis))) for axis in ("sample", "observation"))
    values = pd.DataFrame(stored.matrix_data.T.toarray(), samples, features, float)
    if values.empty or not np.isfinite(stored.matrix_data.data).all():
        raise ValueError(f"{name}: the table is empty, or holds a value that is no number.")
    described = pd.DataFrame([dict(cells) for cells in stored.metadata() or []] or None, samples)
    lineages = {
        feature: value if isinstance(value, str) else ";".join(map(str, value))
        for feature, cells in zip(features, stored.metadata(axis="observation") or [], strict=False)
        for key, value in cells.items()
        if value and holds_lineage(key)
    }
    return Table(name, values, Metadata.of_frame(name, described), lineages=lineages)
