"""A saved BeamClassifier."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from beamcore import _core
from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.findings import Findings
from beamcore.beam.options import DATA_TYPE, DEVICE, LANGUAGE
from beamcore.beam.signed_model import TrainingColumns
from beamcore.saving.schema import Label, Record, Saved, plain

Sign = Literal[-1, 1]
_FIGURES = ("fit", "threshold", "auc", "sensitivity", "specificity")


class Model(Record):
    coefficients: Annotated[dict[str, Sign], Field(min_length=1)]  # in the order of summing
    language: str
    data_type: str
    threshold: float
    fit: float
    auc: float
    sensitivity: float
    specificity: float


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


class SavedBeam(Saved):
    formula: str  # of the best model, for readers
    control_class: Label
    case_class: Label
    normalize: Literal["total"] | None
    epsilon: float
    models: Annotated[list[Model], Field(min_length=1)]
    standardization: dict[str, tuple[float, float]]
    levels: Annotated[list[Level], Field(min_length=1)]
    too_few_features_passed: bool
    tested: list[Test]

    @classmethod
    def of(cls, estimator: BeamClassifier) -> Self:
        shared = cls.shared_entries(estimator)
        findings = estimator._findings
        models = []
        standardization: dict[str, tuple[float, float]] = {}
        for row in estimator._findings.model_table().to_dict("records"):
            standardization |= row["model"].standardization or {}
            entries = {name: row[name] for name in ("language", "data_type", *_FIGURES)}
            models.append(Model(coefficients=row["model"].coefficients, **entries))
        tested = findings.feature_table().drop(columns="column").reset_index()
        return cls(
            **shared,
            formula=str(estimator.best_model_),
            control_class=findings.classes[0],
            case_class=findings.classes[1],
            normalize="total" if findings.normalize else None,
            epsilon=findings.epsilon,
            models=models,
            standardization=standardization,
            levels=plain(findings.level_table().to_dict("records")),
            too_few_features_passed=findings.too_few_passed,
            tested=plain(tested.to_dict("records")),
        )

    def restore(self) -> BeamClassifier:
        column_of = {name: column for column, name in enumerate(self.features)}
        models = [
            (
                len(model.coefficients),
                LANGUAGE("language", model.language),
                DATA_TYPE("data_type", model.data_type),
                *(getattr(model, figure) for figure in _FIGURES),
            )
            for model in self.models
        ]
        terms = [
            (column_of[name], sign, *(self.standardization[name] if is_zscore else (0, 1)))
            for model in self.models
            for is_zscore in [model.data_type == "zscore"]
            for name, sign in model.coefficients.items()
        ]
        levels = [
            (level.k, DEVICE("device", level.device), level.n_scored, level.best_fit)
            for level in self.levels
        ]
        tested = [
            (column_of[t.feature], t.sign, t.selected, t.statistic, t.p_value, t.q_value)
            for t in self.tested
        ]
        findings = Findings(
            tested=np.array(tested, dtype=_core.TEST_DTYPE),
            too_few_passed=self.too_few_features_passed,
            levels=np.array(levels, dtype=_core.LEVEL_DTYPE),
            models=np.array(models, dtype=_core.MODEL_DTYPE),
            terms=np.array(terms, dtype=_core.TERM_DTYPE),
            columns=TrainingColumns(self.features, self.features_were_named),
            classes=(self.control_class, self.case_class),
            epsilon=self.epsilon,
            normalize=self.normalize,
        )
        settings: dict[str, Any] = self.settings
        estimator = BeamClassifier(**settings)
        estimator._adopt(findings, np.sort(findings.classes))
        return estimator
