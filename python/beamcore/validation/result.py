"""What a validation found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from beamcore.common.arrays import Floats
from beamcore.validation.statistics import LEVEL


@dataclass(frozen=True, repr=False)
class Validation:
    """``str()`` gives a summary.

    Attributes
    ----------
    metric : {"AUC", "RMSE"}
    score : float
        Of all out-of-fold predictions, pooled.
    interval : (float, float)
        95%, by ``interval_method``.
    selection_score : float
        The mean over the folds of the score that guided the search. It is too good.
    baseline_score : float
        Of ``baseline``, in the same folds.
    predictions : Series, or DataFrame for several targets
        Each sample's mean out-of-fold prediction. A classifier's is its score's place, from 0 to 1,
        among the fold's training scores, and is high for ``case_class``.
    table : DataFrame
        A row for each prediction: ``sample``, ``fold``, ``observed``, ``predicted``, ``baseline``,
        and a classifier's ``call`` or, for several targets, the ``target``.
    folds : DataFrame
        Each fold's sizes and scores.
    stability : DataFrame
        For each feature that was ever chosen, the share of folds that chose it (``frequency``),
        and that gave it a ``positive`` and a ``negative`` sign.
    stability_index : float
        1 if all folds choose the same features, and about 0 if they choose at random.
    p_value : float or None
    permutation_scores : ndarray
    """

    metric: str
    score: float
    interval: tuple[float, float]
    interval_method: str
    selection_score: float
    baseline: str
    baseline_score: float
    case_class: Any
    predictions: "pd.Series[float] | pd.DataFrame"
    table: pd.DataFrame
    folds: pd.DataFrame
    stability: pd.DataFrame
    stability_index: float
    p_value: float | None
    permutation_scores: Floats

    def formatted(self, score: float) -> str:
        return format_score(self.metric, score)

    def __repr__(self) -> str:
        lower, upper = map(self.formatted, self.interval)
        lines = [
            f"Out-of-fold {self.metric}: {self.formatted(self.score)} ({LEVEL:.0%} interval "
            f"{lower} to {upper}; {len(self.folds)} folds)",
            f"Baseline, {self.baseline}: {self.formatted(self.baseline_score)}",
            f"Selection score, which is too good: {self.formatted(self.selection_score)}",
        ]
        if len(self.stability):
            lines.append(f"Stability of the chosen features: {self.stability_index:.2f}")
        if self.p_value is not None:
            lines.append(
                f"p = {self.p_value:.3g}, from {len(self.permutation_scores)} permutations"
            )
        return "\n".join(lines)


def format_score(metric: str, score: float) -> str:
    if metric == "AUC":
        return f"{score:.3f}"
    return f"{score:,.0f}" if 100 <= score < 1e9 else f"{score:#.3g}"
