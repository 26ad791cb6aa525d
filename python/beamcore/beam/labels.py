"""From a user's labels to controls, cases and unknowns."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from beamcore import _core
from beamcore.common.arrays import Floats
from beamcore.common.samples import Samples, require_same_rows
from beamcore.common.settings import SettingError, listing, suggestion

CONTROL, CASE, UNKNOWN = (_core.LABELS[name] for name in ("control", "case", "unknown"))


def class_text(label: object) -> str:
    return label if isinstance(label, str) else f"class {label}"


def as_labels(y: Any, samples: Samples) -> NDArray[Any]:
    is_plain = isinstance(y, pd.Series) and isinstance(y.dtype, np.dtype) and y.dtype.kind in "biu"
    labels: NDArray[Any] = y.to_numpy() if is_plain else column_or_1d(y, warn=True)
    require_same_rows(samples, y if isinstance(y, pd.Series | pd.DataFrame) else labels)
    if missing := np.flatnonzero(pd.isna(labels)).tolist():
        rows = y.index[missing] if isinstance(y, pd.Series) else missing
        raise ValueError(
            f"y is NaN or missing for {len(missing)} sample(s): {listing(rows)}. Drop them, or "
            "give them a label of their own and name it as unknown_class."
        )
    return labels


def find_classes(labels: NDArray[Any], unknown_class: object) -> NDArray[Any]:
    """The two classes, sorted."""
    known = labels if unknown_class is None else labels[labels != unknown_class]
    if known.dtype.kind == "f":
        assert_all_finite(known, input_name="y")
    if len(set(known.tolist())) == 2 and known.dtype.kind != "O":
        return np.unique(known)
    if known.dtype.kind == "O" and len({isinstance(label, str) for label in known}) > 1:
        raise ValueError(f"y mixes text and numbers: {listing(pd.unique(known))}. Use one kind.")
    classes: NDArray[Any] = np.unique(known)
    if len(classes) == 2:
        return classes
    check_classification_targets(known)
    if len(classes) < 2:
        aside = f" ({unknown_class!r} stands for unknown)" if len(known) < len(labels) else ""
        raise ValueError(
            f"y holds {len(classes)} class(es): {listing(classes)}{aside}. Two are needed."
        )
    raise ValueError(
        f"Only binary classification is supported, but y holds {len(classes)} classes: "
        f"{listing(classes)}. Merge or drop some, or name one as unknown_class."
    )


def control_and_case(classes: NDArray[Any], case_class: object) -> tuple[Any, Any]:
    first, second = classes.tolist()
    if case_class is None or case_class == second:
        return first, second
    if case_class == first:
        return second, first
    hint = suggestion(str(case_class), map(str, classes))
    raise SettingError(
        "case_class", f"is {case_class!r}, but the classes are {first!r} and {second!r}.{hint}"
    )


def codes_of(y: Any, samples: Samples, model: Any) -> NDArray[np.int32]:
    """By the ``classes`` and the ``unknown_class`` of `model`."""
    return encode(as_labels(y, samples), model.classes, model.unknown_class)


def encode(
    labels: NDArray[Any], classes: tuple[Any, Any], unknown_class: object = None
) -> NDArray[np.int32]:
    """`classes` is the control class, then the case class."""
    codes = np.full(len(labels), -1, dtype=np.int32)
    codes[labels == classes[0]] = CONTROL
    codes[labels == classes[1]] = CASE
    if unknown_class is not None:
        codes[labels == unknown_class] = UNKNOWN
    if (codes < 0).any():
        raise ValueError(
            f"y holds {listing(map(repr, pd.unique(labels[codes < 0]).tolist()))}, but the model's "
            f"classes are {classes[0]!r} and {classes[1]!r}."
        )
    return codes


def called(scores: Floats, threshold: Any, lower: Any, upper: Any) -> NDArray[np.int32]:
    """By the interval, where there is one (not NaN), and otherwise by the threshold."""
    is_case = np.where(np.isnan(lower), scores >= threshold, scores > upper)
    is_rejected = (scores >= lower) & (scores <= upper)
    return np.where(is_rejected, UNKNOWN, np.where(is_case, CASE, CONTROL)).astype(np.int32)


def decode(
    codes: NDArray[np.int32], classes: tuple[Any, Any], unknown_class: object
) -> NDArray[Any]:
    if not (codes == UNKNOWN).any():
        return np.array(classes)[codes]
    alike = type(unknown_class) is type(classes[0])
    return np.array([*classes, unknown_class], dtype=None if alike else object)[codes]
