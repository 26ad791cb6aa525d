"""Both searches beside the programs that they replace."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from beamcore import BeamClassifier
from bench import workloads
from bench.report import duration, print_header, print_row, ratio
from bench.timing import Measurement, measure

THREADS = (1, 3, 10)
N4M_REQUIREMENTS = ["nirs4all-methods==1.3.8", "scikit-learn"]
_N4M_VENV = Path(__file__).resolve().parents[1] / "build/n4m-venv"
_OWN_COLUMNS = [*(f"{n} thread{'s' * (n > 1)}" for n in THREADS), "Ratio", "Peak MB (added)"]


def n4m_python() -> str:
    """An interpreter with the real n4m, in an environment of its own."""
    python = _N4M_VENV / "bin/python"
    if not (_N4M_VENV / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", _N4M_VENV], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *N4M_REQUIREMENTS], check=True)
        (_N4M_VENV / "ready").touch()
    return str(python)


def compare_bve(reference: Path) -> None:
    print_header(["BVE", "n4m", *_OWN_COLUMNS, "Jaccard"])
    for name, parameters, X, y in workloads.bve_work(reference):
        peer = measure("n4m.feature_selection.wrapper:BVE", parameters, X, y, n4m_python())
        own = _on_threads("beamcore:BVE", parameters, X, y)
        theirs, ours = set(peer.result["selected"]), set(own[0].result["selected"])
        jaccard = len(theirs & ours) / len(theirs | ours)
        print_row([name, duration(peer.seconds), *_own_cells(own, peer.seconds), f"{jaccard:.2f}"])


def compare_beam(reference: Path) -> None:
    recorded = json.loads((reference / "cases/beam/timings.json").read_text())["configs"]
    X, y = workloads.qin2014(reference)
    print_header(["Beam", "Gpredomics (estimate)", *_OWN_COLUMNS, "Models (its)", "Fit (its)"])
    for name in workloads.BEAM_CONFIGS:
        peer = recorded[name]
        estimate = _estimate_gpredomics(reference, peer)
        parameters = BeamClassifier.from_config(reference / peer["config"]).get_params()
        own = _on_threads("beamcore:BeamClassifier", parameters, X, y)
        agreement = [
            f"{own[0].result['n_scored']:,} ({peer['models_scored']:,})",
            f"{own[0].result['fit']:.4f} ({peer['best_fit']:.4f})",
        ]
        print_row([f"`{name}`", duration(estimate), *_own_cells(own, estimate), *agreement])


def _on_threads(estimator: str, parameters: dict[str, Any], X: Any, y: Any) -> list[Measurement]:
    runs = [measure(estimator, parameters | {"n_threads": n}, X, y) for n in THREADS]
    if any(run.result != runs[0].result for run in runs):
        raise AssertionError(f"{estimator} gave different results on {THREADS} threads")
    return runs


def _own_cells(own: list[Measurement], peer_seconds: float) -> list[str]:
    memory = f"{own[0].peak_mb:.0f} ({own[0].added_mb:.0f})"
    return [*(duration(run.seconds) for run in own), ratio(peer_seconds, own[0].seconds), memory]


def _estimate_gpredomics(reference: Path, recorded: dict[str, Any]) -> float:
    """Its recorded time, scaled by how fast a plain scoring loop runs here and ran there."""
    data = reference / "data/qin2014"
    with tempfile.TemporaryDirectory() as folder:
        yardstick = Path(folder) / "yardstick"
        source = reference / "cases/beam/naive_baseline.cpp"
        subprocess.run(["g++", "-O2", "-o", yardstick, source], check=True)
        command = [
            yardstick,
            data / "Xtrain.tsv",
            data / "Ytrain.tsv",
            *recorded["baseline_args"].split(),
        ]
        runs = [json.loads(subprocess.check_output(command))["us_per_model"] for _ in range(3)]
    microseconds: float = (
        statistics.median(runs) * recorded["ratio_to_baseline"] * recorded["models_scored"]
    )
    return microseconds / 1e6
