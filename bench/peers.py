"""Both searches beside the programs that they replace."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from beamcore import BeamClassifier, bve_pls
from bench import workloads
from bench.libn4m import real_n4m
from bench.report import duration, print_header, print_row, ratio
from bench.timing import Measurement, measure

THREADS = (1, 3, 10)
_N4M_SIMPLS = 1
# Seconds on one thread of the machine that the reference material was made on.
_N4M_ON_GASOLINE = 2.08
_R_SECONDS = [("gasoline", 5, 0.051), ("gasoline", 10, 0.082), ("mayonnaise", 10, 4.38)]
_OWN_COLUMNS = [*(f"{n} thread{'s' * (n > 1)}" for n in THREADS), "Ratio", "Peak MB (added)"]


def compare_bve(reference: Path) -> None:
    print_header(["BVE", "n4m", *_OWN_COLUMNS, "Jaccard"])
    for name, parameters, X, y in workloads.bve_work(reference):
        peer = _measure_n4m(parameters, X, y)
        own = _on_threads("beamcore:BVE", parameters, X, y)
        theirs, ours = set(peer.result["selected"]), set(own[0].result["selected"])
        jaccard = len(theirs & ours) / len(theirs | ours)
        print_row([name, duration(peer.seconds), *_own_cells(own, peer.seconds), f"{jaccard:.2f}"])


def compare_bve_pls(reference: Path) -> None:
    """R's times were recorded elsewhere, and are scaled by how fast n4m runs here and ran there."""
    X, y = workloads.spectra(reference, "gasoline")
    slowdown = _measure_n4m({"n_components": 5, "n_steps": 10}, X, y).seconds / _N4M_ON_GASOLINE
    print_header(["`bve_pls`", "R (recorded)", "R (estimate)", *_OWN_COLUMNS])
    for name, n_components, recorded in _R_SECONDS:
        X, y = workloads.spectra(reference, name)
        target = pd.Categorical(y) if name == "mayonnaise" else y
        own = _on_threads("bench.peers:BvePls", {"n_components": n_components}, X, target)
        estimate = recorded * slowdown
        times = [duration(recorded), duration(estimate)]
        print_row([f"{name}, {n_components} components", *times, *_own_cells(own, estimate)])


class BvePls:
    """The function, in the shape that is timed."""

    def __init__(self, **parameters: Any) -> None:
        self.parameters = parameters

    def fit(self, X: Any, y: Any) -> None:
        self.selected_indices_ = bve_pls(X, y, **self.parameters)


def _measure_n4m(parameters: dict[str, Any], X: Any, y: Any) -> Measurement:
    if not parameters.get("scale_x"):
        return measure("n4m.feature_selection.wrapper:BVE", parameters, X, y, path=real_n4m())
    # Only its C interface scales.
    library = {"library": str(real_n4m() / "n4m/lib/libn4m.so.2"), "solver": _N4M_SIMPLS}
    return measure("bench.libn4m:Selector", parameters | library, X, y)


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
