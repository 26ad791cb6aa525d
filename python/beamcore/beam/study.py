"""The training and test samples that a param.yaml names."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from beamcore.beam.annotations import read_feature_notes, read_strata
from beamcore.beam.config import FILE_KEYS, Config
from beamcore.beam.labels import CASE, CONTROL, UNKNOWN
from beamcore.common.settings import listing
from beamcore.files.tables import read_labels, read_table

# Test totals this many times the training ones are probably in other units.
_OTHER_UNITS = 5


@dataclass(frozen=True)
class Labelled:
    X: pd.DataFrame
    y: "pd.Series[Any]"

    def rows(self, chosen: Any) -> "Labelled":
        return Labelled(self.X[chosen], self.y[chosen])

    @property
    def typical_total(self) -> float:
        return float(self.X.sum(axis=1).median())


@dataclass(frozen=True)
class Study:
    """Labels are 0, 1 and 2."""

    training: Labelled
    test: Labelled | None
    strata: "pd.Series[str] | None"  # of the training samples
    feature_penalties: dict[str, float] | None
    feature_tags: dict[str, str]


def load_study(config: Config) -> Study:
    data = config.settings.data
    wanted = ["X", "y", "Xtest", "ytest"] if data.Xtest or data.ytest else ["X", "y"]
    for key in FILE_KEYS:
        path = getattr(data, key)
        if not path and key in wanted:
            raise config.document.error(
                ("data", key), f"is not set. Give all of {listing(wanted)}."
            )
        if path and not Path(path).is_file():
            raise config.document.error(
                ("data", key), f"is {path!r}, but there is no such file in {Path.cwd()}."
            )
    training, test = _read(config, data.X, data.y), None
    strata = read_strata(config, training.y.index)
    if data.Xtest:
        test = _read(config, data.Xtest, data.ytest)
        _compare(training, test)
    elif (
        held_out := _holdout(training.y, strata, data.holdout_ratio, config.settings.general.seed)
    ).any():
        training, test = training.rows(~held_out), training.rows(held_out)
        strata = None if strata is None else strata[~held_out]
    return Study(training, test, strata, *read_feature_notes(config, training.X.columns))


def class_names(config: Config) -> dict[int, str] | None:
    given = [str(name) for name in config.settings.data.classes]
    if not given:
        return None
    names = [*given, "unknown"][:3]
    if len(set(names)) < 3:
        raise config.document.error(
            ("data", "classes"), f"must give labels 0 and 1 names of their own, but is {given}."
        )
    return dict(zip((CONTROL, CASE, UNKNOWN), names, strict=True))


def _read(config: Config, table_path: str, labels_path: str) -> Labelled:
    in_rows = config.settings.data.features_in_rows
    table = read_table(table_path, features_in_rows=in_rows)
    labels = read_labels(labels_path)
    if not table.index.isin(labels.index).any():
        turned = table.columns.isin(labels.index).any()
        hint = f" Set features_in_rows: {str(not in_rows).lower()}." if turned else ""
        raise ValueError(
            f"{labels_path} names none of the samples of {table_path}: it has "
            f"{listing(labels.index, 3)}, and the table has {listing(table.index, 3)}.{hint}"
        )
    codes = {name.lower(): code for code, name in (class_names(config) or {}).items()}
    codes |= {f"{code}{end}": code for code in (CONTROL, CASE, UNKNOWN) for end in ("", ".0", ",0")}
    labels = labels[labels.index.isin(table.index) & (labels["label"] != "")]
    for sample, label, line in labels.itertuples():
        if label.lower() not in codes:
            raise ValueError(
                f"{labels_path}:{line}: the label of {sample!r} is {label!r}. Use 0 for a control, "
                "1 for a case and 2 for unknown, or name the labels in data.classes."
            )
    if len(unlabelled := table.index.difference(labels.index)):
        warnings.warn(
            f"{labels_path} has no label for {len(unlabelled)} sample(s), which count as unknown: "
            f"{listing(unlabelled)}.",
            stacklevel=3,
        )
    y = labels["label"].str.lower().map(codes).reindex(table.index, fill_value=UNKNOWN)
    return Labelled(table, y)


def _compare(training: Labelled, test: Labelled) -> None:
    if len(shared := test.y.index.intersection(training.y.index)):
        warnings.warn(
            f"{len(shared)} test sample(s) have the names of training samples: "
            f"{listing(shared, 3)}. If they are the same samples, the test metrics are too good.",
            stacklevel=3,
        )
    smaller, larger = sorted([training.typical_total, test.typical_total])
    if larger > _OTHER_UNITS * smaller > 0:
        warnings.warn(
            f"Samples sum to about {training.typical_total:.3g} in training but "
            f"{test.typical_total:.3g} in the test table. A param.yaml uses values as they are, "
            "so give both in the same units.",
            stacklevel=3,
        )


def _holdout(y: "pd.Series[Any]", strata: "pd.Series[str] | None", ratio: float, seed: int) -> Any:
    """A share of each class and stratum. It depends on the seed and the names alone."""
    rng = np.random.default_rng(seed)
    chosen: list[str] = []
    for label in (CONTROL, CASE):
        names = y.index[y == label].sort_values()
        names = names[rng.permutation(len(names))]
        if strata is not None:
            names = strata[names].sort_values(kind="stable").index
        count = min(math.floor(len(names) * ratio + 0.5), len(names) - 1)  # one stays for training
        # Evenly spaced, so that small strata get their share between them.
        chosen += [names[(2 * i + 1) * len(names) // (2 * count)] for i in range(count)]
    return y.index.isin(chosen)
