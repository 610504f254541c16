"""Says when a memory was read against the code, and what has happened since."""

from typing import Any

from stilltrue.model import Memory
from stilltrue.system import clock
from stilltrue.text.terminal import gist

_VERDICTS = {"true": "", "false": " as false", "advice": " as advice", "unknown": " without a verdict"}


def words(memory: Memory) -> str:
    """Describes a memory's last reading. Returns an empty string if it was never read."""
    if not (read := memory.read):
        return "due: it was edited after it was read" * (memory.due == "edited")
    who = f" by {gist(read.reader, 40)}" * bool(read.reader) + " in someone else's audit" * read.is_foreign
    when = f"read on {clock.day(read.at)}{_VERDICTS[read.verdict]}{who}"
    if read.losses:
        return f"due to be read again: {read.losses[0].message} (it was {when})"
    return f"{when}, but some of its lines are due" if memory.due else when


def as_json(memory: Memory) -> dict[str, Any]:
    read = memory.read
    return {
        "read_at": read and clock.iso(read.at),
        "read_commit": read and read.commit,
        "reading": read and {"verdict": read.verdict, "reader": read.reader or None, "shared": read.is_foreign},
        "due": memory.due or None,
    }
