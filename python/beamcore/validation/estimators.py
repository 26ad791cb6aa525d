"""What validation needs to know about each kind of estimator."""

import copy
import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import GroupKFold, PredefinedSplit, StratifiedGroupKFold
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from beamcore.beam.classifier import BeamClassifier
from beamcore.common.arrays import Indices
from beamcore.common.estimator import SearchEstimator, column_names
from beamcore.pls.bve import BVE
from beamcore.pls.vip import VIPElimination
from beamcore.scorecard.classifier import BaggedBeamClassifier


def parts_of(estimator: Any) -> Iterator[Any]:
    """The steps of a pipeline, or the estimator within a search over parameters."""
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            yield from parts_of(step)
    elif hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        yield from parts_of(getattr(estimator, "best_estimator_", estimator.estimator))
    elif estimator not in (None, "passthrough"):
        yield estimator


def searcher_in(estimator: Any) -> Any:
    """Its last part that is one of beamcore's, or None."""
    own = [part for part in parts_of(estimator) if isinstance(part, SearchEstimator)]
    return own[-1] if own else None


def fit_on(
    estimator: Any, X: Any, y: Any, groups: Indices | None, rows: Indices, n_threads: int
) -> Any:
    """A fitted copy. X, y and groups are the `rows` of the whole table."""
    model = clone(estimator)
    n_groups = 0 if groups is None else len(np.unique(groups))
    nested = [
        part for part in (model, *model.get_params().values()) if isinstance(part, BaseEstimator)
    ]
    for part in nested:
        if isinstance(part, SearchEstimator):
            part.set_params(**_for_one_fold(part.get_params(), rows, n_groups, n_threads))
        elif n_groups > 1 and isinstance(count := getattr(part, "cv", ""), int | None):
            splitter = StratifiedGroupKFold if is_classifier(part) else GroupKFold
            part.set_params(cv=splitter(min(count or 5, n_groups)))
    with sklearn.config_context(enable_metadata_routing=n_groups > 1 or None):
        takes_groups = n_groups > 1 and (
            has_fit_parameter(model, "groups")
            or get_routing_for_object(model).consumes("fit", ["groups"])
        )
        return model.fit(own_copy(X, model), y, **{"groups": groups} if takes_groups else {})


def own_copy(X: Any, model: Any) -> Any:
    """Other libraries' estimators may change their input."""
    return X if isinstance(model, SearchEstimator) else X.copy()


def as_seen_by(searcher: Any, model: Any, X: Any) -> Any:
    """X after the steps that come before it."""
    X = own_copy(X, model)
    for step in _steps_before(searcher, model):
        X = step.transform(X)
    return X


def selection_of(model: Any, names: list[str]) -> tuple[dict[str, int], int]:
    """The chosen features, by their `names` in X if they can be traced, and how many there were."""
    searcher = searcher_in(model)
    chosen = chosen_features(searcher)
    if searcher is None:
        return chosen, len(names)
    traced: Any = names
    try:
        for step in _steps_before(searcher, model):
            traced = step.get_feature_names_out(traced)
    except (AttributeError, ValueError):
        return chosen, searcher.n_features_in_
    name_of = dict(zip(column_names(searcher), traced, strict=True))
    n_features = len(names) if set(traced) <= set(names) else len(traced)
    return {name_of[name]: sign for name, sign in chosen.items()}, n_features


def _steps_before(searcher: Any, model: Any) -> Iterator[Any]:
    return itertools.takewhile(lambda part: part is not searcher, parts_of(model))


@functools.singledispatch
def chosen_features(searcher: Any) -> dict[str, int]:
    """Each one's sign, which is 0 where it has none."""
    return {}


@chosen_features.register
def _of_search(searcher: BeamClassifier) -> dict[str, int]:
    return dict(searcher.best_model_.coefficients)


@chosen_features.register
def _of_scorecard(searcher: BaggedBeamClassifier) -> dict[str, int]:
    return {name: int(np.sign(points)) for name, points in searcher.scorecard_.coefficients.items()}


@chosen_features.register
def _of_elimination(searcher: BVE) -> dict[str, int]:
    slopes = np.atleast_2d(searcher.coef_)[:, searcher.support_]
    signs = np.trunc(np.sign(slopes).mean(axis=0)).astype(int).tolist()
    return dict(zip(searcher.get_feature_names_out(), signs, strict=True))


@chosen_features.register
def _of_rounds(searcher: VIPElimination) -> dict[str, int]:
    return dict.fromkeys(searcher.get_feature_names_out(), 0)


def _for_one_fold(
    settings: dict[str, Any], rows: Indices, n_groups: int, n_threads: int
) -> dict[str, Any]:
    """Settings that speak of rows or of a number of groups, made to fit a training part."""
    changes: dict[str, Any] = {"n_threads": n_threads, "on_progress": None, "n_jobs": 1}
    if not settings.get("outer_folds"):  # nothing else changes the best model
        changes["n_models_kept"] = 1
    changes |= {"voting": False, "importance": False}
    for name in ("n_folds", "cv", "inner_folds", "outer_folds"):
        if isinstance(settings.get(name), int | np.integer) and 1 < n_groups < settings[name]:
            changes[name] = n_groups
    if isinstance(splitter := settings.get("cv"), GroupKFold) and 1 < n_groups < splitter.n_splits:
        changes["cv"] = copy.copy(splitter)
        changes["cv"].n_splits = n_groups
    if np.ndim(settings.get("inner_folds", 0)):
        changes["inner_folds"] = np.asarray(settings["inner_folds"])[rows]
    if isinstance(given := settings.get("cv"), list | tuple | PredefinedSplit):
        given = given.split() if isinstance(given, PredefinedSplit) else given
        folds = [[_places_in(rows, part) for part in fold] for fold in given]
        changes["cv"] = [fold for fold in folds if all(map(len, fold))]
    return {name: value for name, value in changes.items() if name in settings}


def _places_in(rows: Indices, part: Any) -> Indices:
    members = np.asarray(part)
    return np.flatnonzero(members[rows] if members.dtype == bool else np.isin(rows, members))
