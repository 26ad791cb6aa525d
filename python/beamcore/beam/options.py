"""The beam search's settings, by the names that users give them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from beamcore import _core
from beamcore.common.settings import (
    Choice,
    Converter,
    SettingError,
    fill,
    real_number,
    switch,
    whole_number,
)

_REGRESSION = "since beamcore's beam search classifies and does not regress"
_OTHER_SEARCH = "which no beam search builds"

METHOD = Choice(
    _core.METHODS,
    aliases={"combinatorial": "LimitedExhaustive", "incremental": "ParallelForward"},
)
LANGUAGE = Choice(
    _core.LANGUAGES,
    aliases={"binary": "bin", "ternary": "ter"},
    refused=dict.fromkeys(["pow2", "generic", "mcmc_generic"], _OTHER_SEARCH),
)
DATA_TYPE = Choice(
    _core.DATA_TYPES, aliases={"prevalence": "prev", "z": "zscore", "standardized": "zscore"}
)
METRIC = Choice(
    _core.METRICS,
    aliases={"f1": "f1_score"},
    refused=dict.fromkeys(["spearman", "pearson", "rmse", "mutual_information"], _REGRESSION),
)
INTERVAL = Choice(_core.INTERVALS, aliases={"binomial": "wald", "blaise": "wald_continuity"})
TEST = Choice(_core.TESTS, aliases={"student_t": "studentt", "student": "studentt"})
DEVICE = Choice(_core.DEVICES)
_NORMALIZATION = Choice(_core.NORMALIZATIONS)

_NO_COLUMNS = np.empty(0, dtype=np.int64)
NO_ARRAYS = _core.OptionArrays(_NO_COLUMNS, _NO_COLUMNS, None, None, None)


def normalization(name: str, value: object) -> int:
    return _NORMALIZATION(name, "none" if value is None else value)


def _lower_limit(name: str, value: object) -> float:
    return -math.inf if value is None else real_number(name, value)


def _upper_count(name: str, value: object) -> int:
    return 0 if value is None else whole_number(name, value)


def _fold_count(name: str, value: Any) -> int:
    return len(np.unique(value)) if np.ndim(value) else whole_number(name, value)


_CONVERTERS: dict[str, Converter] = {
    "method": METHOD,
    "language": LANGUAGE.several,
    "data_type": DATA_TYPE.several,
    "normalize": normalization,
    "epsilon": real_number,
    "metric": METRIC,
    "k_penalty": real_number,
    "fr_penalty": real_number,
    "bias_penalty": real_number,
    "user_penalties_weight": real_number,
    "overfit_penalty": real_number,
    "inner_folds": _fold_count,
    "threshold_ci_n_bootstrap": whole_number,
    "threshold_ci_alpha": real_number,
    "threshold_ci_frac_bootstrap": real_number,
    "threshold_ci_penalty": real_number,
    "seed": whole_number,
    "keep_trace": switch,
    "k_start": whole_number,
    "k_stop": whole_number,
    "best_models_criterion": real_number,
    "fbm_ci_method": INTERVAL,
    "max_nb_of_models": _upper_count,
    "min_beam_width": whole_number,
    "narrow_pool": switch,
    "n_models_kept": whole_number,
    "feature_selection_method": TEST,
    "feature_minimal_prevalence_pct": real_number,
    "feature_minimal_feature_value": _lower_limit,
    "feature_maximal_adj_pvalue": real_number,
    "feature_minimal_log_abs_bayes_factor": real_number,
    "max_features_per_class": _upper_count,
    "device": DEVICE,
}


def beam_options(parameters: Mapping[str, Any], *, for_search: bool = True) -> _core.BeamOptions:
    """Options for the core. For a search they are checked, and a SettingError names the fault."""
    options = _core.BeamOptions()
    fill(
        options, {name: _CONVERTERS[name] for name in _CONVERTERS if name in parameters}, parameters
    )
    try:
        if for_search:
            options.check()
    except ValueError as error:
        name, _, problem = str(error).partition(" ")  # the C ABI promises this form
        raise SettingError(name, problem) from None
    return options
