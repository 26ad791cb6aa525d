"""Independent tasks, here or wherever joblib sends them."""

import contextlib
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import joblib
from joblib.parallel import get_active_backend

from beamcore.common.runtime import ProgressCallback, ignoring, listener, thread_count, usable_cores
from beamcore.common.settings import SettingError, whole_number

Shared = TypeVar("Shared")
Result = TypeVar("Result")
# Takes what all tasks share, the task's number and the threads that it may use.
Task = Callable[[Shared, int, int], Result]

# Larger arrays reach local worker processes as one mapped file, and not with every task.
_MAPPED_FROM = "16K"
# Of all its threads together. A shorter task gains little from them, and is soon over after Ctrl-C.
_SHORT_SECONDS = 1


def run_tasks(
    task: Task[Shared, Result],
    shared: Shared,
    n_tasks: int,
    *,
    n_jobs: int | None,
    n_threads: int | None,
    on_progress: ProgressCallback | None,
    is_thread_safe: bool,
) -> Iterator[Result]:
    """The results in order. Workers times their threads stay within the cores."""
    if n_jobs is not None and whole_number("n_jobs", n_jobs) == 0:
        raise SettingError("n_jobs", "cannot be 0. Use a count, -1 for all cores, or None.")
    report = listener(on_progress)
    threads, numbers = thread_count(n_threads), range(n_tasks)
    client = getattr(get_active_backend()[0], "client", None)
    if n_jobs != 1 and client is not None:
        results = _on_workers(task, _on_cluster(client, shared), numbers, -1, 1)
    elif (n_workers := min(joblib.effective_n_jobs(n_jobs), usable_cores(), n_tasks)) > 1:
        threads = min(threads, usable_cores() // n_workers)
        results = _on_workers(task, shared, numbers, n_workers, threads, max_nbytes=_MAPPED_FROM)
    else:
        results = _here(task, shared, numbers, threads, is_thread_safe)
    with contextlib.closing(results):
        for n_done, result in enumerate(results, 1):
            yield result
            if report is not None:
                report(n_done, n_tasks, 1)


def _here(
    task: Task[Shared, Result], shared: Shared, numbers: range, threads: int, is_thread_safe: bool
) -> Generator[Result, None, None]:
    """Long tasks get all the threads in turn. Once one is short, the rest get a thread each."""
    n_workers = min(threads, usable_cores())
    for number in numbers:
        start = time.perf_counter()
        result = task(shared, number, threads)
        is_short = (time.perf_counter() - start) * n_workers < _SHORT_SECONDS
        yield result
        if is_short and is_thread_safe and 1 < n_workers <= len(rest := numbers[number + 1 :]):
            # Unlike joblib's, these threads are waited for at exit, and not ended inside the core.
            pool = ThreadPoolExecutor(n_workers)
            try:
                yield from pool.map(lambda later: task(shared, later, 1), rest)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
            return


def _on_workers(
    task: Task[Shared, Result],
    shared: Any,
    numbers: range,
    n_workers: int,
    threads: int,
    **options: Any,
) -> Generator[Result, None, None]:
    lazily = "generator" if get_active_backend()[0].supports_return_generator else "list"
    parallel = joblib.Parallel(n_workers, return_as=lazily, **options)
    results = parallel(joblib.delayed(task)(shared, number, threads) for number in numbers)
    try:
        for result in results:  # noqa: UP028 - `yield from` would close them outside the filter
            yield result
    finally:
        with ignoring(UserWarning):  # of unused results
            del results


def _on_cluster(client: Any, shared: Shared) -> Any:
    """A Dask future, which each worker fetches once.

    Scattered data would be lost with the workers that hold it. The result of a task is made again.
    """
    with ignoring(UserWarning):  # of the size of the data
        return client.submit(_same, shared, pure=False)


def _same(shared: Shared) -> Shared:
    return shared
