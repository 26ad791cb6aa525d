"""Every model of one size of Qin2014's selected features, on the GPU and on the CPU."""

import contextlib
import os
import time
from pathlib import Path
from typing import Any

import beamcore
from bench import workloads
from bench.report import duration, print_header, print_row, ratio
from bench.timing import Measurement, measure

Level = tuple[int, str, str]
_ON_BOTH = [(4, "ter", "log"), (4, "ter", "prev")]
_ON_GPU_ALONE = (5, "ter", "prev")
_PATIENCE = 80  # seconds


class Projected:
    """A search that is stopped once it has run long, and whose time is projected from there."""

    def __init__(self, **parameters: Any) -> None:
        self._classifier = beamcore.BeamClassifier(**parameters, on_progress=self._watch)
        self._start = 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._classifier, name)

    def fit(self, X: Any, y: Any) -> None:
        self._start = time.perf_counter()
        with contextlib.suppress(TimeoutError):
            self._classifier.fit(X, y)

    def _watch(self, progress: beamcore.Progress) -> None:
        seconds = time.perf_counter() - self._start
        if seconds > _PATIENCE and progress.fraction < 1:
            self.projected_seconds_ = seconds / progress.fraction
            raise TimeoutError


def compare_devices(reference: Path) -> None:
    X, y = workloads.qin2014(reference)
    cores = len(os.sched_getaffinity(0))

    def run(k: int, language: str, data_type: str, **more: Any) -> Measurement:
        parameters = workloads.whole_level(k, data_type) | {"language": language} | more
        return measure("bench.gpu:Projected", parameters, X, y)

    print(f"\nGPU: {beamcore.cuda_device()}")
    print_header(["Every model of", "Models", "GPU", "CPU threads", "CPU", "Ratio", "Same result"])
    on_gpu: dict[Level, Measurement] = {}
    for level, n_threads in [
        *((level, cores) for level in _ON_BOTH),
        (_ON_GPU_ALONE, None),
        *((_ON_BOTH[0], n_threads) for n_threads in (10, 3, 1)),
    ]:
        gpu = on_gpu.get(level) or on_gpu.setdefault(level, run(*level, device="cuda"))
        name = "{} features, `{}`/`{}`".format(*level)
        cells = [name, f"{gpu.result['n_scored']:,}", duration(gpu.seconds)]
        if n_threads is None:
            print_row([*cells, "", "not run", "", ""])
            continue
        cpu = run(*level, n_threads=n_threads)
        if seconds := cpu.result.get("projected_seconds"):
            outcome = [f"{duration(seconds)} (projected)", ratio(seconds, gpu.seconds), ""]
        else:
            same = "yes" if cpu.result["models"] == gpu.result["models"] else "NO"
            outcome = [duration(cpu.seconds), ratio(cpu.seconds, gpu.seconds), same]
        print_row([*cells, n_threads, *outcome])
