"""Folds as lists of rows: drawn from a seed, or given in scikit-learn's ways."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, check_cv

from beamcore import _core
from beamcore.common.arrays import Indices
from beamcore.common.runtime import ignoring
from beamcore.common.samples import Samples, require_same_rows
from beamcore.common.settings import SettingError, whole_number

Fold = tuple[Indices, Indices]  # the training rows, then the held-out ones
Codes = NDArray[np.int32]

_UNKNOWN = _core.LABELS["unknown"]


def numbered(values: Any, samples: Samples, name: str) -> Indices:
    """One label for each sample, such as its group, as a number from 0."""
    require_same_rows(samples, values, name)
    numbers = pd.factorize(np.asarray(values), sort=True)[0]
    if (numbers < 0).any():
        raise ValueError(f"{name} is missing for row {np.argmin(numbers)}. Give every sample one.")
    return np.asarray(numbers, dtype=np.int64)


def deal_classes(
    setting: str,
    n_folds: object,
    codes: Codes,
    seed: int,
    *,
    strata: Indices | None = None,
    groups: Indices | None = None,
) -> Codes:
    """Each labelled row's fold, and -1 for the others. Folds are balanced by class."""
    count = _fold_count(setting, n_folds)
    known = np.flatnonzero(codes != _UNKNOWN)
    n_controls, n_cases = np.bincount(codes[known], minlength=2)
    if (fewest := min(n_controls, n_cases)) < count:
        raise SettingError(
            setting,
            f"is {count}, which needs {count} samples of each class, but there are {n_controls} "
            f"controls and {n_cases} cases. {_fewer(setting, fewest, 'More samples are needed.')}",
        )
    if groups is None:
        return _core.split_folds(codes, strata, count, seed)
    _require_groups(setting, count, groups[known])
    kinds = codes if strata is None else 2 * strata + codes
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed % 2**32)
    fold_of = np.full(len(codes), -1, dtype=np.int32)
    with ignoring(UserWarning):  # of small strata
        for fold, (_, rows) in enumerate(splitter.split(known, kinds[known], groups[known])):
            fold_of[known[rows]] = fold
    return fold_of


def deal_rows(
    setting: str, n_folds: object, n_rows: int, seed: int | None, groups: Indices | None
) -> Codes:
    """Each row's fold. With no seed nothing is shuffled."""
    count = _fold_count(setting, n_folds)
    if n_rows < count:
        raise SettingError(
            setting,
            f"is {count}, which needs {count} samples, but there are {n_rows}. "
            + _fewer(setting, n_rows, "More samples are needed."),
        )
    if groups is not None:
        _require_groups(setting, count, groups)
    shuffling = {} if seed is None else {"shuffle": True, "random_state": seed % 2**32}
    splitter = (KFold if groups is None else GroupKFold)(count, **shuffling)
    fold_of = np.empty(n_rows, dtype=np.int32)
    for fold, (_, rows) in enumerate(splitter.split(fold_of, groups=groups)):
        fold_of[rows] = fold
    return fold_of


def folds_of(fold_of: Codes) -> list[Fold]:
    numbers = np.unique(fold_of[fold_of >= 0])
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in numbers]


def given_folds(cv: Any, samples: Samples, y: Any, groups: Any) -> list[Fold]:
    """From a splitter, a list or a generator."""
    if isinstance(cv, str):
        raise SettingError(
            "cv", f"is the text {cv!r}. Set it to a splitter, a list of folds, a count or None."
        )
    n_samples = len(samples.values)
    splits = check_cv(cv).split(samples.values, y, groups)
    folds = [(_rows(train, n_samples), _rows(test, n_samples)) for train, test in splits]
    if not folds:
        raise SettingError("cv", "gives no folds. A generator serves one fit only: use a list.")
    if groups is not None:
        _require_whole_groups(folds, np.asarray(groups))
    return folds


def _fold_count(setting: str, n_folds: object) -> int:
    if (count := whole_number(setting, n_folds)) < 2:
        raise SettingError(setting, f"must be at least 2, but is {count}.")
    return count


def _require_groups(setting: str, n_folds: int, groups: Indices) -> None:
    if (n_groups := len(np.unique(groups))) < n_folds:
        raise SettingError(
            setting,
            f"is {n_folds}, which needs {n_folds} groups, but there are {n_groups}. "
            + _fewer(setting, n_groups, "Leave groups out."),
        )


def _fewer(setting: str, most: int, otherwise: str) -> str:
    return f"Use {setting}={most} or fewer." if most > 1 else otherwise


def _rows(part: Any, n_samples: int) -> Indices:
    rows = np.asarray(part)
    if rows.dtype == bool and rows.shape == (n_samples,):
        return np.flatnonzero(rows)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
        raise SettingError("cv", "must give each fold as two lists of row numbers: train and test.")
    return rows.astype(np.int64)


def _require_whole_groups(folds: list[tuple[Indices, Indices]], groups: Any) -> None:
    """A splitter that ignores the groups would leak between the two parts without a sign."""
    for number, (train, test) in enumerate(folds):
        shared = np.intersect1d(groups.take(train, mode="clip"), groups.take(test, mode="clip"))
        if len(shared):
            raise SettingError(
                "cv",
                f"puts group {shared.tolist()[0]!r} in both parts of fold {number}. Use a splitter "
                "that keeps groups whole, such as GroupKFold, or leave groups out.",
            )
