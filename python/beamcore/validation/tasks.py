"""The fits of a validation, as tasks that can run anywhere."""

import copy
import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore.beam.estimator import AbundanceClassifier
from beamcore.common.arrays import Floats, Indices
from beamcore.common.folds import Fold, folds_of, given_folds
from beamcore.common.samples import Samples, default_names
from beamcore.common.settings import SettingError
from beamcore.validation.estimators import fit_on, selection_of
from beamcore.validation.judges import Judge, Part, Verdict
from beamcore.validation.permutations import shuffled_rows


@dataclass(frozen=True)
class Plan:
    """All that a worker needs."""

    estimator: Any
    samples: Samples
    y: NDArray[Any]
    groups: Indices | None
    strata: Indices | None
    judge: Judge
    cv: Any  # a count, a splitter or a list of folds
    given_groups: Any
    n_repeats: int
    seed: int

    @functools.cached_property
    def order(self) -> Indices:
        return self.samples.order_of_names()

    @functools.cached_property
    def folds(self) -> list[Fold]:
        return self.folds_for(self.y)

    def folds_for(self, y: NDArray[Any]) -> list[Fold]:
        if isinstance(self.cv, list):
            return self.cv
        if not isinstance(self.cv, int):
            cv = copy.deepcopy(self.cv)  # so that no task moves another's random state
            return checked_folds(cv, self.samples, y, self.given_groups, self.judge)
        groups = self.groups_of(self.order)
        strata = None if self.strata is None else self.strata[self.order]
        deals = (
            self.judge.deal(self.cv, y[self.order], self.seed + repeat, groups, strata)
            for repeat in range(self.n_repeats)
        )
        return [fold for deal in deals for fold in folds_of(deal[np.argsort(self.order)])]

    def groups_of(self, rows: Indices) -> Indices | None:
        return None if self.groups is None else self.groups[rows]

    def table_of(self, rows: Indices) -> Any:
        values, index = self.samples.values[rows], self.samples.index
        if isinstance(self.estimator, AbundanceClassifier):  # which spares a table's checks
            return Samples(values, self.samples.columns, None if index is None else index[rows])
        if self.samples.columns is None and index is None:
            return values
        return pd.DataFrame(
            values, None if index is None else index[rows], self._columns, copy=False
        )

    @functools.cached_property
    def _columns(self) -> "pd.Index[str] | None":
        return None if self.samples.columns is None else pd.Index(self.samples.columns)


class FoldResult(NamedTuple):
    verdict: Verdict
    baseline: Floats
    chosen: dict[str, int]
    n_features: int


def run_task(plan: Plan, number: int, n_threads: int) -> Any:
    """Each fold is a task, and after them each permutation."""
    is_fold = number < len(plan.folds)
    try:
        if is_fold:
            return _run_fold(plan, plan.folds[number], n_threads)
        return _run_permutation(plan, number - len(plan.folds), n_threads)
    except SettingError:
        raise
    except ValueError as error:
        place = f"fold {number}" if is_fold else "a permutation"
        raise ValueError(f"In the training part of {place}: {error}") from None


def _fit(plan: Plan, fold: Fold, y: NDArray[Any], n_threads: int) -> tuple[Any, Part, Any]:
    """The model, its training part and the held-out X."""
    rows, held_out = fold
    training = Part(plan.table_of(rows), y[rows], plan.groups_of(rows))
    return fit_on(plan.estimator, *training, rows, n_threads), training, plan.table_of(held_out)


def _run_fold(plan: Plan, fold: Fold, n_threads: int) -> FoldResult:
    model, training, X = _fit(plan, fold, plan.y, n_threads)
    verdict = plan.judge.verdict(model, training, X)
    try:
        baseline = plan.judge.baseline(model, training, X, n_threads)
    except ValueError:  # such as for missing values, which only the estimator fills in
        baseline = np.full_like(verdict.predictions, np.nan)
    names = plan.samples.columns or default_names(plan.samples.n_features)
    return FoldResult(verdict, baseline, *selection_of(model, names))


def _run_permutation(plan: Plan, number: int, n_threads: int) -> float:
    rng = np.random.default_rng([plan.seed, number])
    known = plan.order[plan.judge.is_known(plan.y)[plan.order]]
    y = plan.y.copy()
    y[known] = y[known[shuffled_rows(y[known], plan.groups_of(known), rng)]]
    folds = plan.folds_for(y)
    if any((y[rows] == y[rows[0]]).all() for rows, _ in folds):
        return np.nan
    predictions = [plan.judge.predictions(*_fit(plan, fold, y, n_threads)) for fold in folds]
    return plan.judge.score(np.concatenate(predictions), y[held_out_rows(folds)])


def held_out_rows(folds: Iterable[Fold]) -> Indices:
    return np.concatenate([rows for _, rows in folds])


def checked_folds(
    cv: Any, samples: Samples, y: NDArray[Any], groups: Any, judge: Judge
) -> list[Fold]:
    if cv is None:
        raise SettingError("cv", "cannot be None. Give a count, a splitter or a list of folds.")
    folds, known = given_folds(cv, samples, y, groups), judge.is_known(y)
    for number, (training, held_out) in enumerate(folds):
        rows = np.concatenate([training, held_out])
        if len(outside := rows[(rows < 0) | (rows >= len(y))]):
            raise SettingError("cv", f"names row {outside[0]}, but X has {len(y)} rows.")
        if len(shared := np.intersect1d(training, held_out)):
            raise SettingError("cv", f"puts row {shared[0]} in both parts of fold {number}.")
    folds = [(training, rows[known[rows]]) for training, rows in folds if known[rows].any()]
    outcomes = y[held_out_rows(folds)] if folds else None
    if outcomes is None or np.isnan(judge.score(np.zeros(outcomes.shape), outcomes)):
        raise SettingError("cv", "must hold out some samples, and of both classes if y has two.")
    return folds
