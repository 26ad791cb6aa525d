"""From scikit-learn's ways of naming folds to lists of rows."""

from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, check_cv

from beamcore.common.samples import Floats, Indices, Samples, require_same_rows
from beamcore.common.settings import SettingError


def resolve_folds(
    cv: Any, n_folds: int, samples: Samples, y: Floats, groups: Any
) -> list[tuple[Indices, Indices]] | None:
    """None leaves the folds to the core, which cuts contiguous blocks."""
    if cv is None and groups is None:
        return None
    if isinstance(cv, str):
        raise SettingError(
            "cv", f"is the text {cv!r}. Set it to a splitter, a list of folds, a count or None."
        )
    if groups is not None:
        require_same_rows(samples, groups, "groups")
        groups = np.asarray(groups)
        if cv is None or isinstance(cv, int | np.integer):
            cv = _group_folds(n_folds if cv is None else int(cv), groups)
    n_samples = len(y)
    splits = check_cv(cv).split(samples.values, y[:, 0] if y.shape[1] == 1 else y, groups)
    folds = [(_rows(train, n_samples), _rows(test, n_samples)) for train, test in splits]
    if not folds:
        raise SettingError("cv", "gives no folds. A generator serves one fit only: use a list.")
    if groups is not None:
        _require_whole_groups(folds, groups)
    return folds


def _group_folds(n_folds: int, groups: Any) -> GroupKFold:
    n_groups = len(np.unique(groups))
    if n_groups < n_folds:
        remedy = f"Use n_folds={n_groups} or fewer." if n_groups > 1 else "Leave groups out."
        raise ValueError(
            f"{n_folds} folds need {n_folds} groups, but there are {n_groups}. {remedy}"
        )
    return GroupKFold(n_folds)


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
