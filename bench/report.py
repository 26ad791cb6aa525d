"""Markdown for the results."""

import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path

import beamcore


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{beamcore.cpu_target()} kernels, Python {platform.python_version()}"
    )


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def ratio(slower: float, faster: float) -> str:
    value = slower / faster
    return f"{value:,.0f}×" if value >= 20 else f"{value:.1f}×"


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(cells: Sequence[str]) -> None:
    print()
    print_row(cells)
    print_row(["---"] * len(cells))
