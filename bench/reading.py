"""Reading tables of about 100 MB, beside ``pandas.read_csv``."""

import functools
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from beamcore import read_table
from bench.report import duration, print_header, print_row


def compare_reading(_: Path) -> None:
    print_header(["Table", "MB", "`pandas.read_csv`", "`read_table`", "Ratio"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, table in _tables():
            table.to_csv(path)
            readers = (
                functools.partial(pd.read_csv, path, index_col=0),
                functools.partial(read_table, path),
            )
            theirs, ours = np.median(
                [[timeit.timeit(read, number=1) for read in readers] for _ in range(3)], axis=0
            )
            size = f"{path.stat().st_size / 1e6:.0f}"
            print_row([name, size, duration(theirs), duration(ours), f"{ours / theirs:.2f}"])


def _tables() -> Iterator[tuple[str, pd.DataFrame]]:
    rng = np.random.default_rng(0)
    counts = (rng.random((46_000, 1000)) < 0.1) * rng.integers(999, size=(46_000, 1000))
    yield (
        "46,000 OTUs by 1,000 samples",
        pd.DataFrame(counts).add_prefix("OTU_", axis=0).add_prefix("S"),
    )
    for n, p in ((11_000, 1000), (220, 50_000), (110_000, 100), (1_000_000, 10)):
        spectra = pd.DataFrame(rng.random((n, p)).round(6), columns=np.arange(p) + 400)
        yield f"{n:,} spectra by {p:,} columns", spectra.add_prefix("S", axis=0)
