"""Threads and progress."""

import contextlib
import functools
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import joblib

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


Result = TypeVar("Result")
ProgressCallback = Callable[[Progress], object]


def listener(on_progress: ProgressCallback | None) -> Callable[[int, int, float], object] | None:
    """A user's callback in the form that the core calls."""
    if on_progress is None:
        return None
    if not callable(on_progress):
        raise SettingError("on_progress", f"must be a function or None, but is {on_progress!r}.")
    return lambda stage, last_stage, fraction: on_progress(Progress(stage, last_stage, fraction))


_filters_lock = threading.RLock()


@contextlib.contextmanager
def ignoring(category: type[Warning]) -> Iterator[None]:
    """The filters belong to the process, and two threads at once would not restore them."""
    with _filters_lock, warnings.catch_warnings(action="ignore", category=category):
        yield


@functools.cache
def usable_cores() -> int:
    return int(joblib.cpu_count())


def thread_count(n_threads: object) -> int:
    """None means the cores that the process may use, within any limit set on OpenMP."""
    return optional_count("n_threads", n_threads) or min(usable_cores(), _core.default_threads())


def finished(outcome: tuple[Result, BaseException | None]) -> Result:
    """The result of a call to the core, where a part of it would be of no use."""
    result, interruption = outcome
    if interruption is not None:
        raise interruption
    return result
