"""``validate``, and the checks of its arguments."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from beamcore.common.arrays import Indices
from beamcore.common.folds import Fold, given_folds, numbered
from beamcore.common.runtime import ProgressCallback
from beamcore.common.samples import Samples, as_samples
from beamcore.common.settings import SettingError, count, whole_number
from beamcore.common.workers import run_tasks
from beamcore.validation.estimators import searcher_in
from beamcore.validation.judges import Judge, judge_for
from beamcore.validation.pooling import pooled
from beamcore.validation.result import Validation
from beamcore.validation.tasks import Plan, held_out_rows, run_task


def validate(
    estimator: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    groups: Any = None,
    n_permutations: int = 0,
    n_jobs: int | None = None,
    *,
    n_repeats: int = 1,
    strata: Any = None,
    seed: int = 0,
    on_progress: ProgressCallback | None = None,
) -> Validation:
    """Estimate how well a whole fit predicts new samples, by redoing it in each fold.

    Parameters
    ----------
    estimator
        One of beamcore's, or any scikit-learn regressor, two-class classifier or pipeline.
    cv : int, splitter, or list or generator of (train, test), default=5
        A count gives shuffled folds, balanced by class.
    groups : array of shape (n_samples,), default=None
        Samples of one group share a fold, in the estimator's own folds too.
    n_permutations : int, default=0
        Times to redo it all with shuffled y, for a p-value.
    n_jobs : int or None, default=None
        joblib's workers. The result does not depend on them.
    n_repeats : int, default=1
        Times to draw new folds, if `cv` is a count.
    strata : array of shape (n_samples,), default=None
        A classifier's folds are balanced by these too, if `cv` is a count.
    seed : int, default=0
    on_progress : callable, default=None
        Called with a :class:`Progress` after each fold and each permutation.

    Examples
    --------
    >>> from beamcore import BeamClassifier, datasets, validate
    >>> cohort = datasets.simulate_cohort(n_samples=120, n_features=200)
    >>> result = validate(BeamClassifier(k_stop=5), cohort.X, cohort.y)
    >>> result.score < result.selection_score
    True
    """
    for name, value in (("n_permutations", n_permutations), ("seed", seed)):
        if whole_number(name, value) < 0:
            raise SettingError(name, f"must be at least 0, but is {value}.")
    samples = as_samples(X)
    judge, outcomes = judge_for(estimator, y, samples)
    group_of = None if groups is None else numbered(groups, samples, "groups")
    is_count = isinstance(cv, int | np.integer)
    if count("n_repeats", n_repeats) > 1 and not is_count:
        raise SettingError("n_repeats", "needs cv to be a count. Use a splitter that repeats.")
    blank = clone(estimator)
    if (own := searcher_in(blank)) is not None:
        own.set_params(on_progress=None)  # which may not survive being sent to a worker
    cv = int(cv) if is_count else _checked(cv, samples, outcomes, groups, judge)
    stratum_of = None if strata is None else numbered(strata, samples, "strata")
    plan = Plan(blank, samples, outcomes, group_of, stratum_of, judge, cv, n_repeats, seed)
    folds = plan.folds
    _warn_of_single_groups(folds, group_of)
    results = list(
        run_tasks(
            run_task,
            plan,
            len(folds) + n_permutations,
            n_jobs=n_jobs,
            n_threads=getattr(own, "n_threads", None),
            on_progress=on_progress,
        )
    )
    index = pd.RangeIndex(len(outcomes)) if samples.index is None else samples.index
    targets = list(y.columns) if isinstance(y, pd.DataFrame) else None
    return pooled(plan, results[: len(folds)], np.array(results[len(folds) :]), index, targets)


def _checked(cv: Any, samples: Samples, y: NDArray[Any], groups: Any, judge: Judge) -> list[Fold]:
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
    if not folds or np.isnan(
        judge.score(np.zeros(y[held_out_rows(folds)].shape), y[held_out_rows(folds)])
    ):
        raise SettingError("cv", "must hold out some samples, and of both classes if y has two.")
    return folds


def _warn_of_single_groups(folds: list[Fold], groups: Indices | None) -> None:
    if groups is not None and any(len(np.unique(groups[rows])) == 1 for rows, _ in folds):
        warnings.warn(
            "A training part has only one group, so its inner folds are of samples.",
            stacklevel=3,
        )
