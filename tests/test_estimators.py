"""What every estimator promises: scikit-learn's contract, progress, Ctrl-C and threads."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_info

from beamcore import BVE, BaggedBeamClassifier, BeamClassifier, VIPElimination, datasets
from n4m.feature_selection import wrapper
from support import run_python


@parametrize_with_checks(
    [
        BVE(),
        wrapper.BVE(),
        VIPElimination(),
        BeamClassifier(),
        BaggedBeamClassifier(),
    ]
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_contract(estimator, check):
    if check.func.__name__ == "check_decision_proba_consistency" and hasattr(
        estimator, "normalize"
    ):
        # This check alone passes a negative value in spite of the positive_only tag.
        estimator = clone(estimator).set_params(normalize=None)
    check(estimator)


def read_only(X):
    values = X.to_numpy(copy=True)
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (BVE(), {"n_components": [2, 3]}),
        (VIPElimination(), {"n_components": [2, 3]}),
        (BeamClassifier(), {"k_stop": [2, 3]}),
        (BaggedBeamClassifier(n_estimators=5), {"k_stop": [2, 3]}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_tuned_pipeline_takes_any_kind_of_table(estimator, grid, cohort, spectra):
    data = cohort if hasattr(estimator, "normalize") else spectra
    X = data.X.reset_index(drop=True).sample(frac=1, random_state=0).astype(np.float32)
    y = data.y.reset_index(drop=True)[X.index]
    steps = [estimator, BVE()] if isinstance(estimator, VIPElimination) else [estimator]
    pipeline = make_pipeline(MaxAbsScaler(), *steps)
    name = pipeline.steps[1][0]
    search = GridSearchCV(
        pipeline, {f"{name}__{key}": grid[key] for key in grid}, cv=2, error_score="raise"
    )
    expected = search.fit(X, y).predict(X)
    for table in (read_only(X), scipy.sparse.csr_array(X)):
        np.testing.assert_allclose(search.fit(table, y).predict(table), expected, rtol=1e-3)


@pytest.mark.parametrize(
    "wavelengths", [range(1000, 1142, 2), np.arange(71) + 0.5, list(range(71))]
)
def test_a_selector_knows_columns_whose_names_are_numbers(spectra, wavelengths):
    X = spectra.X.set_axis(wavelengths, axis=1)
    selector = BVE().fit(X, spectra.y)
    np.testing.assert_array_equal(selector.transform(X), X.loc[:, selector.support_])
    both = make_column_transformer((BVE(), slice(0, 71))).fit(X, spectra.y)
    assert len(both.get_feature_names_out()) == selector.support_.sum()
    if wavelengths[0] != 0:
        with pytest.raises(ValueError, match="feature names should match"):
            selector.transform(X.iloc[:, ::-1])


@pytest.fixture(params=["beam", "bve"])
def job(request):
    """A fit of six stages, large enough to use its threads."""
    if request.param == "beam":
        cohort = datasets.simulate_cohort(n_samples=250, n_features=200, n_planted=40)
        return BeamClassifier(k_stop=6, n_threads=2), cohort.X, cohort.y
    spectra = datasets.simulate_spectra(n_samples=60, n_features=200)
    return BVE(n_steps=6, n_components=9, n_folds=9, n_threads=2), spectra.X, spectra.y


def n_stages(estimator):
    return len(estimator.levels_ if hasattr(estimator, "levels_") else estimator.rmse_by_step_)


def outputs(estimator, X, y):
    return clone(estimator).fit(X, y).predict(X).tolist()


def test_each_stage_is_reported_finished_once(job):
    estimator, X, y = job
    reports = []
    estimator.set_params(on_progress=reports.append).fit(X, y)
    assert [(r.stage, r.last_stage) for r in reports if r.fraction == 1] == [
        (s, 6) for s in range(1, 7)
    ]


def test_an_exception_from_the_callback_keeps_the_finished_stages(job):
    def stop(progress):
        if progress.stage == 2 and progress.fraction == 1:
            raise ZeroDivisionError

    estimator, X, y = job
    with pytest.raises(ZeroDivisionError):
        estimator.set_params(on_progress=stop).fit(X, y)
    assert n_stages(estimator) == 2
    assert len(estimator.predict(X)) == len(X)


@pytest.mark.parametrize("search", ["beam", "bve"])
def test_ctrl_c_stops_a_long_search_and_keeps_what_is_done(search):
    if search == "beam":
        data = datasets.simulate_cohort(n_samples=300, n_features=900, n_planted=400)
        estimator = BeamClassifier(max_nb_of_models=10**8, best_models_criterion=50)
    else:
        data = datasets.simulate_spectra(n_samples=150, n_features=3000)
        estimator = BVE(n_components=8, n_steps=None)
    # The timer's thread can run only because the search has released the GIL.
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(data.X, data.y)
    assert time.monotonic() - start < 10  # the whole search takes minutes
    assert n_stages(estimator) >= 1
    assert len(estimator.predict(data.X)) == len(data.X)


def test_a_large_decomposition_can_be_stopped():
    def stop(progress):
        reports.append(progress)
        if len(reports) == 8:
            raise KeyboardInterrupt

    reports, X = [], np.random.default_rng(0).normal(size=(3000, 3000))
    with pytest.raises(KeyboardInterrupt):  # with one fold, nothing else reports so often
        BVE(cv=[(np.arange(2900), np.arange(2900, 3000))], on_progress=stop).fit(X, X[:, 0])
    assert {report.stage for report in reports} == {0}


def test_ctrl_c_among_threaded_tasks_ends_the_program_cleanly():
    code = """
from beamcore import BaggedBeamClassifier, datasets
def stop(progress):
    if progress.stage == 5:
        raise SystemExit(0)
cohort = datasets.simulate_cohort(n_samples=2000, n_features=1000)
BaggedBeamClassifier(on_progress=stop, n_threads=2).fit(cohort.X, cohort.y)
raise SystemExit("not stopped")
"""
    assert run_python(code).stderr == ""


def test_fits_in_several_threads_agree_and_restore_the_thread_settings(job):
    expected = outputs(*job)
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: outputs(*job), range(8))) == [expected] * 8
    assert threadpool_info() == before


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_fit(job):
    expected = outputs(*job)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(outputs, job).get(timeout=60) == expected


def test_joblib_workers_give_the_same_result(job):
    results = joblib.Parallel(2)(joblib.delayed(clone(job[0]).fit)(*job[1:]) for _ in range(2))
    assert [fitted.predict(job[1]).tolist() for fitted in results] == [outputs(*job)] * 2


def test_any_layout_of_the_data_gives_one_result(job):
    estimator, X, y = job
    values = X.to_numpy(dtype=np.float32)
    wide = values.astype(float)
    layouts = [values, np.asfortranarray(wide), wide[::-1].copy()[::-1], wide.repeat(2, 1)[:, ::2]]
    for layout in layouts:
        assert outputs(estimator, layout, y) == outputs(estimator, wide, y)


@pytest.mark.parametrize("names", ["text", "numbers", "row numbers", "one differs"])
def test_labels_in_another_order_are_refused(job, names):
    estimator, X, y = job
    if names in ("numbers", "row numbers"):
        index = range(1001 * (names == "numbers"), 2000)[: len(X)]
        X, y = X.set_axis(index), y.set_axis(index)
    shuffled = y.sample(frac=1, random_state=0)
    if names == "one differs":
        shuffled = shuffled.rename({y.index[0]: "mistyped"})
    for use in (estimator.fit(X, y).score, estimator.fit):
        with pytest.raises(ValueError, match="different orders"):
            use(X, shuffled)


def test_pickling_keeps_the_predictions(job):
    estimator, X, y = job
    assert pickle.loads(pickle.dumps(estimator.fit(X, y))).predict(X).tolist() == outputs(*job)


def test_forcing_an_unknown_cpu_target_is_an_error(job, monkeypatch):
    monkeypatch.setenv("BEAMCORE_CPU_TARGET", "avx9")
    with pytest.raises(ValueError, match="BEAMCORE_CPU_TARGET is 'avx9'"):
        outputs(*job)
