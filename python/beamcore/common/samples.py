"""From a user's array or DataFrame to a matrix for the core, with its names."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray
from sklearn.utils import check_array

from beamcore.common.settings import listing

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Samples:
    """Samples by features. Rows and columns have names only if the user gave them some."""

    values: Floats
    columns: list[str] | None = None
    index: "pd.Index[Any] | None" = None

    @property
    def n_features(self) -> int:
        return int(self.values.shape[1])


def as_samples(data: Any, name: str = "X") -> Samples:
    """Accepts what scikit-learn does. Values are not copied if they are float64 or float32."""
    if isinstance(data, Samples):
        return data
    columns = index = None
    if isinstance(data, pd.DataFrame):
        columns = _column_names(data.columns, name)
        index = None if isinstance(data.index, pd.RangeIndex) else data.index
        data = _numbers(data, name)
    elif hasattr(data, "columns"):
        columns = _column_names(pd.Index(data.columns), name)
    if scipy.sparse.issparse(data):
        data = data.toarray()
    if not (type(data) is np.ndarray and data.ndim == 2 and data.size and _is_float(data)):
        data = check_array(
            data, dtype=[np.float64, np.float32], ensure_all_finite=False, input_name=name
        )
    samples = Samples(np.require(data, requirements="A"), columns, index)
    if index is not None:
        _refuse_missing_by_name(samples, index, name)
    return samples


def as_targets(y: Any, samples: Samples) -> tuple[Samples, int]:
    """Numeric targets of `samples` as a matrix, and the dimensions that they came with."""
    if not isinstance(y, pd.Series | pd.DataFrame):
        y = np.asarray(y.toarray() if scipy.sparse.issparse(y) else y)
    if y.ndim not in (1, 2):
        raise ValueError(f"y must have one or two dimensions, but has the shape {y.shape}.")
    require_same_rows(samples, y)
    table = y.reshape(len(y), -1) if isinstance(y, np.ndarray) else pd.DataFrame(y)
    if samples.index is not None and isinstance(
        getattr(y, "index", pd.RangeIndex(0)), pd.RangeIndex
    ):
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
    theirs = other.index if isinstance(other, pd.Series | pd.DataFrame) else None
    ours = samples.index
    if ours is None or theirs is None or isinstance(theirs, pd.RangeIndex) or ours.equals(theirs):
        return
    if set(ours) == set(theirs):
        raise ValueError(
            f"X and {name} name the same samples in different orders. Use {name}.loc[X.index]."
        )


def _is_float(array: NDArray[Any]) -> bool:
    return array.dtype in (np.float64, np.float32)


def _column_names(columns: "pd.Index[Any]", name: str) -> list[str] | None:
    if columns.equals(pd.RangeIndex(len(columns))):
        return None
    names = [str(column) for column in columns.tolist()]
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
        f"{name} is NaN or infinity for sample {index[rows[0]]!r}, column {column!r}. Drop or "
        f"fill in the {len(affected)} sample(s) with such values: {listing(affected)}."
    )
