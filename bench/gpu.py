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

    def run(k: int, language: str, data_type: str, **more: Any) -> Measurement:
        level = {"k_start": k, "k_stop": k, "max_nb_of_models": 0, "normalize": None}
        parameters = level | {"language": language, "data_type": data_type} | more
        return measure("beamcore:BeamClassifier", parameters, X, y)

    print(f"\nGPU: {beamcore.cuda_device()}")
    print_header(["Every model of", "Models", "GPU", "CPU threads", "CPU", "Ratio", "Same result"])
    for k, language, data_type, threads in [
        (4, "ter", "log", (cores, 10, 3, 1)),
        (4, "ratio", "log", (cores,)),
        (4, "ter", "prev", (cores,)),
        (5, "ter", "prev", ()),
    ]:
        gpu = run(k, language, data_type, device="cuda")
        name = f"{k} features, `{language}`/`{data_type}`"
        cells = [name, f"{gpu.result['n_scored']:,}", duration(gpu.seconds)]
        for n_threads in threads:
            cpu = run(k, language, data_type, n_threads=n_threads)
            same = "yes" if cpu.result["models"] == gpu.result["models"] else "NO"
            print_row(
                [*cells, n_threads, duration(cpu.seconds), ratio(cpu.seconds, gpu.seconds), same]
            )
        if not threads:
            print_row([*cells, "", "not run", "", ""])
