"""Plots. Each takes and returns a matplotlib Axes, and has its numbers in a ``*_table``."""

from beamcore.plots.classifiers import (
    barcode_table,
    fit_by_size_table,
    plot_barcode,
    plot_fit_by_size,
    plot_roc,
    plot_scorecard,
    plot_scores,
    plot_shared_features,
    roc_table,
    scorecard_table,
    scores_table,
    shared_features_table,
)
from beamcore.plots.spectra import (
    bands_table,
    error_by_size_table,
    plot_bands,
    plot_error_by_size,
    plot_predicted,
    predicted_table,
)
from beamcore.plots.stability import plot_stability, stability_table

__all__ = [
    "bands_table",
    "barcode_table",
    "error_by_size_table",
    "fit_by_size_table",
    "plot_bands",
    "plot_barcode",
    "plot_error_by_size",
    "plot_fit_by_size",
    "plot_predicted",
    "plot_roc",
    "plot_scorecard",
    "plot_scores",
    "plot_shared_features",
    "plot_stability",
    "predicted_table",
    "roc_table",
    "scorecard_table",
    "scores_table",
    "shared_features_table",
    "stability_table",
]
