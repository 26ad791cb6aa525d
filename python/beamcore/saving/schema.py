"""What every kind of saved estimator has."""

import functools
import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, JsonValue
from sklearn.utils.validation import check_is_fitted

from beamcore.common.estimator import SearchEstimator, column_names, given_names

Label = bool | int | float | str


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Saved(Record):
    @classmethod
    @abstractmethod
    def of(cls, estimator: Any) -> Self: ...

    @abstractmethod
    def restore(self) -> Any: ...


class SavedEstimator(Saved):
    settings: dict[str, JsonValue]
    features: list[str] = Field(min_length=1)
    features_were_named: bool

    @staticmethod
    def shared_entries(estimator: SearchEstimator) -> dict[str, Any]:
        check_is_fitted(estimator)
        settings = estimator.get_params(deep=False)
        settings.pop("on_progress", None)
        return {
            "settings": {name: plain(value) for name, value in settings.items()},
            "features": column_names(estimator),
            "features_were_named": given_names(estimator) is not None,
        }

    @functools.cached_property
    def column_of(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.features)}

    def given_names(self) -> list[str] | None:
        return self.features if self.features_were_named else None


def plain(value: Any) -> Any:
    """A setting as JSON. An object, such as a splitter, leaves only its description."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | set | frozenset):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, Label) else repr(value)
