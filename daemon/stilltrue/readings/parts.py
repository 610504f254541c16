"""What a reading can be of: a whole memory, or one of its lines."""

import re
from typing import NamedTuple

from stilltrue.model import Claim
from stilltrue.notes.comments import digest_of_words
from stilltrue.system.digests import digest_of


class Part(NamedTuple):
    line: int
    text: str

    @property
    def words(self) -> str:
        return digest_of_words(self.text)


def whole(claim: Claim) -> Part:
    return Part(claim.line, claim.text)


def lines(claim: Claim) -> list[Part]:
    """Returns the lines that say something, or nothing if the memory has only one line."""
    rows = enumerate(claim.text.split("\n"), claim.line) if "\n" in claim.text else ()
    return [Part(*row) for row in rows if re.search(r"\w", row[1]) and not re.match(r"[\s>]*(?:```|~~~)", row[1])]


def heading(claim: Claim) -> str:
    return digest_of(claim.topic)
