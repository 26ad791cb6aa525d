"""Columns of spectra: their axis, their groups and their ranges."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore.common.arrays import Indices
from beamcore.common.samples import Samples, column_indices
from beamcore.common.settings import SettingError, optional_count, real_number
from beamcore.common.wavelengths import spectral_axis

ColumnGroups = Mapping[Hashable, Iterable[str | int]] | Sequence[Hashable] | NDArray[Any]


def group_labels(
    samples: Samples,
    column_groups: ColumnGroups | None,
    interval_size: int | None,
    interval_width: float | None,
) -> Indices | None:
    """One number per column, the same for those that leave together."""
    if sum(given is not None for given in (column_groups, interval_size, interval_width)) > 1:
        raise ValueError("Give only one of column_groups, interval_size and interval_width.")
    if interval_size is not None:
        return np.arange(samples.n_features) // optional_count("interval_size", interval_size)
    if interval_width is not None:
        return _bands(samples, real_number("interval_width", interval_width))
    if isinstance(column_groups, Mapping):
        return _named_groups(samples, column_groups)
    if column_groups is None:
        return None
    given = np.asarray(column_groups, dtype=object)
    if given.shape != (samples.n_features,):
        raise SettingError(
            "column_groups",
            f"must be a dict of groups, or one label for each of the {samples.n_features} columns.",
        )
    labels = pd.factorize(given)[0]
    return np.where(labels < 0, -1 - np.arange(len(labels)), labels)


def ranges(support: NDArray[np.bool_], names: Sequence[str]) -> pd.DataFrame:
    """The runs of neighbouring selected columns. A gap in the wavelengths ends a run."""
    joined = support[:-1] & support[1:] & ~_gaps(names)
    first = np.flatnonzero(support & ~np.r_[False, joined])
    last = np.flatnonzero(support & ~np.r_[joined, False])
    return pd.DataFrame(
        {
            "first": [names[column] for column in first.tolist()],
            "last": [names[column] for column in last.tolist()],
            "first_index": first,
            "last_index": last,
            "n_features": last - first + 1,
        }
    )


def _gaps(names: Sequence[str]) -> NDArray[np.bool_]:
    """Between each column and the next. Rounded names alone can double a step."""
    axis = spectral_axis(names)
    if axis is None or len(axis) < 3:
        return np.zeros(len(names) - 1, dtype=bool)
    steps = np.pad(np.abs(np.diff(axis)), 1, mode="reflect")
    return np.asarray(steps[1:-1] > 2.5 * np.maximum(steps[:-2], steps[2:]))


def _bands(samples: Samples, width: float) -> Indices:
    axis = spectral_axis(samples.columns)
    if axis is None:
        raise SettingError(
            "interval_width",
            "needs column names that are wavelengths. Use interval_size to count in columns.",
        )
    if not 0 < width < np.inf:
        raise SettingError("interval_width", f"must be above 0, but is {width}.")
    # The rounding keeps a wavelength that lies on a border in the band that starts there.
    return np.asarray(np.floor(np.round((axis - axis.min()) / width, 9)), dtype=np.int64)


def _named_groups(samples: Samples, groups: Mapping[Hashable, Iterable[str | int]]) -> Indices:
    labels = -1 - np.arange(samples.n_features)
    names = list(groups)
    for label, name in enumerate(names):
        members = column_indices("column_groups", groups[name], samples)
        if taken := [column for column in members if labels[column] >= 0]:
            raise SettingError(
                "column_groups",
                f"puts column {taken[0]} in both {names[labels[taken[0]]]!r} and {name!r}. "
                "A column can be in one group only.",
            )
        labels[members] = label
    return labels
