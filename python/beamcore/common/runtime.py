"""Threads and progress."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import joblib
from threadpoolctl import ThreadpoolController

from beamcore import _core
from beamcore.common.settings import SettingError, optional_count


class Progress(NamedTuple):
    """How far a search is. A stage is a level of the beam search (its k), or a step of BVE.

    Stage 0 is the preparation of the data, and a search may end before ``last_stage``.
    ``fraction`` is 1 exactly once per stage, when that stage is finished.
    """

    stage: int
    last_stage: int
    fraction: float


ProgressCallback = Callable[[Progress], object]


def listener(on_progress: ProgressCallback | None) -> Callable[[int, int, float], object] | None:
    """A user's callback in the form that the core calls."""
    if on_progress is None:
        return None
    if not callable(on_progress):
        raise SettingError("on_progress", f"must be a function or None, but is {on_progress!r}.")
    return lambda stage, last_stage, fraction: on_progress(Progress(stage, last_stage, fraction))


@functools.cache
def _libraries() -> ThreadpoolController:
    _core.use_scipy_blas()
    return ThreadpoolController()


@functools.cache
def _usable_cores() -> int:
    return int(joblib.cpu_count())


def thread_count(n_threads: object) -> int:
    """None means the cores that the process may use, within any limit set on OpenMP."""
    count = optional_count("n_threads", n_threads)
    if count > 0:
        return count
    openmp = _libraries().select(user_api="openmp").lib_controllers
    return min([_usable_cores(), *(library.num_threads for library in openmp)])


class _SharedLimit:
    """BLAS's thread count belongs to the whole process, so overlapping fits share one limit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_holders = 0
        self._limit = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._n_holders == 0:
                self._limit.enter_context(_libraries().select(user_api="blas").limit(limits=1))
            self._n_holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_holders -= 1
                if self._n_holders == 0:
                    self._limit.close()


# The core is parallel over candidates. A threaded BLAS inside it would be slow, and would make
# results depend on the thread count.
single_threaded_blas = _SharedLimit()
