"""One signed model, found by a search or written by hand."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore import _core
from beamcore.beam import labels
from beamcore.beam.options import DATA_TYPE, LANGUAGE, normalization
from beamcore.common.samples import Floats, Samples, as_samples, require_same_rows
from beamcore.common.settings import SettingError, listing, real_number, whole_number

_ABSENT = -1
_MAX_COEFFICIENT = 2**31 - 1


class AbsentFeaturesWarning(UserWarning):
    """A table lacks some of a model's features, which were counted as zero."""


@dataclass(frozen=True)
class TrainingColumns:
    """The columns of the table that a model was found on."""

    names: Sequence[str]
    were_named: bool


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
    classes : (control, case), default=(0, 1)
    epsilon : float, default=1e-5
    normalize : {None, "total"}, default=None
        ``"total"`` first divides each sample by its sum over all the columns given.
    standardization : dict, default=None
        From each feature to its (mean, sd), for ``zscore``.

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
    classes: tuple[Any, Any] = (0, 1)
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
            "classes": tuple(self.classes),
        }
        if self.threshold is not None:
            checked["threshold"] = real_number("threshold", self.threshold)
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if len(self.classes) != 2 or self.classes[0] == self.classes[1]:
            raise SettingError("classes", f"must be (control, case), but is {self.classes!r}.")
        self._compiled([_ABSENT] * self.k)

    @property
    def k(self) -> int:
        """The number of features."""
        return len(self.coefficients)

    def decision_function(self, X: Any) -> Floats:
        """The score of each sample. Columns are taken by name, and absent ones count as zero."""
        samples = as_samples(X.to_frame().T if isinstance(X, pd.Series) else X)
        return self._compiled(self._columns_in(samples)).scores(samples.values, samples.columns)

    def predict(self, X: Any) -> NDArray[Any]:
        """The case class where the score is at least the threshold, else the control class."""
        is_case = self.decision_function(X) >= self._require_threshold()
        return np.array(self.classes)[is_case.astype(np.intp)]

    def evaluate(self, X: Any, y: Any, *, unknown_class: object = None) -> dict[str, float]:
        """AUC, accuracy, sensitivity, specificity, PPV, NPV, F1, MCC and G-mean on X."""
        samples = as_samples(X)
        require_same_rows(samples, y)
        codes = labels.encode(labels.as_labels(y), self.classes, unknown_class)
        return _core.evaluate(self.decision_function(samples), codes, self._require_threshold())

    def __str__(self) -> str:
        formula = self._score_text()
        if self.threshold is not None:
            control, case = self.classes
            if not isinstance(case, str):
                control, case = f"class {control}", f"class {case}"
            formula = f"{case} if {formula} >= {self.threshold!r}, else {control}"
        meanings = []
        if self.data_type == "log":
            meanings.append(f"L(x) = ln(max(x, {self.epsilon!r}) / {self.epsilon!r})")
        if self.data_type == "prev":
            meanings.append(f"P(x) = 1 if x > {self.epsilon!r}, else 0")
        if normalization("normalize", self.normalize):
            meanings.append("each feature is a fraction of its sample's total")
        return "; ".join([formula, *meanings])

    def _score_text(self) -> str:
        def value(feature: Any) -> str:
            name = feature if isinstance(feature, str) else f"x{feature}"
            if self.data_type == "zscore":
                mean, sd = self._mean_and_sd(feature)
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

    def _require_threshold(self) -> float:
        if self.threshold is None:
            raise ValueError("This model has no threshold. Give it one with threshold=.")
        return self.threshold

    def _mean_and_sd(self, feature: Any) -> tuple[float, float]:
        if self.data_type != "zscore":
            return 0.0, 1.0
        if feature not in (self.standardization or {}):
            raise SettingError(
                "standardization", f"must give the (mean, sd) of {feature!r} in a zscore model."
            )
        mean, sd = (self.standardization or {})[feature]
        return float(mean), float(sd)

    def _compiled(self, columns: list[int]) -> _core.Model:
        terms = [
            (column, weight, *self._mean_and_sd(feature))
            for column, (feature, weight) in zip(columns, self.coefficients.items(), strict=True)
        ]
        return _core.Model(
            LANGUAGE("language", self.language),
            DATA_TYPE("data_type", self.data_type),
            normalization("normalize", self.normalize),
            self.epsilon,
            np.array(terms, dtype=_core.TERM_DTYPE),
        )

    def _columns_in(self, samples: Samples) -> list[int]:
        training = self.training_columns
        if training is not None and not (training.were_named and samples.columns):
            if samples.n_features != len(training.names):
                raise ValueError(
                    f"X has {samples.n_features} features, but the model is expecting "
                    f"{len(training.names)} features as input. Only tables with column names, in "
                    "training and now, can be matched by name."
                )
            return [training.names.index(feature) for feature in self.coefficients]
        if samples.columns is not None:
            return self._columns_by_name(samples.columns)
        if any(feature not in range(samples.n_features) for feature in self.coefficients):
            raise ValueError(
                f"X has {samples.n_features} unnamed columns, but the model's features are "
                f"{listing(self.coefficients)}. Give a DataFrame with those names."
            )
        return list(self.coefficients)

    def _columns_by_name(self, names: list[str]) -> list[int]:
        places = {name: place for place, name in enumerate(names)}
        own = [str(feature) for feature in self.coefficients]
        known = self.training_columns.names if self.training_columns else own
        if places.keys().isdisjoint(known):
            raise ValueError(
                f"X shares no feature with the model's table: X has {listing(names, 3)}, and the "
                f"model knows {listing(known, 3)}. X must be samples by features, with those names."
            )
        if (
            normalization("normalize", self.normalize)
            and len(known) > self.k
            and places.keys() <= set(own)
        ):
            raise ValueError(
                "X holds only the model's own features, so its totals mean nothing. Give the whole "
                "table, or fit with normalize=None."
            )
        if absent := [name for name in own if name not in places]:
            warnings.warn(
                f"{len(absent)} of the model's {self.k} features are not in the table and count as "
                f"zero: {', '.join(absent)}.",
                AbsentFeaturesWarning,
                stacklevel=4,
            )
        return [places.get(name, _ABSENT) for name in own]


def _coefficient(feature: Any, value: object) -> int:
    name = f"The coefficient of {feature!r}"
    weight = whole_number(name, value)
    if not 0 < abs(weight) <= _MAX_COEFFICIENT:
        raise SettingError(
            name, f"must be non-zero and within ±{_MAX_COEFFICIENT}, but is {weight}."
        )
    return weight
