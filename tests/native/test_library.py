"""The C library, as the Python package and as plain CMake build it."""

import re
from pathlib import Path

import pytest

import beamcore
from support import CLIENT_TESTS, ROOT, run


def symbols(*options):
    return [line.split()[-2:] for line in run("nm", "--defined-only", *options).stdout.splitlines()]


@pytest.mark.parametrize("source", ["package", "cmake install"])
def test_a_separate_project_passes_the_c_and_cpp_tests(source, request, tmp_path):
    if source == "package":
        location = f"-Dbeamcore_DIR={beamcore.get_cmake_dir()}"
    else:
        run(
            "cmake",
            "--install",
            request.getfixturevalue("native_build"),
            "--prefix",
            tmp_path / "usr",
        )
        location = f"-DCMAKE_PREFIX_PATH={tmp_path / 'usr'}"
    run("cmake", "-S", ROOT / "tests/cpp/client", "-B", tmp_path, "-GNinja", location)
    run("cmake", "--build", tmp_path)
    assert [run(tmp_path / program).stdout for program in CLIENT_TESTS] == [""] * len(CLIENT_TESTS)


def test_the_libn4m_adapter_survives_bad_input(native_build):
    library = {"LD_LIBRARY_PATH": native_build / "cpp"}
    assert run(native_build / "tests/cpp/libn4m_test", env=library).stdout == ""


def test_exactly_the_declared_functions_are_exported():
    include = Path(beamcore.get_include())
    declared = re.findall(r"^BC_API .*?(bc_\w+)\(", (include / "beamcore.h").read_text(), re.M)
    exported = symbols("-D", include.parent / "lib/libbeamcore.so")
    assert sorted(name for _, name in exported) == sorted(declared)


def test_no_kernel_code_can_be_shared_between_cpu_targets(native_build):
    objects = list(native_build.glob("cpp/CMakeFiles/kernels_*.dir/**/*.o"))
    assert objects
    for path in objects:
        target = re.search(r"kernels_(\w+)\.dir", str(path))[1]
        shared = [
            name for kind, name in symbols("-g", path) if kind in "TWi" and target not in name
        ]
        assert shared == []
