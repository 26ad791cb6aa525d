"""Backward elimination by variable importance in projection (VIP)."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from beamcore import _core
from beamcore.common import settings
from beamcore.common.arrays import Indices
from beamcore.common.runtime import ProgressCallback, finished, listener, thread_count
from beamcore.common.samples import Samples, as_samples, as_targets
from beamcore.pls.selector import ColumnSelector

_SETTINGS: dict[str, settings.Converter] = {
    "n_components": settings.whole_number,
    "ratio": settings.real_number,
    "vip_threshold": settings.real_number,
    "seed": settings.whole_number,
}
_TASK = settings.Choice({"auto": 0, "regression": 1, "classification": 2})


class VIPElimination(ColumnSelector):
    """Select columns in a few quick rounds, each dropping those of low VIP.

    The samples are split once. A round fits PLS on the calibration part, with the components
    chosen by leave-one-out, and notes its error on the rest. The answer is the set with the lowest
    error. One split decides it, so try several seeds before you trust a selection.

    Parameters
    ----------
    n_components : int, default=10
        The most PLS components, clipped to the data. It is also how many columns go in a round
        where the threshold would drop few, and about how many are left at the end.
    ratio : float, default=0.75
        The share of the samples, or of each class, that calibrates.
    vip_threshold : float, default=1.0
    seed : int, default=11
        Gives the split that R draws after ``set.seed(seed)``.
    task : {"auto", "regression", "classification"}, default="auto"
        "auto" takes text, booleans and categoricals as classes, which LDA on the scores predicts.
    on_progress, n_threads
        As for :class:`BVE`. A stage is a round.

    Attributes
    ----------
    support_, selected_indices_, selected_ranges_
        The selection.
    rounds_ : DataFrame
        Each scored set's ``n_features``, ``n_components``, ``error`` (RMSE, or percent wrong; a
        selection score), ``columns`` and their ``vip``.
    best_round_ : int
    calibration_rows_ : ndarray
    """

    def __init__(
        self,
        *,
        n_components: int = 10,
        ratio: float = 0.75,
        vip_threshold: float = 1.0,
        seed: int = 11,
        task: str = "auto",
        on_progress: ProgressCallback | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.ratio = ratio
        self.vip_threshold = vip_threshold
        self.seed = seed
        self.task = task
        self.on_progress = on_progress
        self.n_threads = n_threads

    def fit(self, X: Any, y: Any) -> Self:
        """Run the rounds on X, samples by features, for one target or for classes."""
        self._forget_fit()
        self._require_target(y)
        classify = self.classifies(y)
        samples = as_samples(X)
        found, interruption = _run(self, samples, y, classify=classify, as_plsvarsel=False)
        self._remember_columns(samples.n_features, samples.columns)
        self._rounds: dict[str, list[Any]] = found["rounds"]
        self.best_round_ = found["best_round"]
        self.calibration_rows_ = found["calibration_rows"]
        self.support_ = np.isin(np.arange(samples.n_features), found["selected"])
        if interruption is not None:
            raise interruption
        return self

    def classifies(self, y: Any) -> bool:
        """Whether a fit would take y as classes."""
        task = _TASK.canonical("task", self.task)
        return _holds_classes(y) if task == "auto" else task == "classification"

    @property
    def rounds_(self) -> pd.DataFrame:
        check_is_fitted(self)
        sizes = {"n_features": [len(columns) for columns in self._rounds["columns"]]}
        return pd.DataFrame(sizes | self._rounds).rename_axis("round")


def bve_pls(
    X: Any,
    y: Any,
    n_components: int = 10,
    ratio: float = 0.75,
    vip_threshold: float = 1.0,
    seed: int = 11,
    *,
    n_threads: int | None = None,
) -> Indices:
    """The columns, from 0, that R's ``plsVarSel::bve_pls`` gives after ``set.seed(seed)``.

    A categorical y means classes, as a factor does in R. R returns the set that follows the best
    one, which was never scored and may be empty: prefer :class:`VIPElimination` for new work.
    """
    classify = _is_categorical(y)
    if not classify and _holds_text(y):
        raise ValueError(
            "y holds text. For classes, pass pandas.Categorical(y), as R needs a factor."
        )
    rules = VIPElimination(
        n_components=n_components,
        ratio=ratio,
        vip_threshold=vip_threshold,
        seed=seed,
        n_threads=n_threads,
    )
    found = finished(_run(rules, as_samples(X), y, classify=classify, as_plsvarsel=True))
    selected: Indices = found["selected"]
    if len(selected) == 0:
        warnings.warn("As in R, no column is left. VIPElimination always keeps some.", stacklevel=2)
    return selected


def _is_categorical(y: Any) -> bool:
    return isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)


def _holds_text(y: Any) -> bool:
    values = np.asarray(y)
    return values.dtype.kind in "OSU" and any(
        isinstance(value, str | bytes) for value in values.flat
    )


def _holds_classes(y: Any) -> bool:
    return _is_categorical(y) or _holds_text(y) or np.asarray(y).dtype == bool


def _class_numbers(y: Any) -> "pd.Series[float] | pd.DataFrame":
    """In the order of the categories, or sorted. A missing class stays missing."""

    def numbered(column: "pd.Series[Any]") -> "pd.Series[float]":
        return column.astype("category").cat.codes.astype(float).where(column.notna())

    return pd.DataFrame(y).apply(numbered)


def _run(
    rules: VIPElimination, samples: Samples, y: Any, *, classify: bool, as_plsvarsel: bool
) -> tuple[dict[str, Any], BaseException | None]:
    options = _core.VipOptions()
    settings.fill(options, _SETTINGS, vars(rules))
    options.classify, options.as_plsvarsel = classify, as_plsvarsel
    targets, _ = as_targets(_class_numbers(y) if classify else y, samples)
    return _core.vip(
        samples.values,
        targets.values,
        options,
        thread_count(rules.n_threads),
        listener(rules.on_progress),
    )
