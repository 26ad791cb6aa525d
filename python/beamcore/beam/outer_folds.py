"""Searching each training part of a cross-validation, and pooling the best models."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from beamcore import _core
from beamcore.beam.model_set import ModelSet, Records
from beamcore.beam.problem import Problem, Search


@dataclass(frozen=True)
class FoldResult:
    search: Search
    family: ModelSet
    judged_on: Problem  # the samples that ranked the family
    figures: dict[str, float]


def search_folds(problem: Problem) -> tuple[list[FoldResult], BaseException | None]:
    """The folds that were searched, and the exception that stopped the rest, if any."""
    fold_of = problem.deal("outer_folds")
    results: list[FoldResult] = []
    for fold in range(fold_of.max() + 1):
        try:
            results.append(
                _search_fold(problem.rows(fold_of != fold), problem.rows(fold_of == fold))
            )
        except ValueError as error:
            raise ValueError(f"In outer fold {fold}: {error}") from None
        except KeyboardInterrupt as stopped:
            if not results:
                raise
            return results, stopped
        if interruption := results[-1].search.interruption:
            return results, interruption
    return results, None


def pooled(problem: Problem, folds: list[FoldResult]) -> Search:
    """The folds' families, each model once, judged on all the samples."""
    models = folds[0].family.joined([fold.family for fold in folds[1:]]).distinct()
    terms = models.terms.copy()
    terms["scale"] = 0  # zscore takes its moments from all the samples again
    models = problem.assess(replace(models, terms=terms)).best_first()

    tested = problem.tested()
    used = np.concatenate(
        [fold.search.tested["column"][fold.search.tested["selected"] != 0] for fold in folds]
    )
    tested["selected"] = np.isin(tested["column"], used)
    return Search(
        models, _summed_levels(folds), tested, any(fold.search.too_few_passed for fold in folds)
    )


def fold_table(folds: list[FoldResult]) -> pd.DataFrame:
    return pd.DataFrame([fold.figures for fold in folds]).rename_axis("fold")


def _search_fold(training: Problem, validation: Problem) -> FoldResult:
    settings = training.parameters
    search = training.search()
    models, judged_on = search.models, training
    if settings["fit_on_valid"]:
        # A validation part is too small to be split again for the overfit penalty.
        judged_on = validation.with_settings(overfit_penalty=0)
        models = judged_on.assess(models).best_first()
    family = models.family(
        judged_on.n_labelled, settings["cv_best_models_ci_alpha"], settings["cv_fbm_ci_method"]
    )
    figures: dict[str, float] = {"n_models": len(family)}
    for name, part in (("training", training), ("validation", validation)):
        metrics = family.mean_metrics(part.samples, part.codes)
        figures |= {
            f"{name}_{metric}": metrics[metric] for metric in ("auc", "sensitivity", "specificity")
        }
    return FoldResult(search, family, judged_on, figures)


def _summed_levels(folds: list[FoldResult]) -> Records:
    levels = pd.concat([pd.DataFrame(fold.search.levels) for fold in folds])
    totals = levels.groupby("k").agg({"device": "max", "n_scored": "sum", "best_fit": "max"})
    return np.array(list(totals.itertuples()), dtype=_core.LEVEL_DTYPE)
