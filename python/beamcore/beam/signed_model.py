"""One signed model, found by a search or written by hand."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore import _core
from beamcore.beam import labels
from beamcore.beam.matching import ABSENT, TrainingColumns, match_columns
from beamcore.beam.options import DATA_TYPE, LANGUAGE, NO_ARRAYS, beam_options, normalization
from beamcore.common.arrays import Floats
from beamcore.common.runtime import finished
from beamcore.common.samples import Samples, as_new_samples, as_samples
from beamcore.common.settings import SettingError, real_number, whole_number

_NOT_STANDARDIZED = (0.0, 0.0)
_MAX_COEFFICIENT = 2**31 - 1


@dataclass(frozen=True)
class SignedModel:
    """A sum or a ratio of features with integer coefficients. ``str()`` gives its formula.

    Parameters
    ----------
    coefficients : dict
        From a feature's name, or its position in an array, to a non-zero integer.
    language : {"ter", "bin", "ratio"}, default="ter"
        ``ter`` sums with any coefficients and ``bin`` with all 1. ``ratio`` divides the sum of the
        +1 features by that of the -1 features plus ``epsilon``.
    data_type : {"raw", "prev", "log", "zscore"}, default="raw"
        Each value x enters as x; 1 if x > epsilon, else 0; ln(max(x, epsilon) / epsilon); or
        (x - mean) / sd.
    threshold : float, default=None
        A sample that scores at least this is a case.
    threshold_interval : (lower, upper), default=None
        In place of the threshold: a score above it is a case, below it a control, else rejected.
    classes : (control, case), default=(0, 1)
    unknown_class : label, default=None
        What a rejected sample is called. Samples with this label are left out of the metrics.
    epsilon : float, default=1e-5
    normalize : {None, "total"}, default=None
        ``"total"`` first divides each sample by its sum over all the columns given.
    standardization : dict, default=None
        From each feature to its (mean, sd), for ``zscore``. ``with_threshold`` can fill it in.

    Examples
    --------
    >>> import pandas as pd
    >>> model = SignedModel({"a": 1, "b": -2}, threshold=0.5, classes=("healthy", "ill"))
    >>> print(model)
    ill if a - 2 * b >= 0.5, else healthy
    >>> model.decision_function(pd.DataFrame({"b": [1.0], "a": [3.0]}))
    array([1.])
    """

    coefficients: Mapping[Any, int]
    _: KW_ONLY
    language: str = "ter"
    data_type: str = "raw"
    threshold: float | None = None
    threshold_interval: tuple[float, float] | None = None
    classes: tuple[Any, Any] = (0, 1)
    unknown_class: Any = None
    epsilon: float = 1e-5
    normalize: str | None = None
    standardization: Mapping[Any, tuple[float, float]] | None = None
    training_columns: TrainingColumns | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.coefficients, Mapping | pd.Series):
            raise SettingError(
                "coefficients", f"must be a dict of features, but is {self.coefficients!r}."
            )
        checked = {
            "coefficients": {
                feature: _coefficient(feature, value)
                for feature, value in self.coefficients.items()
            },
            "language": LANGUAGE.canonical("language", self.language),
            "data_type": DATA_TYPE.canonical("data_type", self.data_type),
            "epsilon": real_number("epsilon", self.epsilon),
            "normalize": "total" if normalization("normalize", self.normalize) else None,
            "classes": tuple(self.classes),
        }
        if self.threshold is not None:
            checked["threshold"] = real_number("threshold", self.threshold)
        if self.threshold_interval is not None:
            lower, upper = (
                real_number("threshold_interval", end) for end in self.threshold_interval
            )
            if not lower <= upper:
                raise SettingError(
                    "threshold_interval", f"must be (lower, upper), but is {lower, upper}."
                )
            checked["threshold_interval"] = (lower, upper)
        if self.threshold != self.threshold:
            raise SettingError("threshold", "is NaN. Use None for no threshold.")
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if len(self.classes) != 2 or self.classes[0] == self.classes[1]:
            raise SettingError("classes", f"must be (control, case), but is {self.classes!r}.")
        self._compiled([ABSENT] * self.k)

    @property
    def k(self) -> int:
        """The number of features."""
        return len(self.coefficients)

    def decision_function(self, X: Any) -> Floats:
        """The score of each sample. Columns are taken by name, and absent ones count as zero."""
        if unscaled := [
            f
            for f in self.coefficients
            if self.data_type == "zscore" and f not in (self.standardization or {})
        ]:
            raise ValueError(
                f"A zscore model needs the (mean, sd) of {unscaled[0]!r}. Give standardization=, "
                "or use with_threshold, which takes them from the data."
            )
        samples = as_new_samples(X)
        scores: Floats = self._compiled_for(samples).scores(samples.values, samples.columns)[0]
        return scores

    def predict(self, X: Any) -> NDArray[Any]:
        """Each sample's class, or ``unknown_class`` for a score within the threshold interval."""
        return labels.decode(
            self._calls(self.decision_function(X)), self.classes, self.unknown_class
        )

    def evaluate(self, X: Any, y: Any) -> dict[str, float]:
        """AUC, accuracy, sensitivity, specificity, PPV, NPV, F1, MCC, G-mean and rejection rate.

        All but the first and last leave out rejected samples.
        """
        samples = as_new_samples(X)
        scores = self.decision_function(samples)
        return _core.evaluate(scores, self._calls(scores), labels.codes_of(y, samples, self))

    def with_threshold(self, X: Any, y: Any, *, metric: str = "auc", fr_penalty: float = 0) -> Self:
        """A copy with the threshold that is best for `metric` on these samples.

        For "auc" that is the one with the highest sensitivity plus specificity.
        """
        samples = as_samples(X)
        options = beam_options({"metric": metric, "fr_penalty": fr_penalty}, for_search=False)
        found = finished(
            self._compiled_for(samples).assess(
                samples.values, labels.codes_of(y, samples, self), options, NO_ARRAYS, 1
            )
        )
        return self._as_assessed(found["models"][0], found["terms"])

    def __str__(self) -> str:
        formula = self._score_text()
        control, case = map(labels.class_text, self.classes)
        if self.threshold_interval is not None:
            lower, upper = self.threshold_interval
            formula = f"{case} if {formula} > {upper!r}, {control} if < {lower!r}, else rejected"
        elif self.threshold is not None:
            formula = f"{case} if {formula} >= {self.threshold!r}, else {control}"
        meanings = []
        if self.data_type == "log":
            meanings.append(f"L(x) = ln(max(x, {self.epsilon!r}) / {self.epsilon!r})")
        if self.data_type == "prev":
            meanings.append(f"P(x) = 1 if x > {self.epsilon!r}, else 0")
        if normalization("normalize", self.normalize):
            meanings.append("each feature is a fraction of its sample's total, rounded to float32")
        return "; ".join([formula, *meanings])

    def _score_text(self) -> str:
        def value(feature: Any) -> str:
            name = feature if isinstance(feature, str) else f"x{feature}"
            if self.data_type == "zscore" and feature not in (self.standardization or {}):
                return f"({name} - mean({name})) / sd({name})"
            if self.data_type == "zscore":
                mean, sd = map(float, (self.standardization or {})[feature])
                return f"({name} {'-' if mean >= 0 else '+'} {abs(mean)!r}) / {sd!r}"
            return {"log": f"L({name})", "prev": f"P({name})"}.get(self.data_type, name)

        terms = self.coefficients.items()
        if self.language == "ratio":
            above = " + ".join(value(feature) for feature, sign in terms if sign > 0)
            below = " + ".join(value(feature) for feature, sign in terms if sign < 0)
            return f"({above}) / ({below} + {self.epsilon!r})"
        return " ".join(
            f"{'+' if weight > 0 else '-'} {'' if abs(weight) == 1 else f'{abs(weight)} * '}"
            + value(feature)
            for feature, weight in terms
        ).removeprefix("+ ")

    def _calls(self, scores: Floats) -> NDArray[np.int32]:
        if self.threshold is None and self.threshold_interval is None:
            raise ValueError("This model has no threshold. Give threshold=, or use with_threshold.")
        lower, upper = self.threshold_interval or (math.nan, math.nan)
        return labels.called(scores, self.threshold or 0.0, lower, upper)

    def _compiled(self, columns: list[int]) -> _core.Models:
        row = np.zeros(1, dtype=_core.MODEL_DTYPE)
        row[["k", "language", "data_type"]] = (
            self.k,
            LANGUAGE.codes[self.language],
            DATA_TYPE.codes[self.data_type],
        )
        moments = self.standardization or {}
        terms = [
            (column, weight, *moments.get(feature, _NOT_STANDARDIZED))
            for column, (feature, weight) in zip(columns, self.coefficients.items(), strict=True)
        ]
        normalize = normalization("normalize", self.normalize)
        return _core.Models(row, np.array(terms, dtype=_core.TERM_DTYPE), normalize, self.epsilon)

    def _compiled_for(self, samples: Samples) -> _core.Models:
        by_total = bool(normalization("normalize", self.normalize))
        return self._compiled(
            match_columns(
                list(self.coefficients), samples, self.training_columns, by_total=by_total
            )
        )

    def _as_assessed(self, row: Any, terms: NDArray[np.void]) -> Self:
        interval = float(row["threshold_lower"]), float(row["threshold_upper"])
        moments = dict(zip(self.coefficients, terms[["center", "scale"]].tolist(), strict=True))
        return replace(
            self,
            threshold=float(row["threshold"]),
            threshold_interval=None if math.isnan(interval[0]) else interval,
            standardization=moments if self.data_type == "zscore" else None,
        )


def _coefficient(feature: Any, value: object) -> int:
    name = f"The coefficient of {feature!r}"
    weight = whole_number(name, value)
    if not 0 < abs(weight) <= _MAX_COEFFICIENT:
        raise SettingError(
            name, f"must be non-zero and within ±{_MAX_COEFFICIENT}, but is {weight}."
        )
    return weight
