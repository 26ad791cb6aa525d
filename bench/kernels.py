"""How near each main kernel comes to the processor's peak.

The count is of the vector operations that the method cannot do without. The time is of a whole fit
in which that kernel does nearly all the work.
"""

import math
import subprocess
import tempfile
from pathlib import Path

import beamcore
from bench import workloads
from bench.report import duration, print_header, print_row
from bench.timing import measure

_VECTOR_BYTES = {"baseline": 16, "avx2": 32, "avx512": 64}
_BLOCK_BYTES = 32
_OPERATIONS_TO_COUNT_A_BLOCK = 9
# Per element: the tridiagonal product, a removed column, a norm and a prediction.
_OPERATIONS_TO_ADD_A_COMPONENT = 3 + 2 + 1 + 1


def compare_with_peak(reference: Path) -> None:
    width = _VECTOR_BYTES[beamcore.cpu_target()]
    whole_rate, real_rate = _peak_rates(width)
    print_header(["Kernel", "Work", "Time", "Vector operations a second", "Peak", "Share"])

    def show(kernel: str, work: str, seconds: float, operations: float, peak: float) -> None:
        rates = (f"{rate / 1e9:.1f}e9" for rate in (operations / seconds, peak))
        print_row([kernel, work, duration(seconds), *rates, f"{operations / seconds / peak:.0%}"])

    X, y = workloads.qin2014(reference)
    n, k = len(X), 3
    stages = math.ceil(math.log2(n)) * (math.ceil(math.log2(n)) + 1) / 2
    for kernel, data_type, each in (
        ("Counting bits", "prev", k * _OPERATIONS_TO_COUNT_A_BLOCK * _BLOCK_BYTES / width),
        ("Sorting", "log", n * stages / (width / 4)),
    ):
        level = workloads.whole_level(k, data_type) | {"n_threads": 1}
        run = measure("beamcore:BeamClassifier", level, X, y)
        show(
            kernel,
            f"Every 3-feature `{data_type}` model",
            run.seconds,
            each * run.result["n_scored"],
            whole_rate,
        )

    n, p, a, n_steps = 150, 1000, 10, 100
    rank = 2 * n // 3
    each = rank * (a - 1) * (_OPERATIONS_TO_ADD_A_COMPONENT + a)
    settings = {"n_components": a, "n_steps": n_steps, "n_threads": 1}
    run = measure("beamcore:BVE", settings, *workloads.normal_columns(n, p))
    n_fits = 3 * sum(range(p - n_steps + 1, p + 1))
    show(
        "Screening removals",
        f"{n}×{p}, {n_steps} steps",
        run.seconds,
        each * n_fits / (width / 8),
        real_rate,
    )


def _peak_rates(width: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder) / "peak", Path(__file__).with_name("peak.cpp")
        options = ["-O2", "-march=native", f"-DVECTOR_BYTES={width}"]
        subprocess.run(["g++", *options, "-o", program, source], check=True)
        runs = [subprocess.check_output([program]).split() for _ in range(3)]
    return [max(map(float, rates)) for rates in zip(*runs, strict=True)]
