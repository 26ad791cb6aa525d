"""The same search from each language, and the commands from start to end, on simulated data."""

import functools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import beamcore
from beamcore import datasets
from bench import bindings
from bench.report import duration, print_header, print_row
from bench.timing import times_of

_SPECTRA = [(80, 700), (600, 1500), (20_000, 150)]
_COHORTS = [(150, 800), (3000, 5000)]
_IN_R = """library(beamcore, lib.loc = ".")
D <- matrix(readBin("table.bin", "double", {n} * ({p} + 1)), {n})
X <- D[, 1:{p}]; y <- D[, {p} + 1]
now <- function() as.double(Sys.time())
timed <- function(run) {{ start <- now(); bve_select(X, y, 5); now() - start }}
cat(min(sapply(1:5, timed)))"""
_IN_OCTAVE = """D = fread(fopen("table.bin"), [{n}, Inf], "double");
X = D(:, 1:end-1); y = D(:, end);
for run = 1:5, tic; bve_select(X, y, 5); seconds(run) = toc; end; disp(min(seconds))"""


def compare_interfaces(_: Path) -> None:
    """All use the Python package's copy of the library, on one thread."""
    with tempfile.TemporaryDirectory() as name:
        folder, prefix = Path(name), beamcore.get_prefix()
        bindings.build_r(folder, prefix)
        bindings.build_octave(folder, prefix)
        source = Path(__file__).with_name("from_c.c")
        _output(folder, "cc", "-O2", "-o", "from_c", source, *bindings.link_flags(prefix))
        print_header(["Search", "Python", "C", "R", "Octave", "Command", "`beamcore predict`"])
        for n, p in _SPECTRA:
            _compare(folder, "bve", datasets.simulate_spectra(n_samples=n, n_features=p))
        for n, p in _COHORTS:
            _compare(folder, "beam", datasets.simulate_cohort(n_samples=n, n_features=p))


def _compare(folder: Path, search: str, data: Any) -> None:
    (n, p), output = data.X.shape, functools.partial(_output, folder)
    is_bve = search == "bve"
    y = data.y if is_bve else data.y == data.y.max()
    np.column_stack([data.X, y]).T.astype(float).tofile(folder / "table.bin")
    estimator = beamcore.BVE(n_components=5) if is_bve else beamcore.BeamClassifier()
    in_python = min(times_of(estimator.set_params(n_threads=1), data.X, data.y))
    calls = [duration(in_python), duration(float(output("./from_c", search, n, p)))]
    for program, code in ((bindings.R, _IN_R), (bindings.OCTAVE, _IN_OCTAVE)):
        calls.append(duration(float(output(*program, code.format(n=n, p=p)))) if is_bve else "")

    data.X.assign(outcome=data.y).to_csv(folder / "table.csv", float_format="%.6g")
    fit = [search, "table.csv", "--target" if is_bve else "--labels", "outcome", "--force"]
    for arguments in ([*fit, "--out", "out"], ["predict", "out/model.json", "table.csv"]):
        start = time.perf_counter()
        output(sys.executable, "-m", "beamcore", *arguments)
        calls.append(duration(time.perf_counter() - start))
    print_row([f"{'BVE' if is_bve else 'Beam'}, {n:,}×{p:,}", *calls])


def _output(folder: Path, *command: object) -> str:
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.check_output(
        list(map(str, command)), cwd=folder, env=environment, stderr=subprocess.DEVNULL, text=True
    )
