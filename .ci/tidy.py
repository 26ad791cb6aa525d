"""Runs clang-tidy on every C and C++ source, and through them on every header."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pybind11

ROOT = Path(__file__).resolve().parents[1]
NATIVE_BUILD = ROOT / "build/native"
DATABASE = ROOT / "build/tidy"
GCC_ONLY = r"-fno-(predictive-commoning|tree-loop-distribute-patterns)"
COMPILERS = {".c": "cc", ".cpp": "c++ -std=c++17"}


def output_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def system_includes(*folders: object) -> str:
    return " ".join(f"-isystem {folder}" for folder in folders)


def commands_outside_cmake() -> dict[Path, str]:
    """For the sources that a plain CMake build leaves out."""
    flags = {
        "bench": "-DVECTOR_BYTES=16",
        "cpp/bindings/python": system_includes(
            pybind11.get_include(), sysconfig.get_path("include")
        ),
        "cpp/bindings/octave": "-DHAVE_OCTAVE "
        + output_of("mkoctfile", "-p", "INCFLAGS").replace("-I", "-isystem "),
        "cpp/bindings/r/src": output_of("R", "CMD", "config", "--cppflags").replace(
            "-I", "-isystem "
        ),
    }
    return {
        source: f"{COMPILERS[source.suffix]} -I{ROOT}/cpp/include {more} -c {source}"
        for folder, more in flags.items()
        for source in (ROOT / folder).iterdir()
        if source.suffix in COMPILERS
    }


def tidy(source: Path) -> bool:
    done = subprocess.run(
        ["clang-tidy", "--quiet", "-p", DATABASE, source], capture_output=True, text=True
    )
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    # A kernel is compiled once per CPU target, and the last command, for the widest, is checked.
    built = json.loads((NATIVE_BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): re.sub(GCC_ONLY, "", entry["command"]) for entry in built}
    commands |= commands_outside_cmake()
    sources = [
        path
        for top in ("bench", "cpp", "tests")
        for path in (ROOT / top).rglob("*")
        if path.suffix in COMPILERS
    ]
    if unknown := [str(source) for source in sources if source not in commands]:
        sys.exit(f"No compile command for {', '.join(unknown)}. Run `make test` first.")
    DATABASE.mkdir(exist_ok=True)
    entries = [
        {"directory": str(NATIVE_BUILD), "file": str(s), "command": commands[s]} for s in sources
    ]
    (DATABASE / "compile_commands.json").write_text(json.dumps(entries))
    chosen = [Path(name).resolve() for name in sys.argv[1:]] or sources
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        n_failed = list(pool.map(tidy, chosen)).count(False)
    print(f"clang-tidy: {len(chosen)} files checked, {n_failed} with findings")
    return 1 if n_failed else 0


if __name__ == "__main__":
    sys.exit(main())
