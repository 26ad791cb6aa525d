"""What the tests share, fixtures aside."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import beamcore

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = Path(path).resolve() if (path := os.environ.get("BEAMCORE_REFERENCE")) else None
CLIENT_TESTS = ["abi_test", "wrapper_test", "bad_input_test", "out_of_memory_test"]


def lacking(what):
    """Skips a test that needs something optional, unless the run must be complete."""
    if os.environ.get("BEAMCORE_COMPLETE"):
        pytest.fail(f"BEAMCORE_COMPLETE is set, but this needs {what}")
    pytest.skip(f"needs {what}")


def reference_cases(pattern):
    """Parametrizes `case` with the content of each matching file of the reference material."""
    paths = sorted(REFERENCE.glob(f"cases/{pattern}")) if REFERENCE else []
    cases = [pytest.param(json.loads(path.read_text()), id=path.stem) for path in paths]
    if REFERENCE and not cases:
        raise FileNotFoundError(f"no cases/{pattern} under {REFERENCE}")

    def decorate(test):
        test = pytest.mark.parametrize("case", cases or [None])(test)
        return pytest.mark.usefixtures("reference")(test)

    return decorate


def run(*command, env=None, check=True, **options):
    """Runs a program, with this interpreter's own programs first on the PATH."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | {name: str(v) for name, v in (env or {}).items()}
    done = subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, text=True, **options
    )
    assert not check or done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    return done


def run_python(code, **options):
    return run(sys.executable, "-c", code, **options)


def gpu_name():
    try:
        return beamcore.cuda_device()
    except beamcore.DeviceError:
        return None


def found_by(classifier):
    """Everything that a search returned, in a form that compares bit for bit."""
    models = classifier.models_
    return (
        models.assign(model=models["model"].map(str)).to_numpy().tolist(),
        classifier.levels_.drop(columns="device").to_numpy().tolist(),
    )


def load_pls_case(case):
    table = np.loadtxt(REFERENCE / case["data"], delimiter=",", skiprows=1)
    return table[:, case["n_target_columns"] :], table[:, case["target_columns"]]


def make_regression(kind, n, p, q, seed):
    """X and Y, with X of a kind that is hard in one way."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    if kind == "smooth":
        X = np.cumsum(np.cumsum(X, axis=1), axis=1) + 30 * rng.normal(size=(n, 1))
    if kind == "low_rank":  # whole numbers, so that the rank is exactly 2
        X = (rng.integers(-9, 9, (n, 2)) @ rng.integers(-9, 9, (2, p))).astype(float)
    if kind == "degenerate":
        X[:, 0], X[:, 1], X[2:, 3] = 0.1, X[:, 2], 0.7
    Y = (X / X.std()) @ rng.normal(size=(p, q)) + 0.3 * rng.normal(size=(n, q))
    Y *= 3.0 ** np.arange(q)
    if kind == "dominant":
        X[:, seed % p] *= 1e8
    if kind == "graded":
        X *= rng.permutation(np.logspace(0, 5, p))
    if kind == "offset":
        X, Y = X + 1e7, Y + 1e5
    factor = {"tiny": 1e-150, "huge": 1e150}.get(kind, 1)
    return X * factor, Y * factor
