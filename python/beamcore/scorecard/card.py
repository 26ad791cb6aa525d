"""A table of points: so many for each cut that a feature's value lies above."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore import _core
from beamcore.beam import labels
from beamcore.beam.model_set import Conventions, ModelSet
from beamcore.beam.options import DATA_TYPE, LANGUAGE
from beamcore.common.arrays import Floats, Indices
from beamcore.common.samples import Samples, as_new_samples
from beamcore.common.settings import SettingError, whole_number


@dataclass(frozen=True)
class Ladder:
    """One feature's steps, and the rule of the card that ends with this feature."""

    column: int
    cuts: tuple[float, ...]  # ascending
    points: tuple[int, ...]  # gained above each cut
    mean_points: float  # midway between the mean of the cases and that of the controls
    share: float  # of the searches that chose the feature
    threshold: int
    slope: float  # of the log odds, per point

    def totals(self) -> Indices:
        """The points of a value that lies above none of the cuts, above one, and so on."""
        return np.cumsum([0, *self.points])


@dataclass(frozen=True)
class Scorecard:
    """Features in order of weight. ``str()`` prints it, and ``table()`` has its steps."""

    ladders: tuple[Ladder, ...]
    conventions: Conventions

    @property
    def threshold(self) -> int:
        """A sample with at least this many points is a case."""
        return self.ladders[-1].threshold

    @property
    def classes(self) -> tuple[Any, Any]:
        """The control class, then the case class."""
        return self.conventions.classes

    @property
    def unknown_class(self) -> Any:
        return self.conventions.unknown_class

    @functools.cached_property
    def features(self) -> list[str]:
        return [self.conventions.columns.names[ladder.column] for ladder in self.ladders]

    @property
    def coefficients(self) -> dict[str, int]:
        """Each feature's points above its highest cut."""
        return {
            name: sum(one.points) for name, one in zip(self.features, self.ladders, strict=True)
        }

    def cut(self, n_features: int) -> Self:
        """The card of the weightiest features, with a threshold of its own."""
        if whole_number("max_features", n_features) < 1:
            raise SettingError("max_features", f"must be at least 1, but is {n_features}.")
        return replace(self, ladders=self.ladders[:n_features])

    def table(self) -> pd.DataFrame:
        """A row for each step. A sample gets the ``points`` of every step that it is ``above``."""
        rows = [
            (name, cut, points, ladder.share)
            for name, ladder in zip(self.features, self.ladders, strict=True)
            for cut, points in zip(ladder.cuts, ladder.points, strict=True)
        ]
        return pd.DataFrame(rows, columns=["feature", "above", "points", "share"])

    def points(self, X: Any) -> pd.DataFrame:
        """Samples by the card's features. Columns are taken by name, and absent ones are zero."""
        samples = as_new_samples(X)
        return pd.DataFrame(self._points(self._values(samples)).T, samples.index, self.features)

    def decision_function(self, X: Any) -> Floats:
        """The sum of each sample's points."""
        sums: Floats = self._points(self._values(as_new_samples(X))).sum(axis=0, dtype=float)
        return sums

    def predict(self, X: Any) -> NDArray[Any]:
        return labels.decode(self._calls(self.decision_function(X)), self.classes, None)

    def evaluate(self, X: Any, y: Any) -> dict[str, float]:
        """The metrics of :meth:`SignedModel.evaluate`."""
        samples = as_new_samples(X)
        scores, codes = self.decision_function(samples), labels.codes_of(y, samples, self)
        return _core.evaluate(scores, self._calls(scores), codes)

    def explain(self, sample: Any) -> pd.DataFrame:
        """One sample's ``value`` and ``points`` for each feature, the most telling first.

        ``evidence`` is the points less those of a sample midway between the classes, so it is
        positive where the feature speaks for a case.
        """
        samples = as_new_samples(sample)
        if len(samples.values) != 1:
            raise ValueError(
                f"explain takes one sample, but got {len(samples.values)}. Use points."
            )
        values = self._values(samples)
        points = self._points(values)[:, 0]
        evidence = points - np.array([ladder.mean_points for ladder in self.ladders])
        table = pd.DataFrame(
            {"value": values[:, 0], "points": points, "evidence": evidence},
            pd.Index(self.features, name="feature"),
        )
        return table.sort_values("evidence", key=abs, ascending=False, kind="stable")

    def ladder_texts(self) -> list[str]:
        """Each feature's points in all, by the highest cut that its value lies above."""
        return [
            ", ".join(
                f"{total:+d} above {self._cut_text(cut)}"
                for cut, total in zip(ladder.cuts, ladder.totals()[1:], strict=True)
            )
            for ladder in self.ladders
        ]

    def __str__(self) -> str:
        control, case = map(labels.class_text, self.classes)
        lines = zip(self.features, self.ladder_texts(), strict=True)
        return "\n".join(
            [
                f"{case} if the points add up to {self.threshold} or more, else {control}",
                "Each feature gives the points of the highest cut that it lies above, or 0."
                + " Cuts are shares of the sample's total." * bool(self.conventions.normalize),
                *(f"  {name}: {text}" for name, text in lines),
            ]
        )

    def _cut_text(self, cut: float) -> str:
        return f"{100 * cut:.12g}%" if self.conventions.normalize and cut else f"{cut:.12g}"

    def _calls(self, scores: Floats) -> NDArray[np.int32]:
        return labels.called(scores, self.threshold, np.nan, np.nan)

    def _values(self, samples: Samples) -> Floats:
        return feature_values([one.column for one in self.ladders], samples, self.conventions)

    def _points(self, values: Floats) -> Indices:
        by_total = bool(self.conventions.normalize)
        return np.array(
            [
                ladder.totals()[cuts_passed(ladder.cuts, row, by_total=by_total)]
                for ladder, row in zip(self.ladders, values, strict=True)
            ]
        )


def feature_values(columns: Sequence[int], samples: Samples, conventions: Conventions) -> Floats:
    """Features by samples, matched by name and normalised as the searches do it."""
    rows = np.zeros(len(columns), dtype=_core.MODEL_DTYPE)
    rows[["k", "language", "data_type"]] = 1, LANGUAGE.codes["bin"], DATA_TYPE.codes["raw"]
    terms = np.array([(column, 1, 0, 1) for column in columns], dtype=_core.TERM_DTYPE)
    return ModelSet(rows, terms, conventions).scores(samples)


def cuts_passed(cuts: Sequence[float], values: Floats, *, by_total: bool) -> Indices:
    """Shares are rounded to float32, and so are their cuts, or 1 in 10 would lie above 0.1."""
    return np.searchsorted(np.array(cuts, np.float32 if by_total else float), values)
