"""The annotation files that a param.yaml names."""

import warnings
from typing import Any

import pandas as pd

from beamcore.beam.config import Config
from beamcore.common.settings import listing, suggestion
from beamcore.files.layout import metadata_of
from beamcore.files.reading import load_sheets
from beamcore.files.table import Hints, Metadata


def read_feature_notes(
    config: Config, features: "pd.Index[Any]"
) -> tuple[dict[str, float] | None, dict[str, str]]:
    """Each annotated feature's penalty, and its other cells as one text."""
    path = config.settings.data.feature_annotations
    if not path:
        return None, {}
    table = _read(path, "feature")
    if len(unknown := table.rows.index.difference(features)):
        warnings.warn(
            f"{path} names {len(unknown)} feature(s) that X lacks: {listing(unknown)}.",
            stacklevel=3,
        )
        table = table.of_samples(table.rows.index.drop(unknown))
    penalty = table.find("feature_penalty")
    shown = [name for name in table.described if name not in (penalty, table.find("prior_weight"))]
    tags = {
        name: ", ".join(filter(None, cells))
        for name, *cells in zip(table.rows.index, *map(table.text, shown), strict=True)
    }
    if penalty is not None:
        return dict(table.numbers(penalty).fillna(0)), tags
    if config.settings.general.user_penalties_weight:
        raise ValueError(
            f"{path} has no column feature_penalty, which user_penalties_weight needs."
        )
    return None, tags


def read_strata(config: Config, samples: "pd.Index[Any]") -> "pd.Series[str] | None":
    path, asked = config.settings.data.sample_annotations, config.settings.cv.stratify_by
    if not asked:
        return None
    key = ("cv", "stratify_by")
    if not path:
        raise config.document.error(key, "needs a file to be named in data.sample_annotations.")
    table = _read(path, "sample")
    column = table.find(asked)
    if column is None:
        hint = suggestion(asked, table.described) or f" It has {listing(table.described)}."
        raise config.document.error(key, f"is {asked!r}, which is not a column of {path}.{hint}")
    strata = table.text(column).reindex(samples, fill_value="")
    if len(missing := samples[strata == ""]):
        raise config.document.error(
            key, f"needs {column!r} for every sample, but {path} lacks {listing(missing)}."
        )
    return strata


def _read(path: str, subject: str) -> Metadata:
    table = metadata_of(load_sheets(path)[0], Hints(), ids=[subject, f"{subject}_name"])
    if not table.has_ids:
        raise ValueError(f"{path}: expected a column named {subject} or {subject}_name.")
    return table
