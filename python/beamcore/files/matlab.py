"""MATLAB files: one matrix of features, and the vectors that go with its rows and columns."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

from beamcore.common.settings import listing, suggestion
from beamcore.common.wavelengths import plain_spelling
from beamcore.files import names
from beamcore.files.disk import Source
from beamcore.files.sheet import require_holdable
from beamcore.files.table import Hints, Metadata, Table, optional_library, readable_as, row_numbers

Variables = dict[str, NDArray[Any]]  # of numbers or of text, with one or two dimensions

_KIND = "a MATLAB file"
_MOST_TARGETS = 30


def read_matlab(source: Source, hints: Hints) -> Table:
    variables = _load_hdf5(source) if source.start(10) == b"MATLAB 7.3" else _load(source)
    chosen = _matrix_name(source.name, variables, hints.part)
    name = f"{source.name}[{chosen}]"
    matrix = variables.pop(chosen).astype(float)
    # Those of one structure go together, so they come first.
    siblings = sorted(variables, key=lambda other: other.split(".")[0] != chosen.split(".")[0])
    vectors = {other: _cells(variables[other]) for other in siblings if variables[other].ndim == 1}
    axes = {other: cells for other, cells in vectors.items() if _names_features(cells)}
    lengths = {len(cells) for cells in axes.values()}
    is_turned = len(matrix) in lengths and matrix.shape[1] not in lengths
    if roles := [len(vectors[role]) for role in hints.roles if role in vectors]:
        is_turned = len(matrix) != roles[0] == matrix.shape[1]
    if is_turned if hints.features_in_rows is None else hints.features_in_rows:
        matrix = matrix.T
    if len(faults := np.argwhere(~np.isfinite(matrix))):
        row, column = faults[0]
        raise ValueError(
            f"{name}: sample {row + 1}, feature {column + 1} is {matrix[row, column]}."
        )

    n_samples, n_features = matrix.shape
    axis = next((other for other, cells in axes.items() if len(cells) == n_features), None)
    features = axes[axis] if axis else [f"x{column}" for column in range(n_features)]
    described = _described({k: v for k, v in variables.items() if k != axis}, n_samples)
    ids = next((other for other in described if _are_ids(described[other])), None)
    samples = pd.Index(described.pop(ids)) if ids else row_numbers(n_samples)
    metadata = Metadata.of_frame(name, pd.DataFrame(described, samples), has_ids=ids is not None)
    return Table(name, pd.DataFrame(matrix, samples, features), metadata).noting(
        f"Its features are named by {axis}." if axis else "No variable names its features."
    )


def _matrix_name(file: str, variables: Variables, asked: str | None) -> str:
    matrices = {name: v.shape for name, v in variables.items() if v.ndim == 2}
    if not matrices:
        raise ValueError(f"{file} holds no matrix of numbers.")
    shapes = listing((f"{name} ({n}×{p})" for name, (n, p) in matrices.items()), 20)
    if asked is not None:
        if found := names.find(asked, matrices) or names.find(f"{asked}.data", matrices):
            return found
        raise ValueError(
            f"{file} has no matrix {asked!r}.{suggestion(asked, matrices)} It has {shapes}."
        )
    wide = [name for name, shape in matrices.items() if shape[1] > _MOST_TARGETS]
    for candidates in (list(matrices), wide):
        if len(candidates) == 1:
            return candidates[0]
    raise ValueError(
        f"{file} holds several matrices: {shapes}. Name one, with variable= or --variable."
    )


def _described(variables: Variables, n_samples: int) -> Variables:
    """Each vector with a value per sample. Column 2 of a narrow matrix Y is named ``Y_2``."""
    described = {}
    for name, values in variables.items():
        if len(values) == n_samples and values.ndim == 1:
            described[name] = values
        elif len(values) == n_samples and values.shape[1] <= _MOST_TARGETS:
            described |= {f"{name}_{number}": cells for number, cells in enumerate(values.T, 1)}
    return described


def _cells(vector: NDArray[Any]) -> list[str]:
    return [plain_spelling(str(cell)) for cell in vector]


def _names_features(cells: list[str]) -> bool:
    return names.are_features(cells) and len(set(cells)) == len(cells)


def _are_ids(values: NDArray[Any]) -> bool:
    return values.dtype.kind == "U" and len(set(values) - {""}) == len(values)


def _load(source: Source) -> Variables:
    with source.open() as file:
        with readable_as(_KIND, source.name):
            shapes = [shape for _, shape, _ in scipy.io.whosmat(file)]
        for shape in shapes:
            require_holdable(source.name, shape[0], math.prod(shape[1:]))
        with readable_as(_KIND, source.name):
            content = scipy.io.loadmat(file, squeeze_me=True, struct_as_record=False)
    return dict(item for name in content if name[0] != "_" for item in _leaves(name, content[name]))


def _leaves(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Opens structures, objects and cell arrays."""
    if isinstance(value, scipy.io.matlab.MatlabObject):
        value = value.item()
    if isinstance(value, scipy.io.matlab.mat_struct):
        for field in value._fieldnames:
            yield from _leaves(f"{name}.{field}", getattr(value, field))
        return
    value = value.toarray() if scipy.sparse.issparse(value) else np.asarray(value)
    if value.dtype.kind == "O" and value.ndim and not all(isinstance(c, str) for c in value.flat):
        for number, cell in enumerate(value.flat, 1):
            yield from _leaves(f"{name}.{number}", cell)
    elif value.dtype.kind in "OU" and value.ndim == 1:
        yield name, np.char.strip(value.astype(str))
    elif value.dtype.kind in "biuf" and value.ndim in (1, 2) and value.size:
        yield name, value


def _load_hdf5(source: Source) -> Variables:
    """Version 7.3, which stores each matrix transposed, and text as UTF-16 codes."""
    h5py = optional_library("h5py", "hdf5", source.name)
    variables: Variables = {}

    def take(path: str, stored: Any) -> None:
        if isinstance(stored, h5py.Dataset) and stored.ndim == 2 and not path.startswith("#"):
            require_holdable(source.name, *stored.shape)
            value = stored[()].T
            if stored.attrs.get("MATLAB_class") == b"char":
                value = np.array(["".join(map(chr, row)) for row in value])
            if value.dtype.kind != "O":
                variables.update(_leaves(path.replace("/", "."), value.squeeze()))

    with source.open() as file, readable_as(_KIND, source.name), h5py.File(file) as content:
        content.visititems(take)
    return variables
