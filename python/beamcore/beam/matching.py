"""Finding a model's features among the columns of a new table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from beamcore.common.samples import Samples
from beamcore.common.settings import listing

ABSENT = -1


class AbsentFeaturesWarning(UserWarning):
    """A table lacks some of a model's features, which were counted as zero."""


@dataclass(frozen=True)
class TrainingColumns:
    """The columns of the table that a model was found on."""

    names: Sequence[str]
    were_named: bool


def match_columns(
    features: Sequence[Any], samples: Samples, training: TrainingColumns | None, *, by_total: bool
) -> list[int]:
    """Each feature's column, or ABSENT. `by_total` is whether rows are divided by their totals."""
    if training is not None and not (training.were_named and samples.columns):
        if samples.n_features != len(training.names):
            raise ValueError(
                f"X has {samples.n_features} features, but the model is expecting "
                f"{len(training.names)} features as input. Only tables with column names, in "
                "training and now, can be matched by name."
            )
        places = {name: place for place, name in enumerate(training.names)}
        return [places[feature] for feature in features]
    if samples.columns is not None:
        own = [str(feature) for feature in features]
        return _by_name(own, samples.columns, training.names if training else own, by_total)
    if any(feature not in range(samples.n_features) for feature in features):
        raise ValueError(
            f"X has {samples.n_features} unnamed columns, but the model's features are "
            f"{listing(features)}. Give a DataFrame with those names."
        )
    return list(features)


def _by_name(own: list[str], given: list[str], known: Sequence[str], by_total: bool) -> list[int]:
    places = {name: place for place, name in enumerate(given)}
    if places.keys().isdisjoint(known):
        raise ValueError(
            f"X shares no feature with the model's table: X has {listing(given, 3)}, and the "
            f"model knows {listing(known, 3)}. X must be samples by features, with those names."
        )
    if by_total and len(known) > len(own) and places.keys() <= set(own):
        raise ValueError(
            "X holds only the model's own features, so its totals mean nothing. Give the whole "
            "table, or fit with normalize=None."
        )
    if absent := [name for name in own if name not in places]:
        warnings.warn(
            f"{len(absent)} of the model's {len(own)} features are not in the table and count as "
            f"zero: {', '.join(absent)}.",
            AbsentFeaturesWarning,
            stacklevel=5,
        )
    return [places.get(name, ABSENT) for name in own]
