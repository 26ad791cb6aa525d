"""Backward variable elimination by cross-validated RMSE."""

import math
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.validation import check_is_fitted

from beamcore import _core
from beamcore.common import settings
from beamcore.common.arrays import Floats, Indices
from beamcore.common.folds import Fold, deal_rows, folds_of, given_folds, numbered
from beamcore.common.runtime import ProgressCallback, listener, thread_count
from beamcore.common.samples import (
    Samples,
    as_samples,
    as_targets,
    column_indices,
    require_same_rows,
)
from beamcore.pls.columns import ColumnGroups, group_labels
from beamcore.pls.path import EliminationPath, check_choice
from beamcore.pls.selector import ColumnSelector

_PLS_SETTINGS: dict[str, settings.Converter] = {
    "n_components": settings.whole_number,
    "solver": settings.Choice(_core.SOLVERS, aliases={"svd": "nipals"}),
    "center_x": settings.switch,
    "scale_x": settings.switch,
    "center_y": settings.switch,
    "scale_y": settings.switch,
}
_SEARCH_SETTINGS: dict[str, settings.Converter] = {
    "choose_components": settings.switch,
    "n_steps": settings.optional_count,
    "min_features": settings.optional_count,
    "removals_per_step": settings.whole_number,
    "beam_width": settings.whole_number,
    "n_folds": settings.whole_number,
}


class BVE(MultiOutputMixin, RegressorMixin, ColumnSelector):
    """Select the columns that a PLS calibration needs, and predict with them.

    Each step removes the column without which the cross-validated RMSE is lowest. With the first
    four arguments alone, the selection is n4m's. The RMSEs guided the search, so they are
    selection scores: they understate the error on new samples.

    Parameters
    ----------
    n_components : int, default=2
        PLS components; the most to try if ``choose_components``.
    n_steps : int or None, default=10
        The most steps to take. None runs down to ``min_features``.
    min_features : int or None, default=None
        No subset is smaller. None means ``n_components``, or 1 if ``choose_components``.
    n_folds : int, default=3
        Contiguous blocks of ``n_samples // n_folds`` rows, the last with the remainder. If ``fit``
        is given ``groups``, folds of whole groups.
    cv : splitter, list of (train, test), int or None, default=None
        Any scikit-learn folds, in place of ``n_folds``. They may repeat or overlap.
    seed : int or None, default=None
        Shuffles the rows, or the groups, before they are cut into folds.
    solver : {"simpls", "nipals"}, default="simpls"
        The same model with one target, and different ones with several.
    center_x, scale_x, center_y, scale_y : bool, default=True, False, True, False
        Done within each fold. RMSEs are always in the units of y.
    choose_components : bool, default=False
        Score each subset at its own best number of components.
    beam_width : int, default=1
        Distinct subsets kept at each step. 1 is the greedy search.
    removals_per_step : int, default=1
        Columns, or groups, that leave at each step.
    column_groups : dict or array of shape (n_features,), default=None
        Columns that leave together: ``{group: columns}``, or a label for each column.
    interval_size : int, default=None
        Groups of this many neighbouring columns.
    interval_width : float, default=None
        Groups of this width, in the units of the wavelengths that name the columns.
    keep : list of column names or positions, default=None
        Columns that must stay, with the rest of their groups.
    choose : {"best_step", "best", "one_se"} or int, default="best_step"
        The subset to use: the lowest RMSE after any step; the same, but the full set may win; the
        smallest within one standard error of that; or the one of this size.
    on_progress : callable, default=None
        Called with a :class:`Progress` after each step, and every 50 ms within one. An exception
        from it stops the search as Ctrl-C does, with the finished steps left usable.
    n_threads : int or None, default=None
        None means the cores that the process may use. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool, shape (n_features,)
    selected_indices_, selected_ranges_
        The selection, as positions and as a table of runs.
    n_components_ : int
    target_names_ : list of str or None
    coef_ : ndarray of shape (n_features,) or (n_targets, n_features)
        On the scale of the raw spectra, and 0 outside the selection.
    intercept_ : float or ndarray of shape (n_targets,)
    path_ : DataFrame
        Each subset's size, components, RMSE, SE and fold RMSEs. Step -1 has all columns.
    removed_indices_, rmse_by_step_, best_step_, baseline_rmse_, selection_rmse_, scores_
        Views of the path.

    Examples
    --------
    >>> from beamcore import BVE, datasets
    >>> spectra = datasets.simulate_spectra(n_samples=60, n_features=100)
    >>> selector = BVE(n_components=5, n_steps=None).fit(spectra.X, spectra.y)
    >>> bool(selector.rmse_by_step_[selector.best_step_] < selector.baseline_rmse_)
    True
    """

    _path: EliminationPath
    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        *,
        n_components: int = 2,
        n_steps: int | None = 10,
        min_features: int | None = None,
        n_folds: int = 3,
        cv: Any = None,
        seed: int | None = None,
        solver: str = "simpls",
        center_x: bool = True,
        scale_x: bool = False,
        center_y: bool = True,
        scale_y: bool = False,
        choose_components: bool = False,
        beam_width: int = 1,
        removals_per_step: int = 1,
        column_groups: ColumnGroups | None = None,
        interval_size: int | None = None,
        interval_width: float | None = None,
        keep: Iterable[str | int] | None = None,
        choose: str | int = "best_step",
        on_progress: ProgressCallback | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.n_steps = n_steps
        self.min_features = min_features
        self.n_folds = n_folds
        self.cv = cv
        self.seed = seed
        self.solver = solver
        self.center_x = center_x
        self.scale_x = scale_x
        self.center_y = center_y
        self.scale_y = scale_y
        self.choose_components = choose_components
        self.beam_width = beam_width
        self.removals_per_step = removals_per_step
        self.column_groups = column_groups
        self.interval_size = interval_size
        self.interval_width = interval_width
        self.keep = keep
        self.choose = choose
        self.on_progress = on_progress
        self.n_threads = n_threads

    @classmethod
    def recommended(cls, n_samples: int, n_features: int) -> Self:
        """The settings that predict best, for spectra of this shape. ``beamcore bve`` uses them.

        The whole path is run over 20 intervals, on five shuffled folds, with up to 15 components.
        The full set may win. Few samples get fewer folds and components.
        """
        return cls(
            n_components=max(1, min(15, n_samples // 3, n_features)),
            choose_components=True,
            n_steps=None,
            n_folds=max(2, min(5, n_samples // 2)),
            seed=0,
            interval_size=math.ceil(n_features / 20),
            choose="best",
        )

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search, and fit PLS on the chosen subset. Rows with the same `groups` share a fold."""
        self._forget_fit()
        options = self._options()
        choose = check_choice(self.choose)
        samples = as_samples(X)
        self._require_target(y)
        targets, y_dimensions = as_targets(y, samples)
        found, interruption = _core.bve(
            samples.values,
            targets.values,
            options,
            self._folds(samples, targets.values, groups),
            group_labels(samples, self.column_groups, self.interval_size, self.interval_width),
            column_indices("keep", self.keep, samples),
            thread_count(self.n_threads),
            listener(self.on_progress),
        )
        self._path = EliminationPath(**found)
        self._remember_columns(samples.n_features, samples.columns)
        if isinstance(choose, int) and choose not in self._path.n_features:
            # The search is not thrown away for the want of one size: `reselect` can go on.
            self._use_subset("best_step", samples, targets, y_dimensions)
        if interruption is None or not hasattr(self, "support_"):
            self._use_subset(choose, samples, targets, y_dimensions)
        if interruption is not None:
            raise interruption
        return self

    def subset(self, choose: str | int) -> Indices:
        """The positions of the columns that `choose` would select, from the kept path."""
        check_is_fitted(self)
        return np.flatnonzero(self._path.support(self._path.entry_for(check_choice(choose))))

    def reselect(self, X: Any, y: Any, *, choose: str | int) -> Self:
        """Move to another subset of the kept path, and fit PLS on it. There is no new search."""
        samples = self._as_trained(X)
        self._use_subset(check_choice(choose), samples, *as_targets(y, samples))
        self.choose = choose
        return self

    def predict(self, X: Any) -> Floats:
        """``X @ coef_.T + intercept_``, for X with all the training columns."""
        values = self._as_trained(X).values
        assert_all_finite(values, input_name="X")
        selected = values[:, self.support_].astype(np.float64, order="C")
        # No BLAS here, so that the bits depend on neither its threads nor the batch.
        predictions: Floats = np.einsum(
            "ij,...j->i...", selected, self.coef_[..., self.support_].copy("C")
        )
        predictions += self.intercept_
        return predictions

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The coefficient of determination, R², of the predictions."""
        require_same_rows(as_samples(X), y if hasattr(y, "__len__") else np.asarray(y))
        return float(super().score(X, y, sample_weight))

    @property
    def path_(self) -> pd.DataFrame:
        return self._fitted_path().table()

    @property
    def removed_indices_(self) -> Indices:
        """The columns in the order in which they left, for all steps."""
        path = self._fitted_path()
        places = path.removal_places()
        return np.argsort(places, kind="stable")[: path.n_features[0] - path.n_features[-1]]

    @property
    def scores_(self) -> Floats:
        """The step at which each column left. Those that never did get the number of steps."""
        return self._fitted_path().removal_places()

    @property
    def rmse_by_step_(self) -> Floats:
        return self._fitted_path().rmse[1:]

    @property
    def baseline_rmse_(self) -> float:
        """The selection score of all columns."""
        return float(self._fitted_path().rmse[0])

    @property
    def selection_rmse_(self) -> float:
        """The selection score of the chosen subset."""
        path = self._fitted_path()
        return float(path.rmse[path.entry_for(int(self.support_.sum()))])

    @property
    def best_step_(self) -> int | None:
        """The first step with the lowest RMSE, or None if there was no column to spare."""
        step = self._fitted_path().best_step
        return step if step >= 0 else None

    def _fitted_path(self) -> EliminationPath:
        check_is_fitted(self)
        return self._path

    def _folds(self, samples: Samples, y: Floats, groups: Any) -> list[Fold] | None:
        """None leaves the folds to the core, which cuts contiguous blocks."""
        numbers = None if groups is None else numbered(groups, samples, "groups")
        if self.cv is not None and not isinstance(self.cv, int | np.integer):
            return given_folds(self.cv, samples, y[:, 0] if y.shape[1] == 1 else y, groups)
        if self.cv is None and groups is None and self.seed is None:
            return None
        setting, count = ("n_folds", self.n_folds) if self.cv is None else ("cv", self.cv)
        if self.seed is None:
            return folds_of(deal_rows(setting, count, len(y), None, numbers))
        seed, order = settings.whole_number("seed", self.seed), samples.order_of_names()
        in_order = deal_rows(
            setting, count, len(y), seed, None if numbers is None else numbers[order]
        )
        return folds_of(in_order[np.argsort(order)])

    def _options(self) -> _core.BveOptions:
        options = _core.BveOptions()
        settings.fill(options.pls, _PLS_SETTINGS, vars(self))
        settings.fill(options, _SEARCH_SETTINGS, vars(self))
        return options

    def _use_subset(
        self, choose: str | int, samples: Samples, targets: Samples, y_dimensions: int
    ) -> None:
        entry = self._path.entry_for(choose)
        support = self._path.support(entry)
        pls = self._options().pls
        pls.n_components = int(self._path.n_components[entry])
        coefficients, intercepts = _core.pls_fit(
            samples.values, targets.values, np.flatnonzero(support), pls
        )
        self.support_ = support
        self.target_names_ = targets.columns
        self.n_components_ = pls.n_components
        self.coef_ = coefficients[0] if y_dimensions == 1 else coefficients
        self.intercept_: Any = float(intercepts[0]) if y_dimensions == 1 else intercepts
