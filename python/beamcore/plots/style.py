"""Colours, labels and axes that the plots share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from beamcore.common.arrays import Floats
from beamcore.common.wavelengths import axis_unit, spectral_axis
from beamcore.files.taxonomy import short_names

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
CASE, CONTROL, ACCENT, MUTED = "#D55E00", "#0072B2", "#009E73", "#8a8f98"
_LONGEST_LABEL = 44


def prepared(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # which picks a window system, so only when it is needed

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(text: object) -> str:
    """Users' text, which matplotlib would take for a formula between dollar signs."""
    return str(text).replace("$", r"\$")


def label_rows(ax: Axes, features: Sequence[str], signs: Sequence[str] | None = None) -> None:
    """One feature on each row, the first at the top."""
    half = _LONGEST_LABEL // 2
    names = [
        name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"
        for name in short_names(features)
    ]
    texts = names if signs is None else map(" ".join, zip(names, signs, strict=True))
    ax.set_yticks(range(len(names)), [literal(text) for text in texts], fontsize="small")
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def legend_above(ax: Axes) -> None:
    ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=4,
        frameon=False,
        fontsize="small",
        borderaxespad=0.2,
        columnspacing=1.2,
        handletextpad=0.5,
    )


def positions_of(names: Sequence[str]) -> Floats:
    axis = spectral_axis(names)
    return np.arange(len(names), dtype=float) if axis is None else axis


def label_spectral_axis(ax: Axes, names: Sequence[str]) -> None:
    """Wavenumbers run from high to low."""
    axis = positions_of(names)
    unit = None if spectral_axis(names) is None else axis_unit(names, axis)
    labels = {"nm": "Wavelength (nm)", "cm-1": "Wavenumber (cm⁻¹)", None: "Column"}
    ax.set_xlabel(labels[unit])
    margin = np.ptp(axis) / len(axis) / 2 or 0.5
    ends = [axis.min() - margin, axis.max() + margin]
    ax.set_xlim(*(ends[::-1] if unit == "cm-1" else ends))
