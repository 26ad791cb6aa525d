"""``beamcore predict``."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.matching import AbsentFeaturesWarning
from beamcore.beam.signed_model import SignedModel
from beamcore.cli.output import note, table_text
from beamcore.common.estimator import given_names
from beamcore.common.settings import listing, suggestion
from beamcore.common.wavelengths import numbered_series, spectral_axis
from beamcore.files.names import loose
from beamcore.files.reading import load_table
from beamcore.files.table import Hints
from beamcore.pls.bve import BVE
from beamcore.pls.vip import VIPElimination
from beamcore.saving import load
from beamcore.scorecard.classifier import BaggedBeamClassifier
from beamcore.scorecard.rules import rule_of
from beamcore.studies.study import describe_abundances, describe_spectra, empty_samples


def run_predict(model_path: Path, path: Path, hints: Hints, explain: str | None) -> None:
    model = load(model_path)
    if isinstance(model, VIPElimination):
        raise ValueError(f"{model_path} only selects columns. Fit a BVE to predict.")
    table = load_table(path, replace(hints, features=_training_names(model), has_replicates=True))
    X = table.values
    if not isinstance(model, BVE):
        X = _in_known_spelling(X, _training_names(model))
    describe = describe_spectra if isinstance(model, BVE) else describe_abundances
    note(f"{table.name}: {describe(X)}.", *table.notes)
    if explain is not None:
        result = _explanation(model, X, explain)
    else:
        columns = _calibrated(model, X, table.name) if isinstance(model, BVE) else _called(model, X)
        result = pd.DataFrame(columns, X.index).rename_axis("sample")
    click.echo(table_text(result.reset_index(allow_duplicates=True), "\t"), nl=False)


def _training_names(model: Any) -> list[str]:
    if not isinstance(model, SignedModel):
        return list(given_names(model) or [])
    if model.training_columns is None:
        return list(map(str, model.coefficients))
    return list(model.training_columns.names) if model.training_columns.were_named else []


def _calibrated(model: BVE, X: pd.DataFrame, file: str) -> dict[str, Any]:
    if wanted := _training_names(model):
        X = _respelled(X, wanted)
        if absent := [name for name in wanted if name not in X.columns]:
            raise ValueError(
                f"{file} lacks {len(absent)} of the model's {len(wanted)} columns: "
                f"{listing(absent)}. It has {listing(X.columns, 3)}."
            )
    predictions = model.predict(X[wanted] if wanted else X.to_numpy()).reshape(len(X), -1).T
    names = model.target_names_ or [f"y{number}" for number in range(len(predictions))]
    return dict(zip(names, predictions, strict=True))


def _respelled(X: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    """``X950`` and ``950.0 nm`` are the model's ``950``."""
    axis, series = spectral_axis(wanted), numbered_series(X.columns.tolist())
    if axis is None or len(series) != 1:
        return X
    name_of = dict(zip(axis.tolist(), wanted, strict=True))
    (numbers,) = series.values()
    return X.rename(columns={X.columns[p]: name_of[n] for p, n in numbers.items() if n in name_of})


def _in_known_spelling(X: pd.DataFrame, known: list[str]) -> pd.DataFrame:
    """``Bacteroides fragilis`` is the model's ``Bacteroides_fragilis``."""
    absent = set(known).difference(X.columns)
    sides = [
        pd.Series({name: loose(name) for name in side}, dtype=str)
        for side in (X.columns.difference(known), absent)
    ]
    given, wanted = (
        {key: name for name, key in side.drop_duplicates(keep=False).items()} for side in sides
    )
    return X.rename(columns={name: wanted[key] for key, name in given.items() if key in wanted})


def _called(model: Any, X: pd.DataFrame) -> dict[str, Any]:
    if empty := empty_samples(X):
        note(f"note: these samples have only zeros, so their calls mean nothing: {listing(empty)}.")
    rule = rule_of(model)
    columns = {"score": rule.decision_function(X)}
    with warnings.catch_warnings(action="ignore", category=AbsentFeaturesWarning):
        if rule.threshold is not None or rule.threshold_interval is not None:
            columns["prediction"] = rule.predict(X)
        if rule is not model:
            is_case = model.classes_ == model.case_class_
            columns["probability"] = model.predict_proba(X)[:, np.argmax(is_case)]
            note(f"The probability is of {model.case_class_}, were both classes equally common.")
        if isinstance(model, BeamClassifier) and model.jury_ is not None:
            columns["jury"] = model.jury_.predict(X)
    return columns


def _explanation(model: Any, X: pd.DataFrame, sample: str) -> pd.DataFrame:
    if not isinstance(model, BaggedBeamClassifier):
        raise ValueError("--explain needs a scorecard. Give the run's scorecard.json.")
    if sample not in X.index:
        raise ValueError(f"The table has no sample {sample!r}.{suggestion(sample, X.index)}")
    table = model.explain(X.loc[[sample]])
    card = model.scorecard_
    note(
        f"{sample} has {table['points'].sum()} points. {card.threshold} or more mean "
        f"{card.classes[1]}."
    )
    return table
