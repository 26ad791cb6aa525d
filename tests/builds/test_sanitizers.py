"""The C and C++ tests, built by Clang with AddressSanitizer and UndefinedBehaviorSanitizer."""

import pytest

from support import CLIENT_TESTS, ROOT, run

FLAGS = "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all"
PROGRAMS = [*(f"client/{name}" for name in CLIENT_TESTS), "libn4m_test"]


@pytest.fixture(scope="module")
def build():
    folder = ROOT / "build/sanitized"
    options = {
        "BEAMCORE_TESTS": "ON",
        "CMAKE_BUILD_TYPE": "None",  # which leaves Eigen's assertions on
        "CMAKE_COMPILE_WARNING_AS_ERROR": "ON",
        "CMAKE_C_COMPILER": "clang",
        "CMAKE_CXX_COMPILER": "clang++",
        "CMAKE_C_FLAGS": FLAGS,
        "CMAKE_CXX_FLAGS": FLAGS,
        "CMAKE_EXE_LINKER_FLAGS": "-fsanitize-link-c++-runtime -lstdc++",
    }
    run("cmake", "-S", ROOT, "-B", folder, "-GNinja", *(f"-D{k}={v}" for k, v in options.items()))
    run("cmake", "--build", folder, "--target", *CLIENT_TESTS, "libn4m_test")
    return folder


@pytest.mark.parametrize("program", PROGRAMS)
def test_no_sanitizer_objects(build, program, cpu_target):
    done = run(build / "tests/cpp" / program, env={"LD_LIBRARY_PATH": build / "cpp"})
    assert done.stdout + done.stderr == ""
