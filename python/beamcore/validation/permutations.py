"""Shuffling outcomes in a way that keeps their ties to the groups."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore.common.arrays import Indices


def shuffled_rows(y: NDArray[Any], groups: Indices | None, rng: np.random.Generator) -> Indices:
    """For each row, the row whose outcome it gets.

    Where every group has one outcome, groups swap outcomes. Otherwise outcomes are shuffled within
    each group, and groups of one size swap theirs.
    """
    if groups is None:
        return rng.permutation(len(y))
    _, first_rows, group_of = np.unique(groups, return_index=True, return_inverse=True)
    if (y == y[first_rows[group_of]]).all():
        return rng.permutation(first_rows)[group_of]
    members = list(pd.Series(group_of).groupby(group_of).indices.values())
    sizes = np.array([len(rows) for rows in members])
    donors = np.empty(len(y), dtype=np.int64)
    for size in np.unique(sizes):
        alike = np.array([members[group] for group in np.flatnonzero(sizes == size)])
        donors[alike] = rng.permuted(rng.permutation(alike), axis=1)
    return donors
