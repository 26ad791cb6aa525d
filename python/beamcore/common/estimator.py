"""The part of scikit-learn's contract that every estimator here meets in the same way."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from beamcore.common.samples import Samples, default_names


@functools.cache
def _parameters_of(constructor: Callable[..., None]) -> list[str]:
    _, *parameters = inspect.signature(constructor).parameters.values()
    return sorted(each.name for each in parameters if each.kind != each.VAR_KEYWORD)


class SearchEstimator(BaseEstimator):
    n_features_in_: int

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        # scikit-learn reads the signature on each call, which takes longer than a small search.
        own = {name: getattr(self, name) for name in _parameters_of(type(self).__init__)}
        is_nested = deep and any(hasattr(value, "get_params") for value in own.values())
        return dict(super().get_params()) if is_nested else own

    def _forget_fit(self) -> None:
        """After a failed fit, nothing of an earlier one may pass for its result."""
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)

    def _remember_columns(self, n_features: int, columns: list[str] | None) -> None:
        self.n_features_in_ = n_features
        if columns is not None:
            self.feature_names_in_ = np.array(columns, dtype=object)

    def _require_target(self, y: Any) -> None:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )

    def _require_training_width(self, samples: Samples) -> None:
        if samples.n_features != self.n_features_in_:
            raise ValueError(
                f"X has {samples.n_features} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags


def given_names(fitted: SearchEstimator) -> list[str] | None:
    return fitted.feature_names_in_.tolist() if hasattr(fitted, "feature_names_in_") else None


def column_names(fitted: SearchEstimator) -> list[str]:
    """Those given in training, or x0, x1 and so on."""
    return given_names(fitted) or default_names(fitted.n_features_in_)
