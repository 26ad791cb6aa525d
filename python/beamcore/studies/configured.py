"""The training and test samples that a param.yaml names."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from beamcore.beam.config import FILE_KEYS, Config
from beamcore.beam.labels import CASE, CONTROL, UNKNOWN
from beamcore.common.settings import listing
from beamcore.files.reading import load_metadata, load_table
from beamcore.files.table import Hints
from beamcore.studies.annotations import read_feature_notes, read_strata
from beamcore.studies.joining import joined, spelling_key
from beamcore.studies.study import Labelled, Study, describe_abundances, typical_total

# Test totals this many times the training ones are probably in other units.
_OTHER_UNITS = 5
_AS_THEY_ARE: dict[int, Any] = {code: code for code in (CONTROL, CASE, UNKNOWN)}


class ConfiguredStudy(NamedTuple):
    study: Study  # with the labels 0, 1 and 2, or their names in data.classes
    strata: "pd.Series[str] | None"  # of the training samples
    feature_penalties: dict[str, float] | None


def load_study(config: Config) -> ConfiguredStudy:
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
    notes: list[str] = []
    training, test = _read(config, data.X, data.y, notes), None
    strata = read_strata(config, training.y.index)
    if data.Xtest:
        test = _read(config, data.Xtest, data.ytest, notes)
        notes += _doubts(training, test)
    elif (
        held_out := _holdout(training.y, strata, data.holdout_ratio, config.settings.general.seed)
    ).any():
        training, test = training.rows(~held_out), training.rows(held_out)
        strata = None if strata is None else strata[~held_out]

    case = CONTROL if data.inverse_classes else CASE
    parts = {"Training": training, "Test" if data.Xtest else "Test (held out from data.X)": test}
    notes[:0] = [_describe(role, part, case) for role, part in parts.items() if part]
    names: dict[int, Any] = _class_names(config) or _AS_THEY_ARE
    penalties, tags = read_feature_notes(config, training.X.columns)
    study = Study(
        training.X,
        training.y.map(names),
        test=test and Labelled(test.X, test.y.map(names)),
        case_class=names[case],
        unknown_class=names[UNKNOWN],
        notes=tuple(notes),
        descriptions=tags,
    )
    return ConfiguredStudy(study, strata, penalties)


def _class_names(config: Config) -> dict[int, str] | None:
    given = [str(name) for name in config.settings.data.classes]
    if not given:
        return None
    names = [*given, "unknown"][:3]
    if len(set(names)) < 3:
        raise config.document.error(
            ("data", "classes"), f"must give labels 0 and 1 names of their own, but is {given}."
        )
    return dict(zip((CONTROL, CASE, UNKNOWN), names, strict=True))


def _read(config: Config, table_path: str, labels_path: str, notes: list[str]) -> Labelled:
    table = load_table(table_path, Hints(config.settings.data.features_in_rows))
    notes += [f"{table_path}: {note}" for note in table.notes]
    source = joined(table, load_metadata(labels_path, Hints())[0], [])
    if not source.described:
        raise ValueError(f"{labels_path}: expected two columns, the sample and its label.")
    labels = source.text(source.described[0])
    labels = labels[labels != ""]
    codes = {spelling_key(name): code for code, name in (_class_names(config) or {}).items()}
    codes |= {str(code): code for code in (CONTROL, CASE, UNKNOWN)}
    for sample, label in labels.items():
        if spelling_key(label) not in codes:
            raise source.sheet.error(
                source.rows[str(sample)],
                f"the label of {sample!r} is {label!r}. Use 0 for a control, 1 for a case and 2 "
                "for unknown, or name the labels in data.classes.",
            )
    X = table.values
    if len(unlabelled := X.index.difference(list(labels.index))):
        notes.append(
            f"{labels_path} has no label for {len(unlabelled)} sample(s), which count as unknown: "
            f"{', '.join(unlabelled)}."
        )
    return Labelled(X, labels.map(spelling_key).map(codes).reindex(X.index, fill_value=UNKNOWN))


def _describe(role: str, part: Labelled, case: int) -> str:
    n_unknown = (part.y == UNKNOWN).sum()
    return (
        f"{role}: {describe_abundances(part.X)}. Cases (label {case}): {(part.y == case).sum()}, "
        f"controls: {(part.y == CONTROL + CASE - case).sum()}"
        + (f", unknown: {n_unknown}." if n_unknown else ".")
    )


def _doubts(training: Labelled, test: Labelled) -> Iterator[str]:
    if len(shared := test.y.index.intersection(training.y.index)):
        yield (
            f"{len(shared)} test sample(s) have the names of training samples: "
            f"{listing(shared, 3)}. If they are the same samples, the test metrics are too good."
        )
    totals = typical_total(training.X), typical_total(test.X)
    if max(totals) > _OTHER_UNITS * min(totals) > 0:
        yield (
            f"Samples sum to about {totals[0]:.3g} in training but {totals[1]:.3g} in the test "
            "table. A param.yaml uses values as they are, so give both in the same units."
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
