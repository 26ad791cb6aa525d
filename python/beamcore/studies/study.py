"""Samples that are ready for a search, and an account of how they were taken."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from beamcore.beam.labels import class_text
from beamcore.common.arrays import Indices
from beamcore.common.wavelengths import axis_unit, spectral_axis
from beamcore.files.taxonomy import common_rank


class Labelled(NamedTuple):
    X: pd.DataFrame
    y: Any  # a Series, or a DataFrame of several targets

    def rows(self, chosen: Any) -> "Labelled":
        return Labelled(self.X[chosen], self.y[chosen])


@dataclass(frozen=True)
class Study:
    """``str()`` says what was taken from the files.

    Attributes
    ----------
    X, y, groups
        Of the training samples, in the table's order.
    test : (X, y) or None
    case_class : label or None
    dropped : dict
        From each sample that was left out to the reason.
    """

    X: pd.DataFrame
    y: Any
    groups: "pd.Series[str] | None" = None
    test: Labelled | None = None
    test_groups: "pd.Series[str] | None" = None
    case_class: Any = None
    unknown_class: Any = None
    class_meanings: Mapping[Any, str] = field(default_factory=dict)  # where labels are codes
    dropped: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict)  # of features, such as lineages

    def class_text(self, label: Any) -> str:
        meaning = self.class_meanings.get(label)
        return class_text(label) if meaning is None else f"{meaning} ({class_text(label)})"

    def test_clusters(self, samples: "pd.Index[Any]") -> Indices:
        """One number for those of these test samples that are not independent.

        A test set of one group shows how the model does in that group, sample by sample.
        """
        are_several = self.test_groups is not None and self.test_groups.nunique() > 1
        labels = (
            self.test_groups[samples] if self.test_groups is not None and are_several else samples
        )
        return np.asarray(pd.factorize(labels)[0], dtype=np.int64)

    def account(self) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for sample, reason in self.dropped.items():
            by_reason.setdefault(reason, []).append(sample)
        return [
            *self.notes,
            *(
                f"Dropped {len(ids)} with {why}: {', '.join(ids)}."
                for why, ids in by_reason.items()
            ),
        ]

    def __str__(self) -> str:
        return "\n".join(self.account())


def describe_abundances(X: pd.DataFrame) -> str:
    rank = common_rank(X.columns)
    return (
        f"{len(X):,} samples by {X.shape[1]:,} features "
        f"({f'rank: {rank}' if rank else 'no single rank in their names'}; units: {units_of(X)})"
    )


def describe_spectra(X: pd.DataFrame) -> str:
    names = X.columns.tolist()
    axis = spectral_axis(names)
    unit = None if axis is None else axis_unit(names, axis)
    if axis is None or unit is None:
        return f"{len(X):,} samples by {len(names):,} features, from {names[0]} to {names[-1]}"
    kind = "wavelengths" if unit == "nm" else "wavenumbers"
    return f"{len(X):,} samples by {len(names):,} {kind}, from {axis[0]:g} to {axis[-1]:g} {unit}"


def empty_samples(X: pd.DataFrame) -> list[str]:
    return X.index[np.flatnonzero(~X.to_numpy().any(axis=1))].tolist()


def typical_total(X: pd.DataFrame) -> float:
    return float(np.median(X.to_numpy().sum(axis=1)))


def units_of(X: pd.DataFrame) -> str:
    values, total = X.to_numpy(), typical_total(X)
    largest = values.sum(axis=1).max()
    if values.min() < 0:
        return "not abundances, as some are negative"
    if largest <= 1.01:
        return "fractions"
    if total > 50 and largest <= 101:
        return "percentages"
    kind = "other" if (values % 1).any() else "counts"
    return f"{kind}, with about {float(f'{total:.3g}'):,.10g} a sample"
