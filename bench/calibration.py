"""Whether validation's intervals cover the truth, and its p-values keep their level."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from beamcore import BVE, BeamClassifier, datasets, validate
from bench.report import print_header, print_row

_N_STUDIES = 400
_N_PERMUTATIONS = 19
_POPULATION = 4000
_SEARCH = BeamClassifier(k_stop=6, max_nb_of_models=500, n_threads=1)
_SELECTOR = BVE(n_components=6, n_steps=None, interval_size=5, seed=0, choose="best", n_threads=1)


class Scenario(NamedTuple):
    estimator: Any
    population: Callable[[], tuple[Any, Any]]
    n_samples: int
    visits: int = 1  # of each subject
    is_null: bool = False


@functools.cache
def _cohort(effect: float) -> tuple[Any, Any]:
    cohort = datasets.simulate_cohort(n_samples=_POPULATION, n_features=150, effect=effect)
    return cohort.X.to_numpy(float), cohort.y.to_numpy()


@functools.cache
def _spectra(has_signal: bool) -> tuple[Any, Any]:
    spectra = datasets.simulate_spectra(n_samples=_POPULATION, n_features=100, noise=0.01)
    y = spectra.y.to_numpy()
    return spectra.X.to_numpy(), y if has_signal else np.random.default_rng(1).permutation(y)


_SCENARIOS = {
    "Beam, no signal, 100 samples": Scenario(_SEARCH, functools.partial(_cohort, 0), 100, 1, True),
    "Beam, no signal, 40 subjects seen 3 times": Scenario(
        _SEARCH, functools.partial(_cohort, 0), 40, 3, True
    ),
    "Beam, weak signal, 100 samples": Scenario(_SEARCH, functools.partial(_cohort, 1), 100),
    "Beam, strong signal, 50 samples": Scenario(_SEARCH, functools.partial(_cohort, 3), 50),
    "Beam, strong signal, 300 samples": Scenario(_SEARCH, functools.partial(_cohort, 3), 300),
    "BVE, no signal, 60 samples": Scenario(
        _SELECTOR, functools.partial(_spectra, False), 60, 1, True
    ),
    "BVE, signal, 60 samples": Scenario(_SELECTOR, functools.partial(_spectra, True), 60),
}


def measure_calibration(_: Path) -> None:
    """The truth is the score, on the rest of the population, of a fit to the whole study."""
    print_header(["Studies", "Selection score", "Out of fold", "Truth", "Covered", "p ≤ 0.05"])
    for name, scenario in _SCENARIOS.items():
        runs = joblib.Parallel(-1)(joblib.delayed(_study)(name, seed) for seed in range(_N_STUDIES))
        *scores, covered, rejected = np.mean(runs, axis=0)
        cells = [*(f"{score:.3f}" for score in scores), f"{covered:.1%}"]
        print_row([name, *cells, f"{rejected:.1%}" if scenario.is_null else ""])


def _study(name: str, seed: int) -> list[float]:
    estimator, population, n_samples, visits, is_null = _SCENARIOS[name]
    rng, (all_X, all_y) = np.random.default_rng(seed), population()
    drawn, rest = np.split(rng.permutation(_POPULATION), [n_samples])
    rows = drawn.repeat(visits)
    X, y, groups = all_X[rows], all_y[rows], rows if visits > 1 else None
    if visits > 1:
        X = X * rng.lognormal(0, 0.3, X.shape)
    result = validate(estimator, X, y, 5, groups, _N_PERMUTATIONS * is_null, seed=seed)
    model = clone(estimator).fit(X, y, groups)
    if result.metric == "AUC":
        truth = roc_auc_score(all_y[rest], model.decision_function(all_X[rest]))
    else:
        truth = np.sqrt(np.mean((model.predict(all_X[rest]) - all_y[rest]) ** 2))
    is_covered = result.interval[0] <= truth <= result.interval[1]
    return [result.selection_score, result.score, truth, is_covered, (result.p_value or 1) <= 0.05]
