"""A saved BeamClassifier."""

import functools
from dataclasses import asdict
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from beamcore import _core
from beamcore.beam.calibration import Calibration
from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.findings import Findings
from beamcore.beam.jury import Jury
from beamcore.beam.matching import TrainingColumns
from beamcore.beam.model_set import Conventions, ModelSet
from beamcore.beam.options import DATA_TYPE, DEVICE, LANGUAGE
from beamcore.saving.schema import Label, Record, SavedEstimator, plain

Sign = Literal[-1, 1]
_FIGURES = (_core.MODEL_DTYPE.names or ())[3:]  # after k, language and data_type


class Model(Record):
    coefficients: Annotated[dict[str, Sign], Field(min_length=1)]  # in the order of summing
    language: str
    data_type: str
    threshold: float
    fit: float
    auc: float
    sensitivity: float
    specificity: float
    threshold_lower: float | None = None
    threshold_upper: float | None = None
    rejection_rate: float = 0
    standardization: dict[str, tuple[float, PositiveFloat]] | None = None


class Expert(Model):
    weight: float
    role: Literal["both", "case", "control", "none"]


class VotingRule(Record):
    method: Literal["Majority", "Consensus"]
    threshold: float
    window: float


class Curve(Record):
    scale: PositiveFloat
    below: tuple[float, float]
    above: tuple[float, float]


class Level(Record):
    k: int
    n_scored: int
    best_fit: float
    device: str


class Test(Record):
    feature: str
    sign: Sign
    selected: bool
    statistic: float
    p_value: float | None
    q_value: float | None


class FeatureImportance(Record):
    feature: str
    importance: float
    dispersion: float
    share: float


class SavedClassifier(SavedEstimator):
    formula: str  # for readers
    control_class: Label
    case_class: Label
    unknown_class: Label | None
    normalize: Literal["total"] | None
    epsilon: PositiveFloat

    @staticmethod
    def entries_of(conventions: Conventions) -> dict[str, Any]:
        return {
            "control_class": conventions.classes[0],
            "case_class": conventions.classes[1],
            "unknown_class": plain(conventions.unknown_class),
            "normalize": conventions.normalize,
            "epsilon": conventions.epsilon,
        }

    def conventions(self) -> Conventions:
        return Conventions(
            TrainingColumns(self.features, self.features_were_named),
            (self.control_class, self.case_class),
            self.unknown_class,
            self.epsilon,
            self.normalize,
        )


class SavedBeam(SavedClassifier):
    calibration: Curve
    n_labelled_samples: PositiveInt
    models: Annotated[list[Model], Field(min_length=1)]
    levels: Annotated[list[Level], Field(min_length=1)]
    too_few_features_passed: bool
    tested: list[Test]
    folds: list[dict[str, int | float]] | None = None
    importance: list[FeatureImportance] | None = None
    voting: VotingRule | None = None
    experts: Annotated[list[Expert], Field(min_length=1)] | None = None

    @classmethod
    def of(cls, estimator: BeamClassifier) -> Self:
        shared = cls.shared_entries(estimator)
        findings = estimator._findings
        conventions, jury = findings.models.conventions, findings.jury
        return cls(
            **shared,
            formula=str(estimator.best_model_),
            **cls.entries_of(conventions),
            calibration=Curve(**asdict(findings.calibration)),
            n_labelled_samples=findings.n_labelled,
            models=_model_records(findings.models.table()),
            levels=_records(findings.level_table()),
            too_few_features_passed=findings.too_few_passed,
            tested=_records(findings.feature_table().drop(columns="column").reset_index()),
            folds=_records(findings.folds),
            importance=None
            if findings.importance is None
            else _records(findings.importance.reset_index()),
            voting=plain({name: getattr(jury, name) for name in VotingRule.model_fields})
            if jury
            else None,
            experts=_model_records(jury.experts) if jury else None,
        )

    def restore(self) -> BeamClassifier:
        levels = [(v.k, DEVICE("device", v.device), v.n_scored, v.best_fit) for v in self.levels]
        tested = [
            (self.column_of[t.feature], t.sign, t.selected, t.statistic, t.p_value, t.q_value)
            for t in self.tested
        ]
        findings = Findings(
            self._model_set(self.models),
            np.array(levels, dtype=_core.LEVEL_DTYPE),
            np.array(tested, dtype=_core.TEST_DTYPE),
            self.too_few_features_passed,
            self.n_labelled_samples,
            functools.partial(Calibration, **dict(self.calibration)),
        )
        if self.folds:
            findings.folds = pd.DataFrame(self.folds).rename_axis("fold")
        if self.importance:
            findings.importance = pd.DataFrame(map(dict, self.importance)).set_index("feature")
        if self.voting and self.experts:
            weights, roles = (
                np.array([getattr(e, name) for e in self.experts]) for name in ("weight", "role")
            )
            findings.jury = Jury(self._model_set(self.experts), weights, roles, **dict(self.voting))
        settings: dict[str, Any] = self.settings
        estimator = BeamClassifier(**settings)
        estimator._adopt(findings)
        return estimator

    def _model_set(self, models: list[Model] | list[Expert]) -> ModelSet:
        rows, terms = [], []
        for model in models:
            kind = LANGUAGE("language", model.language), DATA_TYPE("data_type", model.data_type)
            rows.append(
                (len(model.coefficients), *kind, *(getattr(model, name) for name in _FIGURES))
            )
            for name, sign in model.coefficients.items():
                moments = (
                    (model.standardization or {})[name] if model.data_type == "zscore" else (0, 1)
                )
                terms.append((self.column_of[name], sign, *moments))
        return ModelSet(
            np.array(rows, dtype=_core.MODEL_DTYPE),
            np.array(terms, dtype=_core.TERM_DTYPE),
            self.conventions(),
        )


def _records(table: pd.DataFrame | None) -> Any:
    return None if table is None else plain(table.to_dict("records"))


def _model_records(table: pd.DataFrame) -> Any:
    parts = {
        name: [getattr(model, name) for model in table["model"]]
        for name in ("coefficients", "standardization")
    }
    return _records(table.drop(columns=["k", "model"]).assign(**parts))
