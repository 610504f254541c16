"""The tagged blocks in which text is handed to a model. Nothing inside one can close it."""

import re
from collections.abc import Sequence

from stilltrue import config
from stilltrue.notes import user_memory
from stilltrue.system import known_encodings
from stilltrue.text.terminal import safe_lines

_OUR_TAG = re.compile(r"<(?=\s*/?\s*(?:user_memory|stilltrue))", re.IGNORECASE)
_OVER_CAP = "[cut to fit your limit on hook output: read the rest in the file that is named above]"
_CUT = "\n[cut: user memory is over 100 KiB]"


def block(tag: str, body: str, source: str = "") -> str:
    quoted = source.replace("&", "&amp;").replace('"', "&quot;").replace("<", "&lt;").replace("\n", " ")
    opening = f'<{tag} source="{quoted}">' if source else f"<{tag}>"
    return f"{opening}\n{_OUR_TAG.sub('&lt;', safe_lines(body))}\n</{tag}>"


def fitted(parts: Sequence[str], cap: int, encoding: str) -> list[str]:
    """Cuts the longest of these blocks until all of them fit in `cap` bytes. Each stays closed, and says so."""
    data = [part.encode(encoding, "replace") for part in parts]
    fitting, room = list(parts), cap
    for done, at in enumerate(sorted(range(len(parts)), key=lambda at: len(data[at]))):
        if len(data[at]) > (share := room // (len(parts) - done)):
            ending = f"\n{_OVER_CAP}\n{parts[at].rpartition(chr(10))[2]}"
            kept = data[at][: share - len(ending.encode(encoding))].decode(encoding, "ignore")
            fitting[at] = (kept.rpartition("\n")[0] if kept.count("\n") > 1 else kept) + ending
        room -= len(fitting[at].encode(encoding, "replace"))
    return fitting


def of_user_memory(settings: config.Settings) -> str:
    """Returns the block of user memory. It stays the same while the file does, so that prompt caches hold."""
    memory = user_memory.locate(settings)
    text = (
        known_encodings.read_or_empty(memory.path).replace(user_memory.EMPTY_MARKER, "").strip()
        if memory.enabled
        else ""
    )
    if len(data := text.encode(errors="replace")) > user_memory.MAX_BLOCK_BYTES:
        text = data[: user_memory.MAX_BLOCK_BYTES - len(_CUT)].decode(errors="ignore") + _CUT
    return block("user_memory", text, memory.path) if text else ""
