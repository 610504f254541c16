"""Selects the part of a file's diff that is relevant to a memory."""

import difflib
from collections.abc import Collection

from stilltrue.git import content
from stilltrue.index import disk
from stilltrue.index.files import decoded
from stilltrue.language import words
from stilltrue.masking import secrets
from stilltrue.model import Loss, Workspace

_MAX_LINE_CHARS = 160
_MAX_LINES = 5000  # comparing more takes seconds
_LOSS_LINES = 14


def of_loss(workspace: Workspace, loss: Loss) -> str:
    """Returns how the evidence's file differs from the last version in which it held."""
    if not loss.old_path or not workspace.head:
        return ""
    name = f"{f'{loss.commit.id}^' if loss.commit else workspace.head}:{loss.old_path}"
    old = decoded(content.blobs(workspace.path, [name]).get(name)) or ""
    new = decoded(disk.read_within(workspace.path, loss.path)) or ""
    line = loss.text.partition("\n")[0]
    hunk = telling(old, new, line, () if line in old + new else set(words.terms(loss.text)), _LOSS_LINES)
    return hunk and f"--- {loss.path}\n{hunk}"


def telling(old: str, new: str, word: str, terms: Collection[str], most: int) -> str:
    """Returns at most so many lines of the difference: those around the word, or else those with the most terms."""
    before, after = (text.splitlines()[:_MAX_LINES] for text in (old, new))
    hunks: list[list[str]] = []
    for line in list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:]:
        hunks.append([line]) if line.startswith("@@") else hunks[-1].append(line)

    def worth(line: str) -> int:
        found = 5 * (bool(word) and word in line) + len(set(words.terms(line[:_MAX_LINE_CHARS])).intersection(terms))
        return found * {"-": 3, "+": 2, " ": 1}.get(line[0], 0)

    scored = [(list(map(worth, hunk)), hunk) for hunk in hunks]
    shown: list[str] = []
    for scores, hunk in sorted(scored, key=lambda row: -max(row[0])):
        if (room := most - len(shown)) < 6 or (shown and not max(scores)):
            break
        shown += ["@@", *_cut(_masked(hunk[1:]), scores[1:], room - 1)]
    return "\n".join(line if len(line) <= _MAX_LINE_CHARS else line[:_MAX_LINE_CHARS] + "…" for line in shown)


def _masked(lines: list[str]) -> list[str]:
    """Masks each side of a hunk as the one text that it is, since a credential's name may stand above it."""
    masked = list(lines)
    for other in "-+":
        own = [at for at, line in enumerate(lines) if line[0] != other]
        texts = secrets.from_code("\n".join(masked[at][1 : _MAX_LINE_CHARS * 8] for at in own)).split("\n")
        for at, text in zip(own, texts, strict=False):
            masked[at] = lines[at][0] + text
    return masked


def _cut(lines: list[str], scores: list[int], room: int) -> list[str]:
    """Keeps the most relevant run of removed lines and the most relevant run of added lines."""
    if len(lines) <= room:
        return lines
    sides = [own for sign in "-+" if (own := [at for at, line in enumerate(lines) if line[0] == sign])]
    size, kept = max(1, (room - 3) // len(sides)), set[int]()
    for own in sides:
        start = max(0, max(own, key=lambda at: scores[at]) - size // 3)
        kept.update(range(start, min(start + size, len(lines))))
    shown = []
    for at, line in enumerate(lines):
        shown += [line] if at in kept else ["…"] if at - 1 in kept or at == 0 else []
    return shown
