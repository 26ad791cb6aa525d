"""How often a validation's folds chose each feature."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from beamcore.plots import style
from beamcore.validation.result import Validation


def stability_table(
    validation: Validation, wavelengths: Sequence[str] | None = None
) -> pd.DataFrame:
    """``validation.stability``, with a row for each of `wavelengths` if they are given."""
    if wavelengths is None:
        return validation.stability
    return validation.stability.reindex([str(name) for name in wavelengths], fill_value=0)


def plot_stability(
    validation: Validation,
    wavelengths: Sequence[str] | None = None,
    *,
    n_features: int = 25,
    ax: Axes | None = None,
) -> Axes:
    """The most often chosen features as bars, or all of `wavelengths` along their axis."""
    table, ax = stability_table(validation, wavelengths), style.prepared(ax)
    if wavelengths is not None:
        axis = style.positions_of(table.index.tolist())
        ax.fill_between(axis, table["frequency"], step="mid", color=style.ACCENT, alpha=0.7, lw=0)
        style.label_spectral_axis(ax, table.index.tolist())
        ax.set(ylabel="Folds that kept it", ylim=(0, 1))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        return ax
    table = table[:n_features]
    unsigned = (table["frequency"] - table["positive"] - table["negative"]).round(9)
    left = np.zeros(len(table))
    for shares, color, label in (
        (table["positive"], style.CASE, "added"),
        (table["negative"], style.CONTROL, "subtracted"),
        (unsigned, style.MUTED, "no sign"),
    ):
        if shares.any():
            ax.barh(range(len(table)), shares, left=left, color=color, label=label)
            left = left + shares.to_numpy()
    style.label_rows(ax, table.index.tolist())
    ax.set(xlabel="Folds that chose it", xlim=(0, 1))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    if len(table):
        style.legend_above(ax)
    return ax
