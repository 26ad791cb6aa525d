import os
import signal

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_limits

from beamcore import BaggedBeamClassifier, BeamClassifier, validate
from beamcore.common.runtime import usable_cores
from beamcore.common.workers import run_tasks


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": "CRITICAL"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        yield client


def validated(cohort, **options):
    result = validate(BeamClassifier(k_stop=4), cohort.X, cohort.y, n_permutations=30, **options)
    return result.table.to_dict(), result.stability.to_dict(), result.permutation_scores.tolist()


def bagged(cohort, **options):
    return BaggedBeamClassifier(n_estimators=400, **options).fit(cohort.X, cohort.y).scorecard_


@pytest.mark.parametrize("work", [validated, bagged])
@pytest.mark.parametrize("n_killed", [0, 1, 2])
def test_a_cluster_gives_the_same_result_even_if_workers_die(client, cohort, work, n_killed):
    client.wait_for_workers(2)
    victims = list(client.run(os.getpid).values())[:n_killed]

    def kill_midway(progress):
        while progress.stage == 6 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    with joblib.parallel_config(backend="dask"):
        result = work(cohort, on_progress=kill_midway)
    assert not victims
    assert result == work(cohort)


def run(**options):
    def where(shared, _, n_threads):
        return os.getpid(), n_threads, id(shared), isinstance(shared, np.memmap)

    options = {"n_jobs": None, "n_threads": None, "on_progress": None} | options
    return list(run_tasks(where, np.zeros(10_000), 40, **options, is_thread_safe=False))


def test_a_cluster_gets_the_data_once_for_each_worker_and_a_thread_for_each_task(client):
    with joblib.parallel_config(backend="dask"):
        places = set(run())
    assert len(places) == len({pid for pid, *_ in places} - {os.getpid()})
    assert {n_threads for _, n_threads, *_ in places} == {1}


@pytest.mark.parametrize("n_jobs", [None, 2, 64, -1])
def test_local_workers_times_threads_stay_within_the_cores(n_jobs):
    pids, threads, _, are_mapped = zip(*run(n_jobs=n_jobs), strict=True)
    assert len(set(pids)) * max(threads) <= usable_cores()
    assert all(are_mapped) or set(pids) == {os.getpid()}


@pytest.mark.parametrize("work", [validated, bagged])
def test_threads_give_the_result_of_one(cohort, work):
    with threadpool_limits(1, "openmp"):
        alone = work(cohort)
    assert work(cohort) == alone
