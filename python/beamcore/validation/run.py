"""``validate``, and the checks of its arguments."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from beamcore.common.arrays import Indices
from beamcore.common.folds import Fold, numbered
from beamcore.common.runtime import ProgressCallback
from beamcore.common.samples import as_samples, only_counts
from beamcore.common.settings import SettingError, count, whole_number
from beamcore.common.workers import run_tasks
from beamcore.validation.estimators import searcher_in
from beamcore.validation.judges import ClassJudge, judge_for
from beamcore.validation.pooling import pooled
from beamcore.validation.result import Validation
from beamcore.validation.tasks import Plan, checked_folds, run_task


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
    is_named = isinstance(X, pd.DataFrame) and not only_counts(X.index)
    # Missing values are for the estimator to refuse, or to fill in.
    samples = (
        replace(as_samples(X.reset_index(drop=True)), index=X.index) if is_named else as_samples(X)
    )
    judge, outcomes = judge_for(estimator, y, samples)
    group_of = None if groups is None else numbered(groups, samples, "groups")
    is_count = isinstance(cv, int | np.integer)
    if count("n_repeats", n_repeats) > 1 and not is_count:
        raise SettingError("n_repeats", "needs cv to be a count. Use a splitter that repeats.")
    if isinstance(getattr(searcher_in(estimator), "cv", None), Iterator):
        raise SettingError(
            "cv", "of the estimator is a generator, which serves one fit. Use a list."
        )
    blank = clone(estimator)
    if (own := searcher_in(blank)) is not None:
        own.set_params(on_progress=None)  # which may not survive being sent to a worker
    if is_count:
        cv = int(cv)
    elif isinstance(cv, str) or not hasattr(cv, "split"):
        cv = checked_folds(cv, samples, outcomes, groups, judge)
    if strata is not None and not (is_count and isinstance(judge, ClassJudge)):
        raise SettingError("strata", "act only on a classifier's folds, and only if cv is a count.")
    stratum_of = None if strata is None else numbered(strata, samples, "strata")
    plan = Plan(blank, samples, outcomes, group_of, stratum_of, judge, cv, groups, n_repeats, seed)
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
            is_thread_safe=own is blank,
        )
    )
    index = pd.RangeIndex(len(outcomes)) if samples.index is None else samples.index
    targets = list(y.columns) if isinstance(y, pd.DataFrame) else None
    return pooled(plan, results[: len(folds)], np.array(results[len(folds) :]), index, targets)


def _warn_of_single_groups(folds: list[Fold], groups: Indices | None) -> None:
    if groups is not None and any(len(np.unique(groups[rows])) == 1 for rows, _ in folds):
        warnings.warn(
            "A training part has only one group, so its inner folds are of samples.",
            stacklevel=3,
        )
