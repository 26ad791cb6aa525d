"""Each way of installing, in a clean environment outside the checkout."""

import itertools
import platform
import sys
import tomllib

import pytest

from support import CLIENT_TESTS, ROOT, run

# What the core's results depend on, and what reads, saves and reports them.
WITH_OLD_LIBRARIES = [
    "beam/test_classifier.py",
    "beam/test_config.py",
    "cli/test_commands.py",
    "files",
    "pls/test_bve.py",
    "test_estimators.py",
    "test_plots.py",
    "validation/test_validate.py",
]


def environment(folder):
    run(sys.executable, "-m", "venv", folder / "venv")
    return folder / "venv/bin/python"


def assert_the_demo_runs(python):
    folder = python.parents[2]
    run(python.with_name("beamcore"), "demo", "--out", "demo", cwd=folder)
    assert len(list(folder.glob("demo/*/report.html"))) == 2


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    """Built from the sdist, repaired, and installed with the lowest versions that it declares."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    run("auditwheel", "repair", "--wheel-dir", folder / "repaired", *folder.glob("*.whl"))
    (wheel,) = folder.glob("repaired/*manylinux*.whl")
    python = environment(folder)
    pip = [python, "-m", "pip", "install", "--prefer-binary"]
    run(*pip, f"{wheel}[all]", *lowest_versions(), "hypothesis", "openpyxl", "pytest")
    return python


def lowest_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (project["optional-dependencies"][name] for name in ("biom", "dask", "parquet"))
    return [need.replace(">=", "==") for need in itertools.chain(project["dependencies"], *extras)]


def test_the_demo_runs_from_the_repaired_wheel(from_wheel):
    assert_the_demo_runs(from_wheel)


def test_the_lowest_versions_pass_the_tests(from_wheel):
    old_warnings = ["-Wignore::DeprecationWarning", "-Wignore::PendingDeprecationWarning"]
    done = run(
        from_wheel, "-m", "pytest", "-q", *old_warnings, *WITH_OLD_LIBRARIES, cwd=ROOT / "tests"
    )
    assert " passed" in done.stdout


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 has several CPU targets")
def test_a_project_finds_the_wheel_and_runs_on_a_processor_without_avx(from_wheel, tmp_path):
    package = run(from_wheel, "-c", "import beamcore; print(beamcore.get_cmake_dir())").stdout
    source = ROOT / "tests/cpp/client"
    run("cmake", "-S", source, "-B", tmp_path, "-GNinja", f"-Dbeamcore_DIR={package.strip()}")
    run("cmake", "--build", tmp_path)
    emulator = ["qemu-x86_64", "-cpu", "Nehalem"]
    assert {run(*emulator, tmp_path / program).stdout for program in CLIENT_TESTS} == {""}
    # Not in the wheel's environment, whose old pyarrow needs AVX.
    code = """
import beamcore
data = beamcore.datasets.simulate_spectra()
print(beamcore.cpu_target(), beamcore.BVE().fit(data.X, data.y).removed_indices_)"""
    emulated, native = (run(*way, sys.executable, "-c", code).stdout for way in (emulator, []))
    assert emulated.split() == ["baseline", *native.split()[1:]]


def test_the_last_commit_installs_from_git_with_clang(tmp_path):
    """Its baseline kernels get the vectors of AVX-512, which few test machines have."""
    python = environment(tmp_path)
    build = {"CC": "clang", "CXX": "clang++", "CXXFLAGS": "-DBC_WIDE_BASELINE"}
    run(python, "-m", "pip", "install", f"git+{ROOT.as_uri()}", "hypothesis", "pytest", env=build)
    assert_the_demo_runs(python)
    kernels = ["beam/test_brute_force.py", "pls/test_refits.py"]
    assert " passed" in run(python, "-m", "pytest", "-q", *kernels, cwd=ROOT / "tests").stdout
