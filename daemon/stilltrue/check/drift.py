"""Memories whose files are still there but were largely rewritten since. Only `show` and reviews ask."""

from collections import Counter
from collections.abc import Iterable

from stilltrue.git import content
from stilltrue.model import Finding, Memory, Workspace
from stilltrue.system.digests import digest_of

REWRITTEN = 0.5
MIN_LINES = 5


def findings(workspace: Workspace, memories: Iterable[Memory]) -> list[Finding]:
    pairs = [
        (memory, anchor, since)
        for memory in memories
        if (since := memory.confirmed_commit or (memory.source and memory.source.id)) and since != workspace.head
        for anchor in memory.anchors
        if not anchor.word and memory.role != "journal"
    ]
    names = (f"{commit}:{anchor.path}" for _, anchor, since in pairs for commit in (since, workspace.head))
    blobs = content.blobs(workspace.path, names, limit=1024 * 1024) if workspace.head else {}
    found = []
    for memory, anchor, since in pairs:
        share = _share_lost(blobs.get(f"{since}:{anchor.path}", b""), blobs.get(f"{workspace.head}:{anchor.path}"))
        if share >= REWRITTEN:
            before = memory.text.partition(anchor.text)[0].split("\n")
            line = memory.text.split("\n")[len(before) - 1]
            message = f"{share:.0%} of {anchor.path} was rewritten since {since[:7]}"
            place = (memory.id, memory.file, memory.line + len(before) - 1, len(before[-1]) + 1, anchor.text)
            finding_id = digest_of(memory.id, anchor.path, "changed")
            found.append(Finding(finding_id, workspace.path, *place, "path", "changed", "note", message, line))
    return found


def _share_lost(old: bytes, new: bytes | None) -> float:
    """Returns the share of the old lines that no longer stand anywhere in the file, whatever their indentation."""
    if new is None or old == new or b"\0" in old:
        return 0
    before, after = ([b"".join(line.split()) for line in data.splitlines() if line.strip()] for data in (old, new))
    return 1 - (Counter(before) & Counter(after)).total() / len(before) if len(before) >= MIN_LINES else 0
