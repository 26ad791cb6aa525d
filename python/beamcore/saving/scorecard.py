"""A saved BaggedBeamClassifier."""

from dataclasses import asdict
from typing import Annotated, Any, Self

from pydantic import Field, PositiveFloat, PositiveInt

from beamcore.saving.beam import SavedClassifier
from beamcore.saving.schema import Record
from beamcore.scorecard.card import Ladder, Scorecard
from beamcore.scorecard.classifier import BaggedBeamClassifier


class Feature(Record):
    feature: str
    cuts: Annotated[tuple[float, ...], Field(min_length=1)]
    points: tuple[Annotated[int, Field(gt=-(2**31), lt=2**31)], ...]
    mean_points: float
    share: float
    threshold: Annotated[int, Field(gt=-(2**53), lt=2**53)]
    slope: PositiveFloat


class SavedScorecard(SavedClassifier):
    n_estimators: PositiveInt
    scorecard: Annotated[list[Feature], Field(min_length=1)]

    @classmethod
    def of(cls, estimator: BaggedBeamClassifier) -> Self:
        shared = cls.shared_entries(estimator)
        card = estimator.scorecard_
        return cls(
            **shared,
            **cls.entries_of(card.conventions),
            formula=str(card).partition("\n")[0],
            n_estimators=estimator.n_estimators_,
            scorecard=[
                Feature(feature=name, **{k: v for k, v in asdict(one).items() if k != "column"})
                for name, one in zip(card.features, card.ladders, strict=True)
            ],
        )

    def restore(self) -> BaggedBeamClassifier:
        ladders = []
        for entry in self.scorecard:
            if len(entry.cuts) != len(entry.points) or sorted(entry.cuts) != list(entry.cuts):
                raise ValueError(f"the cuts of {entry.feature!r} do not match its points")
            steps = entry.model_dump(exclude={"feature"})
            ladders.append(Ladder(self.column_of[entry.feature], **steps))
        settings: dict[str, Any] = self.settings
        estimator = BaggedBeamClassifier(**settings)
        estimator.max_features = None  # the card is cut already
        estimator._adopt(Scorecard(tuple(ladders), self.conventions()), self.n_estimators)
        estimator.max_features = settings.get("max_features")
        return estimator
