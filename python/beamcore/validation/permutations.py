"""Shuffling outcomes in a way that keeps their ties to the groups."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore.common.arrays import Indices


def shuffled_rows(y: NDArray[Any], groups: Indices | None, rng: np.random.Generator) -> Indices:
    """For each row, the row whose outcome it gets.

    Groups with one outcome swap outcomes. In the others, outcomes are shuffled within each group,
    and groups of one size swap theirs.
    """
    if groups is None:
        return rng.permutation(len(y))
    members = list(pd.Series(groups).groupby(groups).indices.values())
    uniform = [rows for rows in members if (y[rows] == y[rows[0]]).all()]
    members = [rows for rows in members if (y[rows] != y[rows[0]]).any()]
    sizes = np.array([len(rows) for rows in members])
    donors = np.empty(len(y), dtype=np.int64)
    for rows, giver in zip(uniform, rng.permutation(len(uniform)), strict=True):
        donors[rows] = uniform[giver][0]
    for size in np.unique(sizes):
        alike = np.array([members[group] for group in np.flatnonzero(sizes == size)])
        donors[alike] = rng.permuted(rng.permutation(alike), axis=1)
    return donors
