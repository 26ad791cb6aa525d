"""Plots of wavelength selections."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from beamcore.common.estimator import column_names
from beamcore.common.samples import as_targets
from beamcore.plots import style
from beamcore.pls.bve import BVE
from beamcore.pls.selector import ColumnSelector
from beamcore.validation.result import Validation


def error_by_size_table(selector: BVE) -> pd.DataFrame:
    return selector.path_[["n_features", "n_components", "rmse", "standard_error"]]


def plot_error_by_size(selector: BVE, *, ax: Axes | None = None) -> Axes:
    """Each subset's CV error, a selection score, with its standard error and the full set's."""
    table, ax = error_by_size_table(selector), style.prepared(ax)
    sizes, rmse, error = (table[name] for name in ("n_features", "rmse", "standard_error"))
    ax.fill_between(
        sizes, rmse - error, rmse + error, color=style.CONTROL, alpha=0.2, lw=0, label="± 1 SE"
    )
    ax.plot(sizes, rmse, color=style.CONTROL)
    ax.axhline(selector.baseline_rmse_, color="black", ls="--", lw=1, label="full set")
    chosen = selector.support_.sum(), selector.selection_rmse_
    ax.plot(*chosen, "o", color=style.CASE, markersize=8, label="chosen")
    if sizes.max() > 10 * sizes.min():
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter(NullFormatter())
    # The last few subsets can be so poor that they would flatten the rest.
    ax.set_ylim(top=min(ax.get_ylim()[1], 2 * max(selector.baseline_rmse_, chosen[1])) or None)
    ax.set_ylim(bottom=0.9 * max((rmse - error).min(), 0))
    ax.set(xlabel="Columns kept", ylabel="CV RMSE (a selection score)")
    style.legend_above(ax)
    return ax


def bands_table(selector: ColumnSelector, X: Any) -> pd.DataFrame:
    """Each column's ``position`` on the axis, its ``mean`` in X, and whether it is ``kept``."""
    values, names = selector._as_trained(X).values, column_names(selector)
    columns = {
        "position": style.positions_of(names),
        "mean": values.mean(axis=0),
        "kept": selector.support_,
    }
    return pd.DataFrame(columns, pd.Index(names, name="feature"))


def plot_bands(selector: ColumnSelector, X: Any, *, ax: Axes | None = None) -> Axes:
    """The kept bands over the mean spectrum."""
    table, ax = bands_table(selector, X), style.prepared(ax)
    axis = table["position"].to_numpy()
    half_step = np.median(np.abs(np.diff(axis))) / 2 if len(axis) > 1 else 0.5
    for number, run in enumerate(
        selector.selected_ranges_[["first_index", "last_index"]].to_numpy()
    ):
        low, high = np.sort(axis[run]) + np.array([-half_step, half_step])
        ax.axvspan(low, high, color=style.ACCENT, alpha=0.3, lw=0, label=None if number else "kept")
    ax.plot(axis, table["mean"], color="black", lw=1.2, label="mean spectrum")
    style.label_spectral_axis(ax, table.index.tolist())
    ax.set_ylabel("Signal")
    style.legend_above(ax)
    return ax


def predicted_table(source: BVE | Validation, X: Any = None, y: Any = None) -> pd.DataFrame:
    """Of a selector on X and y, or of a validation's out-of-fold predictions."""
    if isinstance(source, Validation):
        return source.table.drop(columns=["fold", "baseline"])
    samples = source._as_trained(X)
    observed = as_targets(y, samples)[0].values
    n_samples, n_targets = observed.shape
    index = pd.RangeIndex(n_samples) if samples.index is None else samples.index
    table = pd.DataFrame({"sample": index.repeat(n_targets)})
    if n_targets > 1:
        table["target"] = np.tile(source.target_names_ or range(n_targets), n_samples)
    return table.assign(observed=observed.ravel(), predicted=source.predict(samples).ravel())


def plot_predicted(
    source: BVE | Validation,
    X: Any = None,
    y: Any = None,
    *,
    target: str | int | None = None,
    label: str | None = None,
    ax: Axes | None = None,
    **dots: Any,
) -> Axes:
    """Predicted against measured, for one `target` or for all. `dots` goes to ``Axes.scatter``."""
    table, ax = predicted_table(source, X, y), style.prepared(ax)
    if target is not None and "target" in table:
        table = table[table["target"].astype(str) == str(target)]
    if not ax.lines:
        middle = float(table["observed"].mean())
        ax.axline((middle, middle), slope=1, color=style.MUTED, lw=1)
    look: dict[str, Any] = {
        "s": 16,
        "alpha": 0.7,
        "linewidths": 0,
        "rasterized": len(table) > 2000,
    } | dots
    ax.scatter(table["observed"], table["predicted"], label=label and style.literal(label), **look)
    name = "" if target is None else f" {style.literal(target)}"
    ax.set(xlabel=f"Measured{name}", ylabel=f"Predicted{name}")
    if label:
        style.legend_above(ax)
    return ax
