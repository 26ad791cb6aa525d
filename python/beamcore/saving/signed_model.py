"""A saved SignedModel."""

from typing import Any, Self

from beamcore.beam.matching import TrainingColumns
from beamcore.beam.signed_model import SignedModel
from beamcore.saving.schema import Label, Saved, plain

_SAME_IN_BOTH = (
    "language data_type threshold threshold_interval classes unknown_class epsilon normalize"
)


class SavedSignedModel(Saved):
    formula: str  # for readers
    coefficients: list[tuple[str | int, int]]  # pairs, because a JSON key cannot be a position
    standardization: list[tuple[str | int, tuple[float, float]]] | None
    language: str
    data_type: str
    threshold: float | None
    threshold_interval: tuple[float, float] | None
    classes: tuple[Label, Label]
    unknown_class: Label | None
    epsilon: float
    normalize: str | None
    training_features: list[str] | None
    training_features_were_named: bool

    @classmethod
    def of(cls, estimator: SignedModel) -> Self:
        moments, training = estimator.standardization, estimator.training_columns
        return cls(
            formula=str(estimator),
            coefficients=plain(list(estimator.coefficients.items())),
            standardization=None if moments is None else plain(list(moments.items())),
            training_features=list(training.names) if training else None,
            training_features_were_named=bool(training and training.were_named),
            **{name: plain(getattr(estimator, name)) for name in _SAME_IN_BOTH.split()},
        )

    def restore(self) -> Any:
        names = self.training_features
        return SignedModel(
            dict(self.coefficients),
            standardization=None if self.standardization is None else dict(self.standardization),
            training_columns=TrainingColumns(names, self.training_features_were_named)
            if names
            else None,
            **{name: getattr(self, name) for name in _SAME_IN_BOTH.split()},
        )
