"""Work that the peers cannot do, and how it spreads over threads."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import beamcore
from bench import workloads
from bench.report import duration, print_header, print_row
from bench.timing import measure

_THREADS = (1, 2, 3, 10)


class Validated:
    """``validate``, in the shape that is timed."""

    def __init__(self, n_threads: int, **settings: Any) -> None:
        self._n_threads, self._settings = n_threads, settings

    def fit(self, X: Any, y: Any) -> None:
        search = beamcore.BeamClassifier(n_threads=self._n_threads)
        self.score_ = beamcore.validate(search, X, y, **self._settings).score


def measure_large_work(reference: Path) -> None:
    """The serial share is Amdahl's, from one and two threads, so it needs two cores."""
    counts = [f"{n} thread{'s' * (n > 1)}" for n in _THREADS]
    print_header(["Work", *counts, "Added MB", "Gain of 2", "Serial share", "10 cores (projected)"])
    for name, estimator, settings, X, y in _work(reference):
        runs = [measure(estimator, settings | {"n_threads": n}, X, y) for n in _THREADS]
        if any(run.result != runs[0].result for run in runs):
            raise AssertionError(f"{name} gave different results on {_THREADS} threads")
        gain = runs[0].seconds / runs[1].seconds
        serial = min(max(2 / gain - 1, 0), 1)
        projected = 1 / (serial + (1 - serial) / 10)
        figures = [f"{runs[0].added_mb:.0f}", f"{gain:.2f}×", f"{serial:.0%}", f"{projected:.1f}×"]
        print_row([name, *(duration(run.seconds) for run in runs), *figures])
    forest = measure(
        "sklearn.ensemble:RandomForestClassifier", {"n_estimators": 500}, *_cirrhosis(reference)
    )
    print_row(["A 500-tree forest on cirrhosis", duration(forest.seconds), *[""] * 7])


def _work(reference: Path) -> Iterator[tuple[str, str, dict[str, Any], Any, Any]]:
    beam, qin, cirrhosis = (
        "beamcore:BeamClassifier",
        workloads.qin2014(reference),
        _cirrhosis(reference),
    )
    yield "Every 4-feature `prev` model (2.3e9)", beam, workloads.whole_level(4, "prev"), *qin
    yield "Every 3-feature `log` model (1.9e7)", beam, workloads.whole_level(3, "log"), *qin
    spectra = beamcore.datasets.simulate_spectra(n_samples=200, n_features=2000)
    path = {"n_components": 5, "n_steps": None}
    yield "A whole BVE path, 200×2000", "beamcore:BVE", path, spectra.X, spectra.y
    shuffles = {"n_permutations": 200}
    yield "Validation with 200 permutations", "bench.large:Validated", shuffles, *cirrhosis
    yield "The scorecard on cirrhosis", "beamcore:BaggedBeamClassifier", {}, *cirrhosis


def _cirrhosis(reference: Path) -> tuple[Any, Any]:
    folder = reference / "data/examples/cirrhosis"
    study = beamcore.read_cohort(folder / "X.tsv.gz", folder / "y.tsv")
    return study.X, study.y
