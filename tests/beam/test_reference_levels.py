"""Gpredomics's single levels and interval bounds, against the core's own functions."""

from collections import Counter

import numpy as np
import pytest

from beamcore import _core
from beamcore.beam import options
from support import gpu_name, reference_cases, run

EVERY_MODEL = 10**9


def run_program(native_build, *numbers, device="cpu"):
    emulated = device == "cuda" and gpu_name() == "emulated"
    program = native_build / "tests/cpp" / f"{'emulated_' * emulated}level_runner"
    text = " ".join(str(number) for part in numbers for number in np.ravel(part).tolist())
    return [line.split() for line in run(program, input=text).stdout.splitlines()]


def run_level(native_build, qin, case, n_kept=EVERY_MODEL, device="cpu"):
    """The pool, and the fit of each kept model by (features, language, data type), best first."""
    X, y = qin
    names, signs = zip(*case["features"], strict=True)
    general = case["general"]
    parents = [sorted(map(names.index, parent)) for parent in case.get("parents", [])]
    (n_models, device_used, *pool), *lines = run_program(
        native_build,
        options.METHOD("method", case["method"]),
        options.LANGUAGE.several("language", general["language"]),
        options.DATA_TYPE.several("data_type", general["data_type"]),
        options.METRIC("fit", general["fit"]),
        [general["k_penalty"], general.get("bias_penalty", 0.0)],
        case["max_nb_of_models"],
        10 if case.get("percent_filter") else 0.05,
        [options.DEVICE("device", device), case["k"], n_kept, len(y), len(names)],
        signs,
        y,
        X[list(names)],
        len(parents),
        parents,
        device=device,
    )
    fits = {
        (
            frozenset(names[int(feature)] for feature in features),
            options.LANGUAGE.names[int(language)],
            options.DATA_TYPE.names[int(data_type)],
        ): float(fit)
        for fit, language, data_type, *features in lines
    }
    assert len(fits) == len(lines) == min(n_kept, int(n_models))
    assert options.DEVICE.names[int(device_used)] == device
    return {names[int(feature)] for feature in pool}, fits


@reference_cases("beam/level_*.json")
def test_level_matches_gpredomics(case, native_build, qin, device):
    pool, fits = run_level(native_build, qin, case, device=device)
    expect = case["expect"]
    assert set().union(*(features for features, _, _ in fits)) == set(expect["features_used"])
    assert pool == set(expect.get("pool", pool))

    negative = {name for name, sign in case["features"] if sign < 0}
    if case["k"] > 1:  # Gpredomics drops these sets
        fits = {model: fit for model, fit in fits.items() if not model[0] <= negative}
    assert Counter(language for _, language, _ in fits) == expect["by_language"]
    assert np.mean(list(fits.values())) == pytest.approx(expect["mean_fit"], rel=1e-9)
    best_fits = [model["fit"] for model in expect["best"]] + [expect["next_fit"]]
    assert sorted(fits.values(), reverse=True)[:51] == pytest.approx(
        sorted(best_fits)[::-1], rel=1e-9
    )
    for model in expect["best"]:
        key = (frozenset(model["coef"]), model["language"], model["data_type"])
        assert fits[key] == pytest.approx(model["fit"], rel=1e-9)


@reference_cases("beam/level_*.json")
def test_streaming_keeps_exactly_the_best(case, native_build, qin, device):
    everything = run_level(native_build, qin, case)[1]
    best = run_level(native_build, qin, case, n_kept=50, device=device)[1]
    assert list(best.items()) == list(everything.items())[:50]


@reference_cases("beam/fbm.json")
def test_interval_bounds_match_gpredomics(case):
    for method, p, n, alpha, lower, _ in case["rows"]:
        bound = _core.family_bound(options.INTERVAL("method", method), p, n, alpha)
        assert bound == pytest.approx(lower, rel=1e-9, abs=1e-11)
