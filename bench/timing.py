"""Times one fit in a process of its own, so that its peak memory is its own too.

Run as a module, this reads a pickled job from stdin and prints a Measurement as JSON.
"""

import importlib
import json
import pickle
import re
import statistics
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

_SECONDS_TO_FILL = 1.5
_MOST_RUNS = 50
_LONG_RUN = 10


@dataclass(frozen=True)
class Measurement:
    seconds: float  # the median wall time of a whole `fit` call
    n_runs: int
    peak_mb: float  # of the whole process
    added_mb: float  # above the imports and the data
    result: dict[str, Any]


def measure(
    estimator: str, parameters: dict[str, Any], X: Any, y: Any, path: Path | None = None
) -> Measurement:
    """`estimator` is ``module:class``, looked for in `path` first."""
    job = pickle.dumps((estimator, parameters, X, y, path))
    done = subprocess.run(
        [sys.executable, "-m", __name__], input=job, stdout=subprocess.PIPE, check=True
    )
    return Measurement(**json.loads(done.stdout))


def _memory_mb(field: str) -> float:
    match = re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(match[1]) / 1000 if match else float("nan")


def _result_of(fitted: Any) -> dict[str, Any]:
    if hasattr(fitted, "selected_indices_"):
        return {"selected": fitted.selected_indices_.tolist()}
    if not hasattr(fitted, "best_fit_"):
        return {name: str(getattr(fitted, name, None)) for name in ("score_", "scorecard_")}
    return {
        "fit": fitted.best_fit_,
        "n_scored": fitted.n_models_scored_,
        "devices": sorted(set(fitted.levels_["device"])),
        "models": [
            f"{fit!r} {model}" for fit, model in fitted.models_[["fit", "model"]].to_numpy()
        ],
    }


def _needs_another_run(times: list[float]) -> bool:
    """The first run also warms caches or starts a GPU, so a short one is never the median."""
    if not times or (times[0] < _LONG_RUN and len(times) < 3):
        return True
    return sum(times) < _SECONDS_TO_FILL and len(times) < _MOST_RUNS


def times_of(estimator: Any, X: Any, y: Any) -> list[float]:
    times: list[float] = []
    while _needs_another_run(times):
        start = time.perf_counter()
        estimator.fit(X, y)
        times.append(time.perf_counter() - start)
    return times


def _run_job() -> Measurement:
    name, parameters, X, y, path = pickle.load(sys.stdin.buffer)
    if path is not None:
        sys.path.insert(0, str(path))
    module, _, attribute = name.partition(":")
    estimator = getattr(importlib.import_module(module), attribute)(**parameters)
    before = _memory_mb("VmRSS")
    times = times_of(estimator, X, y)
    peak = _memory_mb("VmHWM")
    return Measurement(
        statistics.median(times), len(times), peak, peak - before, _result_of(estimator)
    )


if __name__ == "__main__":
    print(json.dumps(asdict(_run_job())))
