"""How a fold's model is scored: by AUC if it classifies, and by RMSE if it calibrates."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier

from beamcore.beam import labels
from beamcore.beam.classifier import BeamClassifier
from beamcore.common.arrays import Floats, Indices, Mask
from beamcore.common.folds import Codes, deal_classes, deal_rows
from beamcore.common.samples import Samples, as_targets
from beamcore.pls.bve import BVE
from beamcore.pls.vip import VIPElimination
from beamcore.validation import statistics
from beamcore.validation.estimators import as_seen_by, fit_on, own_copy, parts_of, searcher_in


class Part(NamedTuple):
    X: Any
    y: NDArray[Any]
    groups: Indices | None


class Verdict(NamedTuple):
    """On the held-out samples of one fold."""

    predictions: Floats
    selection_score: float
    calls: Sequence[Any] = ()


@dataclass(frozen=True)
class ClassJudge:
    classes: tuple[Any, Any]  # the control class, then the case class
    unknown_class: Any

    metric: ClassVar = "AUC"
    scale: ClassVar = "logit"
    baseline_name: ClassVar = "the best single feature"
    higher_is_better: ClassVar = True

    def is_known(self, y: NDArray[Any]) -> Mask:
        return np.asarray(self._codes(y) != labels.UNKNOWN)

    def deal(
        self, cv: int, y: NDArray[Any], seed: int, groups: Indices | None, strata: Indices | None
    ) -> Codes:
        return deal_classes("cv", cv, self._codes(y), seed, strata=strata, groups=groups)

    def predictions(self, model: Any, training: Part, X: Any) -> Floats:
        scores, seen, is_case = self._scores(model, training, X)
        return statistics.comparable(scores, seen, is_case)

    def verdict(self, model: Any, training: Part, X: Any) -> Verdict:
        scores, seen, is_case = self._scores(model, training, X)
        if _only_selects(model):
            calls = np.where(scores >= is_case.mean(), self.classes[1], self.classes[0])
        else:
            calls = model.predict(own_copy(X, model))
        places = statistics.comparable(scores, seen, is_case)
        return Verdict(places, statistics.auc(seen, is_case), list(calls))

    def baseline(self, model: Any, training: Part, X: Any, n_threads: int) -> Floats:
        own = searcher_in(model)
        shared = {name: getattr(own, name, None) for name in ("normalize", "exclude_features")}
        single = BeamClassifier(
            **shared if own is next(parts_of(model)) else {"normalize": None},
            data_type="raw",
            k_stop=1,
            n_models_kept=1,
            feature_minimal_prevalence_pct=0,
            unknown_class=self.unknown_class,
            n_threads=n_threads,
        )
        return self.predictions(single.fit(training.X, training.y), training, X)

    def score(self, predictions: Floats, y: NDArray[Any]) -> float:
        return statistics.auc(predictions, y == self.classes[1])

    def interval(
        self, predictions: Floats, y: NDArray[Any], clusters: Indices
    ) -> tuple[float, float]:
        return statistics.auc_interval(predictions, y == self.classes[1], clusters)

    def _codes(self, y: NDArray[Any]) -> Codes:
        return labels.encode(y, self.classes, self.unknown_class)

    def _scores(self, model: Any, training: Part, X: Any) -> tuple[Floats, Floats, Mask]:
        """Those of X and of the labelled training samples, and which of these are cases."""
        known, is_case = self.is_known(training.y), training.y == self.classes[1]
        if _only_selects(model):
            seen, scores = _by_pls_after(model, training.X, is_case.astype(float), training.X, X)
        else:
            seen, scores = (self._case_scores(model, part) for part in (training.X, X))
        return scores, seen[known], is_case[known]

    def _case_scores(self, model: Any, X: Any) -> Floats:
        X = own_copy(X, model)
        has_margin = hasattr(model, "decision_function")
        scores = model.decision_function(X) if has_margin else model.predict_proba(X)[:, 1]
        return np.asarray(scores if model.classes_[1] == self.classes[1] else -scores, dtype=float)


@dataclass(frozen=True)
class TargetJudge:
    metric: ClassVar = "RMSE"
    scale: ClassVar = "log"
    baseline_name: ClassVar = "PLS on all columns"
    higher_is_better: ClassVar = False

    def is_known(self, y: NDArray[Any]) -> Mask:
        return np.ones(len(y), dtype=bool)

    def deal(
        self, cv: int, y: NDArray[Any], seed: int, groups: Indices | None, strata: Indices | None
    ) -> Codes:
        return deal_rows("cv", cv, len(y), seed, groups)

    def predictions(self, model: Any, training: Part, X: Any) -> Floats:
        if _only_selects(model):
            return _shaped(_by_pls_after(model, training.X, training.y, X)[0], training.y)
        return _shaped(model.predict(own_copy(X, model)), training.y)

    def verdict(self, model: Any, training: Part, X: Any) -> Verdict:
        own = searcher_in(model)
        if isinstance(own, BVE):
            selection_score = own.selection_rmse_
        elif isinstance(own, VIPElimination):
            selection_score = own.rounds_["error"][own.best_round_]
        else:
            selection_score = self.score(self.predictions(model, training, training.X), training.y)
        return Verdict(self.predictions(model, training, X), float(selection_score))

    def baseline(self, model: Any, training: Part, X: Any, n_threads: int) -> Floats:
        n_samples, n_features = training.X.shape
        if isinstance(model, BVE):
            whole = copy.copy(model).reselect(training.X, training.y, choose=n_features)
        else:
            whole = BVE.recommended(n_samples, n_features).set_params(min_features=n_features)
            whole = fit_on(whole, *training, np.arange(n_samples), n_threads)
        return _shaped(whole.predict(X), training.y)

    def score(self, predictions: Floats, y: NDArray[Any]) -> float:
        return statistics.rmse(predictions - y)

    def interval(
        self, predictions: Floats, y: NDArray[Any], clusters: Indices
    ) -> tuple[float, float]:
        return statistics.rmse_interval((predictions - y).reshape(len(y), -1), clusters)


Judge = ClassJudge | TargetJudge


def judge_for(estimator: Any, y: Any, samples: Samples) -> tuple[Judge, NDArray[Any]]:
    """With y as an array, after the checks that a fit would make."""
    if not hasattr(estimator, "fit"):
        raise TypeError(
            f"validate repeats a fit, but a {type(estimator).__name__} has none. Give an "
            "estimator, or use a finished model's evaluate on new samples."
        )
    last = list(parts_of(estimator))[-1]
    if last.classifies(y) if isinstance(last, VIPElimination) else is_classifier(estimator):
        given, unknown = labels.as_labels(y, samples), getattr(last, "unknown_class", None)
        classes = labels.find_classes(given, unknown)
        sides = labels.control_and_case(classes, getattr(last, "case_class", None))
        return ClassJudge(sides, unknown), given
    targets, n_dimensions = as_targets(y, samples)
    values = targets.values.astype(float)
    if not np.isfinite(values).all():
        raise ValueError(f"y is NaN or infinity in row {np.argwhere(~np.isfinite(values))[0, 0]}.")
    return TargetJudge(), values[:, 0] if n_dimensions == 1 else values


def _only_selects(model: Any) -> bool:
    return isinstance(list(parts_of(model))[-1], VIPElimination)


def _by_pls_after(model: Any, X: Any, y: NDArray[Any], *tables: Any) -> list[Floats]:
    """The predictions for `tables` of PLS on its selection."""
    selector = searcher_in(model)
    training, *others = (
        np.asarray(as_seen_by(selector, model, table))[:, selector.support_]
        for table in (X, *tables)
    )
    pls = BVE(
        n_components=int(selector.rounds_["n_components"][selector.best_round_]),
        min_features=training.shape[1],
        n_folds=min(len(training), 10),
        n_threads=selector.n_threads,
    ).fit(training, y)
    return [pls.predict(table) for table in others]


def _shaped(predictions: Any, like: NDArray[Any]) -> Floats:
    return np.asarray(predictions, dtype=float).reshape(-1, *like.shape[1:])
