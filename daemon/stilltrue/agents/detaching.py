"""Does a hook's work in a process that outlives the hook, because an agent that is closing will not wait for long."""

import contextlib
import os
import select
from collections.abc import Callable


def run(work: Callable[[], str], patience: float) -> str:
    """Returns the result of the work if it finishes in time.

    Otherwise the work continues, and its result is discarded.
    """
    reading, writing = os.pipe()
    if os.fork():
        os.close(writing)
        with open(reading, "rb") as pipe:
            return pipe.read().decode() if select.select([pipe], [], [], patience)[0] else ""
    try:
        os.setsid()
        os.close(reading)
        for stream in range(3):  # the agent waits until all who have its pipes have closed them
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        said = work()
        with contextlib.suppress(BrokenPipeError), open(writing, "wb") as pipe:
            pipe.write(said.encode())
    finally:
        os._exit(0)
