"""Builds the R package and the MEX function against a copy of the C library."""

import os
import shutil
import subprocess
from pathlib import Path

_SOURCES = Path(__file__).resolve().parents[1] / "cpp/bindings"

R = ("Rscript", "-e")
OCTAVE = ("octave-cli", "--no-history", "--eval")


def link_flags(prefix: str) -> list[str]:
    return [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lbeamcore"]


def build_r(folder: Path, prefix: str) -> None:
    source = shutil.copytree(_SOURCES / "r", folder / "source")
    command = ["R", "CMD", "INSTALL", f"--library={folder}", str(source)]
    environment = os.environ | {"BEAMCORE_PREFIX": prefix}
    subprocess.run(command, env=environment, check=True, capture_output=True)


def build_octave(folder: Path, prefix: str) -> None:
    command = ["mkoctfile", "--mex", str(_SOURCES / "octave/bve_select.cpp"), *link_flags(prefix)]
    subprocess.run(command, cwd=folder, check=True)
