"""MATLAB files: one matrix of features, and the vectors that go with its rows and columns."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore.common.settings import listing, suggestion
from beamcore.common.wavelengths import plain_spelling
from beamcore.files import names
from beamcore.files.disk import Source
from beamcore.files.matlab_variables import Variables, load_variables
from beamcore.files.table import Hints, Metadata, Table, row_numbers

_MOST_TARGETS = 30


def read_matlab(source: Source, hints: Hints) -> Table:
    variables = load_variables(source)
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
