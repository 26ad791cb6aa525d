"""Independent tasks, here or wherever joblib sends them."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import joblib
from joblib.parallel import get_active_backend

from beamcore.common.runtime import ProgressCallback, listener, thread_count, usable_cores
from beamcore.common.settings import SettingError, whole_number

Shared = TypeVar("Shared")
Result = TypeVar("Result")
# Takes what all tasks share, the task's number and the threads that it may use.
Task = Callable[[Shared, int, int], Result]

# Larger arrays reach local worker processes as one mapped file, and not with every task.
_MAPPED_FROM = "16K"


def run_tasks(
    task: Task[Shared, Result],
    shared: Shared,
    n_tasks: int,
    *,
    n_jobs: int | None,
    n_threads: int | None,
    on_progress: ProgressCallback | None,
    are_short: bool = False,
) -> Iterator[Result]:
    """The results in order. Workers times their threads stay within the cores.

    In one process, tasks that `are_short` get a thread each, and others all threads in turn.
    """
    if n_jobs is not None and whole_number("n_jobs", n_jobs) == 0:
        raise SettingError("n_jobs", "cannot be 0. Use a count, -1 for all cores, or None.")
    report = listener(on_progress)
    backend = get_active_backend()[0]
    threads = thread_count(n_threads)
    options: dict[str, Any] = {"max_nbytes": _MAPPED_FROM}
    if n_jobs != 1 and (client := getattr(backend, "client", None)) is not None:
        n_workers, threads, shared = -1, 1, _on_cluster(client, shared)
    elif (n_workers := min(joblib.effective_n_jobs(n_jobs), usable_cores(), n_tasks)) > 1:
        threads = min(threads, usable_cores() // n_workers)
    else:
        options = {"backend": "threading"}
        if are_short:
            n_workers, threads = min(threads, usable_cores()), 1
    lazily = "generator" if backend.supports_return_generator else "list"
    parallel = joblib.Parallel(n_workers, return_as=lazily, **options)
    results = parallel(joblib.delayed(task)(shared, number, threads) for number in range(n_tasks))
    try:
        for n_done, result in enumerate(results, 1):
            yield result
            if report is not None:
                report(n_done, n_tasks, 1)
    finally:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of unused results
            del results


def _on_cluster(client: Any, shared: Shared) -> Any:
    """A Dask future, which each worker fetches once.

    Scattered data would be lost with the workers that hold it. The result of a task is made again.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_same, shared, pure=False)


def _same(shared: Shared) -> Shared:
    return shared
