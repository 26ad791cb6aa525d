"""The GPU back end. Other modules hold its results to the CPU's, through the `device` fixture."""

import sys

import pytest

import beamcore
from beamcore import BeamClassifier, DeviceError
from support import ROOT, found_by, gpu_name, run

without_gpu = pytest.mark.skipif(gpu_name() is not None, reason="there is a GPU")


@pytest.fixture(scope="module")
def wide_cohort():
    return beamcore.datasets.simulate_cohort(n_samples=90, n_features=200, n_planted=40)


@without_gpu
def test_the_gpu_tests_pass_on_an_emulated_device(native_build):
    library = native_build / "tests/cpp/emulated"
    done = run(
        sys.executable, "-m", "pytest", "-qm", "gpu", cwd=ROOT, env={"LD_LIBRARY_PATH": library}
    )
    assert " passed" in done.stdout
    assert "needs a GPU" not in done.stdout


@without_gpu
def test_cuda_without_a_gpu_is_an_error(cohort):
    with pytest.raises(DeviceError, match=r"without CUDA|No usable NVIDIA GPU"):
        BeamClassifier(device="cuda").fit(cohort.X, cohort.y)


@without_gpu
def test_auto_without_a_gpu_says_that_it_used_the_cpu(cohort):
    with pytest.warns(UserWarning, match="Running on the CPU") as notes:
        classifier = BeamClassifier(device="auto").fit(cohort.X, cohort.y)
    assert len(notes) == 1
    assert found_by(classifier) == found_by(BeamClassifier().fit(cohort.X, cohort.y))


@pytest.mark.gpu
@pytest.mark.parametrize("metric", ["auc", "mcc", "npv"])
@pytest.mark.parametrize("data_type", ["raw", "prev", "log", "zscore"])
@pytest.mark.parametrize("method", ["LimitedExhaustive", "ParallelForward"])
def test_filtering_loses_no_survivor(wide_cohort, gpu, method, data_type, metric):
    classifier = BeamClassifier(
        method=method,
        language="ter,ratio",
        data_type=data_type,
        metric=metric,
        bias_penalty=0.5 * (metric == "npv"),
        best_models_criterion=0.5 if metric == "mcc" else 5,
        threshold_ci_n_bootstrap=8 * (metric == "npv" and method == "ParallelForward"),
        k_stop=4,
        n_models_kept=100,
    )
    on_cpu = found_by(classifier.fit(wide_cohort.X, wide_cohort.y))
    assert (
        found_by(classifier.set_params(device="cuda").fit(wide_cohort.X, wide_cohort.y)) == on_cpu
    )


@pytest.mark.gpu
def test_a_level_of_equal_fits_overflows_no_buffer(gpu):
    X = [[0.0] * 400, [0.0] * 400, [1.0] * 400, [1.0] * 400]
    classifier = BeamClassifier(data_type="prev", k_start=3, k_stop=3, max_nb_of_models=0)
    on_cpu = found_by(classifier.fit(X, [0, 0, 1, 1]))
    assert found_by(classifier.set_params(device="cuda").fit(X, [0, 0, 1, 1])) == on_cpu


@pytest.mark.gpu
def test_small_levels_stay_on_the_cpu(cohort, gpu, monkeypatch):
    monkeypatch.delenv("BEAMCORE_GPU_MIN_MODELS")
    classifier = BeamClassifier(device="cuda").fit(cohort.X, cohort.y)
    assert set(classifier.levels_["device"]) == {"cpu"}


@pytest.mark.gpu
def test_a_level_on_the_gpu_can_be_stopped(wide_cohort, gpu):
    def stop(progress):
        if progress.stage == 11:
            raise KeyboardInterrupt

    endless = BeamClassifier(k_start=11, k_stop=11, max_nb_of_models=10**13, device="cuda")
    with pytest.raises(KeyboardInterrupt):
        endless.set_params(on_progress=stop).fit(wide_cohort.X, wide_cohort.y)
    assert not hasattr(endless, "best_model_")


@pytest.mark.gpu
@pytest.mark.parametrize("limit", [("EMULATED_GPU_BYTES", "1000"), ("EMULATED_GPU_SWEEPS", "5")])
def test_a_failing_gpu_stops_cuda_but_not_auto(wide_cohort, gpu, monkeypatch, limit):
    if gpu != "emulated":
        pytest.skip("only the emulated GPU can be made to fail")
    monkeypatch.setenv(*limit)
    data = (wide_cohort.X, wide_cohort.y)
    with pytest.raises(DeviceError, match="emulated GPU"):
        BeamClassifier(k_stop=5, device="cuda").fit(*data)
    with pytest.warns(UserWarning, match="on the CPU. The emulated GPU"):
        recovered = BeamClassifier(k_stop=5, device="auto").fit(*data)
    assert found_by(recovered) == found_by(BeamClassifier(k_stop=5).fit(*data))
