"""The annotation files that a param.yaml names."""

import math
import warnings
from typing import Any

import pandas as pd

from beamcore.beam.config import Config
from beamcore.common.settings import listing, suggestion
from beamcore.files.tables import column_key, read_annotations

_NOT_TAGS = ["feature_penalty", "prior_weight", "line"]


def read_feature_notes(
    config: Config, features: "pd.Index[Any]"
) -> tuple[dict[str, float] | None, dict[str, str]]:
    """Each annotated feature's penalty, and its other cells as one text."""
    path = config.settings.data.feature_annotations
    if not path:
        return None, {}
    table = read_annotations(path, ("feature", "feature_name"))
    if len(unknown := table.index.difference(features)):
        warnings.warn(
            f"{path} names {len(unknown)} feature(s) that X lacks: {listing(unknown)}.",
            stacklevel=3,
        )
        table = table.drop(unknown)
    tags = {
        name: ", ".join(filter(None, cells))
        for name, *cells in table.drop(columns=_NOT_TAGS, errors="ignore").itertuples()
    }
    if "feature_penalty" not in table:
        if config.settings.general.user_penalties_weight:
            raise ValueError(
                f"{path} has no column feature_penalty, which user_penalties_weight needs."
            )
        return None, tags
    penalties = {}
    for name, cell, line in table[["feature_penalty", "line"]].itertuples():
        penalties[name] = float(pd.to_numeric(cell.replace(",", ".") or "0", errors="coerce"))
        if not math.isfinite(penalties[name]):
            raise ValueError(
                f"{path}:{line}: the penalty of {name!r} is {cell!r}. Use a number, or none."
            )
    return penalties, tags


def read_strata(config: Config, samples: "pd.Index[Any]") -> "pd.Series[str] | None":
    path, column = (
        config.settings.data.sample_annotations,
        column_key(config.settings.cv.stratify_by),
    )
    if not column:
        return None
    key = ("cv", "stratify_by")
    if not path:
        raise config.document.error(key, "needs a file to be named in data.sample_annotations.")
    table = read_annotations(path, ("sample", "sample_name")).drop(columns="line")
    if column not in table:
        hint = suggestion(column, table.columns) or f" It has {listing(table.columns)}."
        raise config.document.error(key, f"is {column!r}, which is not a column of {path}.{hint}")
    strata = table[column].reindex(samples, fill_value="")
    if len(missing := samples[strata == ""]):
        raise config.document.error(
            key, f"needs {column!r} for every sample, but {path} lacks {listing(missing)}."
        )
    return strata
