"""A saved VIPElimination."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, NonNegativeInt

from beamcore.pls.vip import VIPElimination
from beamcore.saving.schema import Record, SavedEstimator, plain


class Round(Record):
    n_components: int
    error: float
    columns: list[NonNegativeInt]
    vip: list[float | None]


class SavedVip(SavedEstimator):
    selected: Annotated[list[str], Field(min_length=1)]
    best_round: NonNegativeInt
    calibration_rows: list[NonNegativeInt]
    rounds: Annotated[list[Round], Field(min_length=1)]

    @classmethod
    def of(cls, estimator: VIPElimination) -> Self:
        shared = cls.shared_entries(estimator)
        return cls(
            **shared,
            selected=[shared["features"][column] for column in estimator.selected_indices_],
            best_round=estimator.best_round_,
            calibration_rows=plain(estimator.calibration_rows_),
            rounds=plain(estimator.rounds_.drop(columns="n_features").to_dict("records")),
        )

    def restore(self) -> VIPElimination:
        selected = [self.column_of[name] for name in self.selected]
        if self.rounds[self.best_round].columns != selected:
            raise ValueError("its best round does not match its selection")
        settings: dict[str, Any] = self.settings
        estimator = VIPElimination(**settings)
        estimator._remember_columns(len(self.features), self.given_names())
        estimator._rounds = {
            "n_components": [one.n_components for one in self.rounds],
            "error": [one.error for one in self.rounds],
            "columns": [np.array(one.columns) for one in self.rounds],
            "vip": [np.array(one.vip, dtype=float) for one in self.rounds],
        }
        estimator.best_round_ = self.best_round
        estimator.calibration_rows_ = np.array(self.calibration_rows)
        estimator.support_ = np.isin(np.arange(len(self.features)), selected)
        return estimator
