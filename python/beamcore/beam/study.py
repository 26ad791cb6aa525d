"""The training and test samples that a param.yaml names."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from beamcore.beam.config import Config
from beamcore.beam.labels import CASE, CONTROL, UNKNOWN
from beamcore.common.settings import listing
from beamcore.files.tables import read_labels, read_table


@dataclass(frozen=True)
class Labelled:
    X: pd.DataFrame
    y: "pd.Series[Any]"

    def rows(self, chosen: Any) -> "Labelled":
        return Labelled(self.X[chosen], self.y[chosen])


def load_study(config: Config) -> tuple[Labelled, Labelled | None]:
    """The training samples, and the test samples if there are any. Labels are 0, 1 and 2."""
    data = config.settings.data
    wanted = ["X", "y", "Xtest", "ytest"] if data.Xtest or data.ytest else ["X", "y"]
    for key in wanted:
        path = getattr(data, key)
        if not path:
            raise config.document.error(
                ("data", key), f"is not set. Give all of {listing(wanted)}."
            )
        if not Path(path).is_file():
            raise config.document.error(
                ("data", key), f"is {path!r}, but there is no such file in {Path.cwd()}."
            )
    training = _read(config, data.X, data.y)
    if data.Xtest:
        return training, _read(config, data.Xtest, data.ytest)
    held_out = _holdout(training.y, data.holdout_ratio, config.settings.general.seed)
    return (
        (training.rows(~held_out), training.rows(held_out)) if held_out.any() else (training, None)
    )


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


def _holdout(y: "pd.Series[Any]", ratio: float, seed: int) -> Any:
    """A share of each class. It depends on the seed and the names, and not on the rows' order."""
    rng = np.random.default_rng(seed)
    chosen: list[str] = []
    for label in (CONTROL, CASE):
        names = sorted(y.index[y == label])
        count = min(math.floor(len(names) * ratio + 0.5), max(len(names) - 1, 0))
        chosen += [names[place] for place in rng.permutation(len(names))[:count]]
    return y.index.isin(chosen)
