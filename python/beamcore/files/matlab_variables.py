"""The variables of a MATLAB file, with structures and cell arrays opened."""

import math
import struct
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

from beamcore.files.disk import Source
from beamcore.files.libraries import open_hdf5, readable_as
from beamcore.files.limits import require_holdable, require_unpackable

Variables = dict[str, NDArray[Any]]  # of numbers or of text, with one or two dimensions

_KIND = "a MATLAB file"
_HEADER_BYTES = 128
_COMPRESSED = 15


def load_variables(source: Source) -> Variables:
    with source.open() as file:
        if source.start(10) == b"MATLAB 7.3":
            with open_hdf5(file, _KIND, "hdf5", source.name) as content:
                return _dense(source.name, dict(_hdf5_members(content)))
        with readable_as(_KIND, source.name):
            require_unpackable(source.name, sum(_unpacked_sizes(file)))
            content = scipy.io.loadmat(file, squeeze_me=True, struct_as_record=False)
            return _dense(source.name, {k: v for k, v in content.items() if k[0] != "_"})


def _unpacked_sizes(file: BinaryIO) -> Iterator[int]:
    """In versions 5 to 7, a compressed variable begins with its size."""
    order = ">" if file.read(_HEADER_BYTES).endswith(b"MI") else "<"
    while len(tag := file.read(8)) == 8:
        kind, n_bytes = struct.unpack(f"{order}II", tag)
        end = file.tell() + n_bytes
        if kind == _COMPRESSED:
            yield struct.unpack(f"{order}II", zlib.decompressobj().decompress(file.read(4096), 8))[
                1
            ]
        file.seek(end)
    file.seek(0)


def _dense(file_name: str, content: dict[str, Any]) -> Variables:
    leaves = dict(leaf for name, value in content.items() for leaf in _leaves(name, value))
    require_holdable(file_name, sum(math.prod(value.shape) for value in leaves.values()))
    for name, value in leaves.items():
        if scipy.sparse.issparse(value):
            value.tocsc().check_format(full_check=True)  # SciPy trusts the indices
            leaves[name] = value.toarray().squeeze()
    return {name: value for name, value in leaves.items() if value.ndim in (1, 2) and value.size}


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, scipy.io.matlab.MatlabObject):
        value = value.item()
    if isinstance(value, scipy.io.matlab.mat_struct):
        for field in value._fieldnames:
            yield from _leaves(f"{name}.{field}", getattr(value, field))
        return
    value = value if scipy.sparse.issparse(value) else np.asarray(value)
    if value.dtype.kind == "O" and value.ndim and not all(isinstance(c, str) for c in value.flat):
        for number, cell in enumerate(value.flat, 1):
            yield from _leaves(f"{name}.{number}", cell)
    elif value.dtype.kind in "OU" and value.ndim == 1:
        yield name, np.char.strip(value.astype(str))
    elif value.dtype.kind in "biuf":
        yield name, value


def _hdf5_members(group: Any) -> Iterator[tuple[str, Any]]:
    for name, stored in group.items():
        if name.startswith("#"):
            continue
        if hasattr(stored, "items") and "MATLAB_sparse" not in stored.attrs:
            yield from ((f"{name}.{field}", value) for field, value in _hdf5_members(stored))
        else:
            yield name, _hdf5_value(stored, may_be_cells=True)


def _hdf5_value(stored: Any, *, may_be_cells: bool = False) -> Any:
    """Version 7.3 stores each matrix transposed, and text as UTF-16 codes."""
    kind = stored.attrs.get("MATLAB_class")
    if "MATLAB_sparse" in stored.attrs and "data" in stored:
        parts = tuple(stored[part][()] for part in ("data", "ir", "jc"))
        shape = int(stored.attrs["MATLAB_sparse"]), len(parts[2]) - 1
        return scipy.sparse.csc_array(parts, shape=shape)
    if getattr(stored, "ndim", 0) != 2:  # such as an empty one, which holds its shape instead
        return "" if kind == b"char" else None
    value = stored[()].T
    if kind == b"char":
        rows = ["".join(map(chr, row)) for row in value]
        return rows[0] if len(rows) == 1 else np.array(rows)
    if value.dtype.kind != "O":
        return value.squeeze()
    if not may_be_cells:
        return None
    cells = np.empty(value.size, dtype=object)
    for place, reference in enumerate(value.flat):
        cells[place] = _hdf5_value(stored.file[reference])
    return cells
