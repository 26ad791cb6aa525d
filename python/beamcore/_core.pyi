from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.floating[Any]]
_Indices: TypeAlias = NDArray[np.int64]
_Codes: TypeAlias = NDArray[np.int32]
_Listener: TypeAlias = Callable[[int, int, float], object] | None
# What a search found, and the exception that cut it short, if any.
_Outcome: TypeAlias = tuple[dict[str, Any], BaseException | None]

SOLVERS: dict[str, int]
METHODS: dict[str, int]
LANGUAGES: dict[str, int]
DATA_TYPES: dict[str, int]
NORMALIZATIONS: dict[str, int]
METRICS: dict[str, int]
INTERVALS: dict[str, int]
TESTS: dict[str, int]
DEVICES: dict[str, int]
LABELS: dict[str, int]

TERM_DTYPE: np.dtype[np.void]
TEST_DTYPE: np.dtype[np.void]
LEVEL_DTYPE: np.dtype[np.void]
MODEL_DTYPE: np.dtype[np.void]

class DeviceError(RuntimeError): ...

def version() -> str: ...
def cpu_target() -> str: ...
def cuda_device() -> str: ...
def default_threads() -> int: ...

class PlsOptions:
    n_components: int
    solver: int
    center_x: int
    scale_x: int
    center_y: int
    scale_y: int

class BveOptions:
    pls: PlsOptions
    choose_components: int
    n_steps: int
    min_features: int
    removals_per_step: int
    beam_width: int
    n_folds: int

def bve(
    x: _Floats,
    y: _Floats,
    options: BveOptions,
    folds: Sequence[tuple[_Indices, _Indices]] | None,
    column_groups: _Indices | None,
    keep: _Indices,
    n_threads: int,
    on_progress: _Listener,
    /,
) -> _Outcome: ...
def pls_fit(
    x: _Floats, y: _Floats, columns: _Indices, options: PlsOptions, /
) -> tuple[_Floats, _Floats]: ...

class VipOptions:
    n_components: int
    ratio: float
    vip_threshold: float
    seed: int
    classify: int
    as_plsvarsel: int

def vip(
    x: _Floats, y: _Floats, options: VipOptions, n_threads: int, on_progress: _Listener, /
) -> _Outcome: ...

class BeamOptions:
    method: int
    language: int
    data_type: int
    normalize: int
    epsilon: float
    metric: int
    k_penalty: float
    fr_penalty: float
    bias_penalty: float
    user_penalties_weight: float
    overfit_penalty: float
    inner_folds: int
    threshold_ci_n_bootstrap: int
    threshold_ci_alpha: float
    threshold_ci_frac_bootstrap: float
    threshold_ci_penalty: float
    seed: int
    keep_trace: int
    k_start: int
    k_stop: int
    best_models_criterion: float
    fbm_ci_method: int
    max_nb_of_models: int
    min_beam_width: int
    narrow_pool: int
    n_models_kept: int
    feature_selection_method: int
    feature_minimal_prevalence_pct: float
    feature_minimal_feature_value: float
    feature_maximal_adj_pvalue: float
    feature_minimal_log_abs_bayes_factor: float
    max_features_per_class: int
    device: int
    def check(self) -> None: ...

class OptionArrays:
    def __init__(
        self,
        include_features: _Indices,
        exclude_features: _Indices,
        feature_penalties: _Floats | None,
        inner_fold_of: _Codes | None,
        strata: _Indices | None,
        /,
    ) -> None: ...

class Models:
    def __init__(
        self, rows: NDArray[np.void], terms: NDArray[np.void], normalize: int, epsilon: float, /
    ) -> None: ...
    def scores(self, x: _Floats, names: Sequence[str] | None, /) -> _Floats: ...
    def assess(
        self,
        x: _Floats,
        labels: _Codes,
        options: BeamOptions,
        arrays: OptionArrays,
        n_threads: int,
        /,
    ) -> _Outcome: ...
    def importance(
        self, x: _Floats, labels: _Codes, n_permutations: int, seed: int, n_threads: int, /
    ) -> tuple[_Floats, BaseException | None]: ...

def beam(
    x: _Floats,
    labels: _Codes,
    names: Sequence[str] | None,
    options: BeamOptions,
    arrays: OptionArrays,
    n_threads: int,
    on_progress: _Listener,
    /,
) -> _Outcome: ...
def evaluate(scores: _Floats, calls: _Codes, labels: _Codes, /) -> dict[str, float]: ...
def split_folds(labels: _Codes, strata: _Indices | None, n_folds: int, seed: int, /) -> _Codes: ...
def family_bound(method: int, best_fit: float, n: int, alpha: float, /) -> float: ...
