"""A client of libn4m's C ABI, for the settings that n4m's Python class lacks."""

import ctypes
import subprocess
import sys
from ctypes import POINTER, byref, c_char_p, c_double, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any, Self

import numpy as np

_REQUIREMENT = "nirs4all-methods==1.3.8"
_FOLDER = Path(__file__).resolve().parents[1] / "build/n4m"
_DTYPES = {"float64": 1, "float32": 2, "int32": 3, "int64": 4}


def real_n4m() -> Path:
    """A folder for ``sys.path`` that holds the real n4m. It is installed on first use."""
    if not (_FOLDER / "n4m").exists():
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps"]
        subprocess.run([*pip, "--target", str(_FOLDER), _REQUIREMENT], check=True)
    return _FOLDER


class View(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        *((name, c_int64) for name in ("rows", "cols", "row_stride", "col_stride")),
        *((name, c_int32) for name in ("dtype", "reserved0")),
    )

    @classmethod
    def of(cls, array: Any) -> Self:
        strides = (stride // array.itemsize for stride in array.strides)
        return cls(array.ctypes.data, *array.shape, *strides, _DTYPES[array.dtype.name], 0)


class Selector:
    """`config` holds libn4m's config fields. After `fit`, `status_` is that of the call."""

    def __init__(
        self, library: str, n_steps: int, min_features: int, folds: Any = 3, **config: int
    ) -> None:
        self.n4m = ctypes.CDLL(library)
        self.n4m.n4m_context_last_error.restype = c_char_p
        self.n_steps, self.min_features, self.folds, self.config = (
            n_steps,
            min_features,
            folds,
            config,
        )

    def fit(self, X: Any, y: Any) -> Self:
        n4m = self.n4m
        handles = {kind: c_void_p() for kind in ("context", "config", "validation_plan")}
        for kind, handle in handles.items():
            getattr(n4m, f"n4m_{kind}_create")(byref(handle))
        context, config, plan = handles.values()
        n4m.n4m_context_set_num_threads(context, 1)
        for field, value in self.config.items():
            getattr(n4m, f"n4m_config_set_{field}")(config, value)
        n4m.n4m_validation_plan_set_n_samples(plan, c_int64(len(X)))
        for fold in self._folds(len(X)):
            train, test = ((c_int64 * len(rows))(*rows) for rows in fold)
            n4m.n4m_validation_plan_add_fold(
                plan, train, c_int64(len(train)), test, c_int64(len(test))
            )

        result = c_void_p()
        views = byref(View.of(X)), byref(View.of(y if y.ndim == 2 else y[:, None]))
        self.status_ = n4m.n4m_feature_selection_bve_select(
            context, config, *views, plan, self.n_steps, self.min_features, byref(result)
        )
        self.message_ = n4m.n4m_context_last_error(context).decode()
        self.result_ = self._entries(result) if result else {}
        self.selected_indices_ = self.result_.get("selected_indices")
        for kind, handle in (handles | {"method_result": result}).items():
            getattr(n4m, f"n4m_{kind}_destroy")(handle)
        return self

    def _folds(self, n: int) -> Any:
        if not isinstance(self.folds, int):
            return self.folds
        fold_of = np.minimum(np.arange(n) // (n // self.folds), self.folds - 1)
        return [
            (np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in range(self.folds)
        ]

    def _entries(self, result: c_void_p) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        key, kind, rows, cols = c_char_p(), c_int32(), c_int64(), c_int64()
        while self.n4m.n4m_method_result_entry(result, len(entries), byref(key), byref(kind)) == 0:
            scalar, doubles, integers = c_double(), POINTER(c_double)(), POINTER(c_int64)()
            value: Any
            if kind.value == 0:
                self.n4m.n4m_method_result_get_double_matrix(
                    result, key, byref(doubles), byref(rows), byref(cols)
                )
                value = np.reshape(doubles[: rows.value * cols.value], (rows.value, cols.value))
            elif kind.value == 2:
                self.n4m.n4m_method_result_get_int64_vector(
                    result, key, byref(integers), byref(rows)
                )
                value = np.array(integers[: rows.value])
            else:
                self.n4m.n4m_method_result_get_scalar(result, key, byref(scalar))
                value = scalar.value
            entries[(key.value or b"").decode()] = value
        return entries
