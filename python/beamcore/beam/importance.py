"""Permutation importance: how much a model's AUC falls when one feature is shuffled."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from beamcore.beam.config_schema import Importance
from beamcore.beam.model_set import ModelSet
from beamcore.beam.problem import Problem
from beamcore.common.arrays import Floats

_MAD_TO_DEVIATION = 1.4826  # as Gpredomics rounds it


def importance_table(
    families: Sequence[tuple[ModelSet, Problem]], settings: Importance
) -> pd.DataFrame:
    """Over one family, or over the folds whose family holds the feature."""
    tables = [_of_family(family, problem, settings) for family, problem in families]
    table = tables[0]
    if len(tables) > 1:
        by_feature = pd.concat(tables).groupby(level=0, sort=False)
        rows = {
            feature: (
                *_aggregate(group["importance"].to_numpy(), settings),
                group["share"].sum() / len(tables),
            )
            for feature, group in by_feature
        }
        table = pd.DataFrame.from_dict(rows, orient="index", columns=table.columns)
    return table.rename_axis("feature").sort_values(
        ["importance", "share", "feature"], ascending=[False, False, True]
    )


def _of_family(family: ModelSet, problem: Problem, settings: Importance) -> pd.DataFrame:
    losses = problem.importance(family, settings.n_permutations_mda)
    rows = {}
    for column in np.unique(family.terms["column"]):
        holds = family.terms["column"] == column
        by_model = np.zeros(len(family))  # a model without the feature loses nothing
        by_model[family.term_owners[holds]] = losses[holds]
        share = holds.sum() / len(family)
        factor = share if settings.scaled_importance else 1
        center, spread = _aggregate(by_model, settings)
        rows[family.conventions.columns.names[column]] = (center * factor, spread * factor, share)
    return pd.DataFrame.from_dict(
        rows, orient="index", columns=["importance", "dispersion", "share"]
    )


def _aggregate(values: Floats, settings: Importance) -> tuple[float, float]:
    if settings.importance_aggregation == "mean":
        return float(values.mean()), float(values.std())
    median = float(np.median(values))
    return median, _MAD_TO_DEVIATION * float(np.median(np.abs(values - median)))
