"""A saved BVE."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, NonNegativeInt

from beamcore.pls.bve import BVE
from beamcore.pls.path import EliminationPath
from beamcore.saving.schema import Record, SavedEstimator


class Step(Record):
    n_features: int
    n_components: int
    rmse: float
    standard_error: float
    removed: list[NonNegativeInt]
    restored: list[NonNegativeInt]
    fold_rmse: list[float]


class SavedBve(SavedEstimator):
    n_components: int
    targets: list[str] | None = None
    # A number each for a one-dimensional y, else a list with one per target.
    intercept: float | list[float]
    coefficients: Annotated[dict[str, float] | dict[str, list[float]], Field(min_length=1)]
    best_step: int | None
    full_set_is_best: bool
    path: Annotated[list[Step], Field(min_length=1)]  # the full set first

    @classmethod
    def of(cls, estimator: BVE) -> Self:
        shared = cls.shared_entries(estimator)
        columns = {name: getattr(estimator._path, name) for name in Step.model_fields}
        return cls(
            **shared,
            n_components=estimator.n_components_,
            targets=estimator.target_names_,
            intercept=np.asarray(estimator.intercept_).tolist(),
            coefficients={
                shared["features"][column]: estimator.coef_[..., column].tolist()
                for column in estimator.selected_indices_
            },
            best_step=estimator.best_step_,
            full_set_is_best=estimator._path.full_set_is_best,
            path=[
                Step(
                    **{name: np.asarray(values[entry]).tolist() for name, values in columns.items()}
                )
                for entry in range(len(columns["rmse"]))
            ],
        )

    def restore(self) -> BVE:
        def column(name: str) -> list[Any]:
            return [getattr(step, name) for step in self.path]

        path = EliminationPath(
            n_features=np.array(column("n_features")),
            n_components=np.array(column("n_components")),
            rmse=np.array(column("rmse")),
            standard_error=np.array(column("standard_error")),
            fold_rmse=np.array(column("fold_rmse")),
            removed=column("removed"),
            restored=column("restored"),
            best_step=-1 if self.best_step is None else self.best_step,
            full_set_is_best=self.full_set_is_best,
        )
        if (
            path.n_features[0] != len(self.features)
            or not -1 <= path.best_step < len(self.path) - 1
        ):
            raise ValueError("its path does not match its features")
        if path.support(len(self.path) - 1).sum() != path.n_features[-1]:
            raise ValueError("its path does not add up")

        selected = [self.column_of[name] for name in self.coefficients]
        slopes = np.array(list(self.coefficients.values())).T
        if slopes.shape[:-1] != np.shape(self.intercept):
            raise ValueError("its coefficients do not match its intercept")
        if self.targets is not None and len(self.targets) != np.size(self.intercept):
            raise ValueError("its targets do not match its intercept")
        settings: dict[str, Any] = self.settings
        estimator = BVE(**settings)
        estimator._path = path
        estimator._remember_columns(len(self.features), self.given_names())
        estimator.support_ = np.isin(np.arange(len(self.features)), selected)
        estimator.n_components_ = self.n_components
        estimator.target_names_ = self.targets
        estimator.coef_ = np.zeros((*slopes.shape[:-1], len(self.features)))
        estimator.coef_[..., selected] = slopes
        estimator.intercept_ = self.intercept if slopes.ndim == 1 else np.array(self.intercept)
        return estimator
