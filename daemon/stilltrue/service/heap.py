"""Keeps a process that runs for months from holding on to the memory of its largest check."""

import contextlib
import ctypes
import gc

_M_ARENA_MAX = -8
_LONG_TASK = 0.8  # seconds, in which its objects have grown old


def prepare() -> None:
    """Sets up the memory allocator. Call it before any thread starts."""
    gc.set_threshold(20_000)  # seldom within a check, so that `after_task` still finds its objects young
    _glibc("mallopt", _M_ARENA_MAX, 1)  # otherwise each short-lived thread leaves a heap of its own behind


def after_task(seconds: float) -> None:
    """Collects garbage.

    A check's caches refer to themselves. Left to pile up, they would hold many checks' pages at once.
    """
    give_back() if seconds > _LONG_TASK else gc.collect(1)


def give_back() -> None:
    gc.collect()
    _glibc("malloc_trim", 0)


def _glibc(function: str, *arguments: int) -> None:
    with contextlib.suppress(AttributeError, OSError):  # another C library
        getattr(ctypes.CDLL(None), function)(*arguments)
