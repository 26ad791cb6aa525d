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
