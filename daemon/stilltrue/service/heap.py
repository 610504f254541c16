"""Keeps a process that runs for months from holding on to the memory of its largest check."""

import contextlib
import ctypes
import gc

_M_ARENA_MAX = -8
_YOUNG_COLLECTIONS = 10
_WORTH_COLLECTING = 0.25  # seconds of work
_LONG_TASK = 0.8  # seconds, in which its objects have grown old


def prepare() -> None:
    """Sets up the memory allocator. Call it before any thread starts."""
    gc.set_threshold(20_000)  # seldom within a check, so that `after_task` still finds its objects young
    _glibc("mallopt", _M_ARENA_MAX, 1)  # otherwise each short-lived thread leaves a heap of its own behind


class Collector:
    """Runs the garbage collector between checks. A check's caches have cycles, and would otherwise accumulate."""

    def __init__(self) -> None:
        self._worked = 0.0  # seconds, since the last full collection

    def after_task(self, seconds: float) -> None:
        self._worked += seconds
        if seconds > _LONG_TASK:
            self.give_back()
        else:
            # Each collection ages the objects of the other workers' checks, so most are of the youngest alone.
            gc.collect(1 if gc.get_count()[1] >= _YOUNG_COLLECTIONS else 0)

    def give_back(self) -> None:
        """Runs a full collection, if enough work was done since the last to justify it."""
        if self._worked > _WORTH_COLLECTING:
            self._worked = 0
            gc.collect()
            _glibc("malloc_trim", 0)


def _glibc(function: str, *arguments: int) -> None:
    with contextlib.suppress(AttributeError, OSError):  # another C library
        getattr(ctypes.CDLL(None), function)(*arguments)
