"""From a user's array or DataFrame to a matrix for the core, with its names."""

import numbers
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray
from sklearn.utils import check_array

from beamcore.common.arrays import Floats, Indices
from beamcore.common.settings import SettingError, listing, suggestion


@dataclass(frozen=True)
class Samples:
    """Samples by features. Rows and columns have names only if the user gave them some."""

    values: Floats
    columns: list[str] | None = None
    index: "pd.Index[Any] | None" = None
    was_frame: bool = False  # so its rows had numbers, if no names

    @property
    def n_features(self) -> int:
        return int(self.values.shape[1])

    def order_of_names(self) -> Indices:
        """What is drawn in this order of rows does not depend on the order of a named table's."""
        if self.index is None:
            return np.arange(len(self.values))
        are_numbers = self.index.dtype.kind in "iuf"
        return np.argsort(
            self.index if are_numbers else [str(name) for name in self.index], kind="stable"
        )


def as_samples(data: Any, name: str = "X") -> Samples:
    """Accepts what scikit-learn does. Values are not copied if they are float64 or float32."""
    if isinstance(data, Samples):
        return data
    columns = index = None
    if was_frame := isinstance(data, pd.DataFrame):
        columns = _column_names(data.columns, name)
        index = _row_names(data)
        data = _numbers(data, name)
    elif hasattr(data, "columns"):
        columns = _column_names(pd.Index(data.columns), name)
    if scipy.sparse.issparse(data):
        data = data.toarray()
    if not (type(data) is np.ndarray and data.ndim == 2 and data.size and _is_float(data)):
        data = check_array(
            data, dtype=[np.float64, np.float32], ensure_all_finite=False, input_name=name
        )
    samples = Samples(np.require(data, requirements="A"), columns, index, was_frame)
    if index is not None:
        _refuse_missing_by_name(samples, index, name)
    return samples


def as_new_samples(data: Any) -> Samples:
    """For prediction, where a Series is one sample."""
    return as_samples(data.to_frame().T if isinstance(data, pd.Series) else data)


def as_targets(y: Any, samples: Samples) -> tuple[Samples, int]:
    """Numeric targets of `samples` as a matrix, and the dimensions that they came with."""
    if not isinstance(y, pd.Series | pd.DataFrame):
        y = np.asarray(y.toarray() if scipy.sparse.issparse(y) else y)
    if y.ndim not in (1, 2):
        raise ValueError(f"y must have one or two dimensions, but has the shape {y.shape}.")
    require_same_rows(samples, y)
    table = y.reshape(len(y), -1) if isinstance(y, np.ndarray) else pd.DataFrame(y)
    if samples.index is not None and _row_names(y) is None:
        table = pd.DataFrame(table).set_axis(samples.index)  # so that messages can name samples
    return as_samples(table, "y"), y.ndim


def default_names(n_features: int) -> list[str]:
    return [f"x{column}" for column in range(n_features)]


def require_same_rows(samples: Samples, other: Any, name: str = "y") -> None:
    """Refuses labels or targets that cannot be paired with the samples row by row."""
    if len(other) != len(samples.values):
        raise ValueError(
            f"Found inconsistent numbers of samples: X has {len(samples.values)} rows and {name} "
            f"has {len(other)}. X must be samples by features, with one {name} per row."
        )
    ours, theirs = samples.index, _row_names(other)
    if theirs is None or theirs.equals(ours):
        return
    if ours is None:  # plain row numbers are names only if the other's are a shuffle of them
        ours = pd.RangeIndex(len(theirs))
        if not (samples.was_frame and ours.isin(theirs).all()):
            return
    moved = ours.isin(theirs) & (ours.to_numpy(dtype=object) != theirs.to_numpy(dtype=object))
    if moved.any():
        raise ValueError(
            f"X and {name} have samples in different orders, {ours[moved].tolist()[0]!r} for one. "
            f"Use {name}.loc[X.index] to pair them by name, or {name}.to_numpy() by position."
        )


def column_indices(setting: str, columns: Iterable[Any] | None, samples: Samples) -> Indices:
    """In the order given, without repeats. Text is a column's name, and a number its position."""
    if columns is None:
        return np.empty(0, dtype=np.int64)
    if isinstance(columns, str) or not isinstance(columns, Iterable):
        raise SettingError(setting, f"must list columns, but has {columns!r}. Use [{columns!r}].")
    columns = list(columns)
    places = {name: place for place, name in enumerate(samples.columns or [])} if columns else {}
    indices = [_column_index(setting, column, places, samples.n_features) for column in columns]
    return np.array(list(dict.fromkeys(indices)), dtype=np.int64)


def _column_index(setting: str, column: Any, places: dict[str, int], n_features: int) -> int:
    if isinstance(column, str):
        if column in places:
            return places[column]
        hint = suggestion(column, places) if places else " X has no column names."
        raise SettingError(setting, f"names {column!r}, which is not a column of X.{hint}")
    spellings = [
        name for name in (f"{column}", f"{column}.0") if places.get(name, column) != column
    ]
    if spellings:
        raise SettingError(
            setting,
            f"holds the number {column}, which is a position, but X also has a column of that "
            f"name. Give names as text, such as {spellings[0]!r}.",
        )
    if (
        isinstance(column, bool)
        or not isinstance(column, numbers.Integral)
        or column not in range(n_features)
    ):
        raise SettingError(
            setting,
            f"holds {column!r}. Use positions from 0 to {n_features - 1}, or names as text.",
        )
    return int(column)


def only_counts(names: "pd.Index[Any]") -> bool:
    """Whether they are 0, 1, 2 and so on, as in a table that was given none."""
    return names.dtype.kind in "iuf" and names.equals(pd.RangeIndex(len(names)))


def _row_names(data: Any) -> "pd.Index[Any] | None":
    if not isinstance(data, pd.Series | pd.DataFrame) or only_counts(data.index):
        return None
    return data.index


def _is_float(array: NDArray[Any]) -> bool:
    return array.dtype in (np.float64, np.float32)


def _column_names(columns: "pd.Index[Any]", name: str) -> list[str] | None:
    if only_counts(columns):
        return None
    names = list(map(str, columns.tolist()))
    if len(set(names)) < len(names):
        repeated = [column for column, count in Counter(names).items() if count > 1]
        raise ValueError(f"{name} repeats the column names {listing(repeated)}. Make each unique.")
    return names


def _numbers(frame: pd.DataFrame, name: str) -> NDArray[Any]:
    # scikit-learn's own check looks at each column in turn, which takes longer than most fits.
    values = frame.to_numpy()
    if values.dtype.kind in "biufc":
        return values
    not_numeric = []
    for column, cells in frame.items():
        try:
            cells.to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            not_numeric.append(repr(column))
    if not_numeric:
        raise ValueError(
            f"{name} has columns that are not numbers: {listing(not_numeric)}. Drop them."
        )
    return frame.astype(object).where(frame.notna(), np.nan).to_numpy(dtype=np.float64)


def _refuse_missing_by_name(samples: Samples, index: "pd.Index[Any]", name: str) -> None:
    """The core refuses these too, but knows rows only by number."""
    finite = np.isfinite(samples.values)
    if finite.all():
        return
    rows, columns = np.nonzero(~finite)
    affected = index[np.unique(rows)]
    column = samples.columns[columns[0]] if samples.columns else int(columns[0])
    raise ValueError(
        f"{name} is NaN or infinity for sample {affected.tolist()[0]!r}, column {column!r}. Drop "
        f"or fill in the {len(affected)} sample(s) with such values: {listing(affected)}."
    )
