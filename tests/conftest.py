import importlib.metadata
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

import beamcore
from support import REFERENCE, ROOT, gpu_name, lacking, run

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
    max_examples=int(os.environ.get("BEAMCORE_EXAMPLES", "60")),
)
settings.load_profile("seeded")


# A shell's `&` starts a program with Ctrl-C ignored, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def reference():
    if REFERENCE is None:
        lacking("the reference material: set BEAMCORE_REFERENCE")
    return REFERENCE


def _qin(reference, part):
    folder = reference / "data/qin2014"
    study = beamcore.read_cohort(folder / f"X{part}.tsv", folder / f"Y{part}.tsv")
    return study.X, study.y


@pytest.fixture(scope="session")
def qin(reference):
    return _qin(reference, "train")


@pytest.fixture(scope="session")
def qin_test(reference):
    return _qin(reference, "test")


@pytest.fixture(scope="session")
def cohort():
    return beamcore.datasets.simulate_cohort(n_samples=120, n_features=150, n_planted=16)


@pytest.fixture(scope="session")
def spectra():
    return beamcore.datasets.simulate_spectra(n_samples=45, n_features=71)


@pytest.fixture(params=["baseline", "avx2", "avx512"])
def cpu_target(request, monkeypatch):
    monkeypatch.setenv("BEAMCORE_CPU_TARGET", request.param)
    try:
        assert beamcore.cpu_target() == request.param
    except ValueError:
        pytest.skip(f"this processor has no {request.param}")
    return request.param


@pytest.fixture
def gpu(monkeypatch):
    """Sends every level to the GPU, however small."""
    if gpu_name() is None:
        pytest.skip("needs a GPU and a build with CUDA")
    monkeypatch.setenv("BEAMCORE_GPU_MIN_MODELS", "1")
    return gpu_name()


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture(scope="session")
def native_build():
    """A plain CMake build with the test programs. It is kept, so a second run is quick."""
    build = ROOT / "build/native"
    eigen = importlib.metadata.distribution("cmeel-eigen").locate_file("cmeel.prefix")
    options = {
        "BEAMCORE_TESTS": "ON",
        "BEAMCORE_CUDA": "OFF" if gpu_name() in (None, "emulated") else "ON",
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        "CMAKE_PREFIX_PATH": eigen,
    }
    run("cmake", "-S", ROOT, "-B", build, "-GNinja", *(f"-D{k}={v}" for k, v in options.items()))
    run("cmake", "--build", build)
    return build
