"""Computes the state of one memory from its readings and the current state of their evidence."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stilltrue.index.batch import gather
from stilltrue.index.view import RepositoryView
from stilltrue.model import Claim, Due, Loss, MemoryFile, Read, Reading
from stilltrue.readings import following, parts
from stilltrue.readings.following import Trace
from stilltrue.readings.parts import Part

_VERDICTS = ("false", "true", "unknown", "advice")  # of a memory's parts, the first one here speaks for it


class Followed(NamedTuple):
    """The reading that counts for one part of a memory."""

    part: Part
    reading: Reading
    traces: Sequence[Trace]  # one for each piece of its evidence

    @property
    def holds(self) -> bool:
        return not any(trace.loss for trace in self.traces)


class Standing(NamedTuple):
    due: Due
    read: Read | None = None
    followed: Sequence[Followed] = ()

    @property
    def paths(self) -> list[str]:
        return [trace.path for one in self.followed for trace in one.traces if trace.path and not trace.loss]


class Readings:
    """All readings of one repository's memories."""

    def __init__(self, readings: Iterable[Reading]) -> None:
        self._by_words: dict[str, list[Reading]] = {}
        self._by_memory: dict[str, set[str]] = {}
        for reading in readings:
            self._by_words.setdefault(reading.words, []).append(reading)
            self._by_memory.setdefault(reading.memory, set()).add(reading.words)

    def of(self, memory: str, file: MemoryFile, claim: Claim) -> list[tuple[Part, list[Reading]]]:
        """Returns each part that has been read, with its readings, the newest first.

        A copy of a memory, as in another clone or another agent's file, has the readings of its original.
        """

        def fits(one: Reading) -> bool:
            return one.memory == memory or (one.folder == file.base and one.heading in ("", parts.heading(claim)))

        own = [parts.whole(claim), *parts.lines(claim)] if self._by_words else []
        found = ((part, list(filter(fits, self._by_words.get(part.words, ())))) for part in own)
        return [(part, sorted(some, key=lambda one: (-one.at, one.is_foreign))) for part, some in found if some]

    def standing(self, memory: str, file: MemoryFile, claim: Claim, followed: Sequence[Followed]) -> Standing:
        if claim.ignored or claim.kind == "condition" or file.role == "journal":
            return Standing("")
        was_edited = bool(self._by_memory.get(memory, set()).difference(one.reading.words for one in followed))
        # A later answer for the whole memory takes the place of a line's, once that has lost its evidence.
        whole_at = max((one.reading.at for one in followed if one.part == parts.whole(claim)), default=0)
        followed = [one for one in followed if one.holds or one.reading.at >= whole_at]
        answered = {one.part for one in followed}
        unread: Due = "edited" if was_edited else "unread"
        if not followed:
            return Standing(unread)
        left = [] if parts.whole(claim) in answered else [one.line for one in parts.lines(claim) if one not in answered]
        cited = [
            (one.part.line if one.part != parts.whole(claim) else 0, *pair)
            for one in followed
            for pair in zip(one.reading.evidence, one.traces, strict=True)
        ]
        losses = tuple(Loss(line, *trace, citation.text) for line, citation, trace in cited if trace.loss)
        chief = min(followed, key=lambda one: (not one.holds, _VERDICTS.index(one.reading.verdict), one.reading.at))
        said = chief.reading
        evidence = tuple(dict.fromkeys(citation._replace(path=trace.path) for _, citation, trace in cited))
        read = Read(said.verdict, said.at, said.commit, said.reader, said.is_foreign, tuple(left), losses, evidence)
        return Standing("evidence" if losses else unread if left else "", read, followed)


def follow(view: RepositoryView, read: Sequence[tuple[Part, Sequence[Reading]]]) -> list[Followed]:
    """Picks the reading that counts for each part: the newest whose evidence holds, or else the newest.

    Each branch may have its own.
    """

    def best(pair: tuple[Part, Sequence[Reading]]) -> Followed:
        (part, readings), tried = pair, []
        for reading in readings:
            traces = gather(lambda one: following.trace(view, one, part.text), reading.evidence)
            tried.append(Followed(part, reading, traces))
            if tried[-1].holds:
                return tried[-1]
        return tried[0]

    return gather(best, read)
