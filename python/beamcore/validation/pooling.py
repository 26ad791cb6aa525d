"""From the folds' results to one Validation."""

import itertools
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from beamcore.common.arrays import Floats
from beamcore.validation import statistics
from beamcore.validation.judges import ClassJudge
from beamcore.validation.result import Validation
from beamcore.validation.tasks import FoldResult, Plan, held_out_rows


def pooled(
    plan: Plan,
    results: list[FoldResult],
    permutation_scores: Floats,
    index: "pd.Index[Any]",
    targets: list[Any] | None,
) -> Validation:
    judge, rows = plan.judge, held_out_rows(plan.folds)
    observed = plan.y[rows]
    predicted = np.concatenate([result.verdict.predictions for result in results])
    baseline = np.concatenate([result.baseline for result in results])
    score = judge.score(predicted, observed)
    folds = pd.DataFrame(
        {
            "n_training": len(training),
            "n_held_out": len(held_out),
            "n_chosen": len(result.chosen),
            "score": judge.score(result.verdict.predictions, plan.y[held_out]),
            "baseline_score": judge.score(result.baseline, plan.y[held_out]),
            "selection_score": result.verdict.selection_score,
        }
        for (training, held_out), result in zip(plan.folds, results, strict=True)
    ).rename_axis("fold")

    means = pd.DataFrame(predicted, columns=targets).groupby(rows).mean()
    means = means.reindex(range(len(index))).set_axis(index)
    n_targets = means.shape[1]
    table = pd.DataFrame(
        {
            "sample": index[rows].to_flat_index().repeat(n_targets),
            "fold": folds.index.repeat(folds["n_held_out"] * n_targets),
            "observed": observed.ravel(),
            "predicted": predicted.ravel(),
            "baseline": baseline.ravel(),
        }
    )
    if n_targets > 1:
        table.insert(2, "target", np.tile(means.columns, len(rows)))
    if isinstance(judge, ClassJudge):
        table["call"] = list(itertools.chain(*(r.verdict.calls for r in results)))
    chosen = [result.chosen for result in results]
    size = len(chosen) // plan.n_repeats
    indices = [
        _stability_index(chosen[first : first + size], results[0].n_features)
        for first in range(0, len(chosen), size)
    ]
    # Given folds may leave a permutation with one class, and so with no score.
    permutation_scores = permutation_scores[~np.isnan(permutation_scores)]
    gains = (permutation_scores - score) * (1 if judge.higher_is_better else -1)
    n_as_good = np.count_nonzero(gains >= -1e-12 * abs(score))
    return Validation(
        metric=judge.metric,
        score=score,
        interval=judge.interval(
            predicted, observed, rows if plan.groups is None else plan.groups[rows]
        ),
        interval_method=statistics.INTERVAL_METHOD.format(scale=judge.scale),
        selection_score=float(folds["selection_score"].mean()),
        baseline=judge.baseline_name,
        baseline_score=judge.score(baseline, observed),
        case_class=judge.classes[1] if isinstance(judge, ClassJudge) else None,
        predictions=means.iloc[:, 0].rename("predicted") if predicted.ndim == 1 else means,
        table=table,
        folds=folds,
        stability=_stability(chosen),
        stability_index=float(np.mean(indices)),
        p_value=(1 + n_as_good) / (1 + len(gains)) if len(gains) else None,
        permutation_scores=permutation_scores,
    )


def _stability_index(chosen: list[dict[str, int]], n_features: int) -> float:
    counts = Counter(itertools.chain(*chosen))
    return statistics.stability_index(np.array(list(counts.values())), len(chosen), n_features)


def _stability(chosen: list[dict[str, int]]) -> pd.DataFrame:
    signs = pd.DataFrame(chosen, dtype=float)
    shares = {"frequency": signs.notna(), "positive": signs > 0, "negative": signs < 0}
    table = pd.DataFrame({name: is_so.mean() for name, is_so in shares.items()})
    return table.rename_axis("feature").sort_values(
        ["frequency", "feature"], ascending=[False, True]
    )
