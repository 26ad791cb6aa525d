"""Every model of one size of Qin2014's selected features, on the GPU and on the CPU."""

import os
from pathlib import Path
from typing import Any

import beamcore
from bench import workloads
from bench.report import duration, print_header, print_row, ratio
from bench.timing import Measurement, measure


def compare_devices(reference: Path) -> None:
    X, y = workloads.qin2014(reference)
    cores = len(os.sched_getaffinity(0))

    def run(k: int, data_type: str, **more: Any) -> Measurement:
        return measure("beamcore:BeamClassifier", workloads.whole_level(k, data_type) | more, X, y)

    print(f"\nGPU: {beamcore.cuda_device()}")
    print_header(["Every model of", "Models", "GPU", "CPU threads", "CPU", "Ratio", "Same result"])
    for k, data_type, thread_counts in [
        (4, "log", [cores, 10, 3, 1]),
        (4, "prev", [cores]),
        (5, "prev", [cores]),
    ]:
        gpu = run(k, data_type, device="cuda")
        name = f"{k} features, `ter`/`{data_type}`"
        cells = [name, f"{gpu.result['n_scored']:,}", duration(gpu.seconds)]
        for n_threads in thread_counts:
            cpu = run(k, data_type, n_threads=n_threads)
            same = "yes" if cpu.result["models"] == gpu.result["models"] else "NO"
            outcome = [duration(cpu.seconds), ratio(cpu.seconds, gpu.seconds), same]
            print_row([*cells, n_threads, *outcome])
