"""Edits to a text by line and column, leaving every other byte as it was."""

from typing import NamedTuple

from stilltrue.errors import Failure
from stilltrue.text.textfile import Text


class Edit(NamedTuple):
    """Text that stands at a position, and what should stand there.

    With `file`, `new` is instead added to that file after the line: at its top for 0, and as an item of its own
    list for -1.
    """

    line: int
    column: int
    old: str
    new: str
    file: str = ""


class Splice:
    """Positions always refer to the text as it was read, whatever has been asked for since."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self._lines, self._newline = text.lines(), text.newline
        self._edits: dict[int, set[Edit]] = {}
        self._inserted: dict[int, list[str]] = {}
        self._deleted: set[int] = set()
        self._extended: set[int] = set()

    def __len__(self) -> int:
        return len(self._lines)

    def line(self, number: int) -> str:
        return self._lines[number - 1].rstrip("\r\n") if 0 < number <= len(self._lines) else ""

    def replace(self, edit: Edit) -> None:
        if not self.line(edit.line).replace("\xa0", " ").startswith(edit.old.replace("\xa0", " "), edit.column - 1):
            raise Failure(f"line {edit.line} no longer has `{edit.old}` where it was")
        self._edits.setdefault(edit.line, set()).add(edit)

    def insert_after(self, number: int, text: str) -> None:
        """Inserts whole lines. After line 0 is the top of the file."""
        self._inserted.setdefault(number, []).extend(text.removesuffix("\n").split("\n"))

    def extend_block(self, number: int, text: str) -> None:
        """Inserts lines that are meant to join the block around that line, as a new entry joins a drawing."""
        self._extended.add(number)
        self.insert_after(number, text)

    def extensions(self) -> set[int]:
        """Returns the numbers that those lines have in the result."""
        moves = self.moves()
        return {moves[one] + at + 1 for one in self._extended for at in range(len(self._inserted[one]))}

    def append(self, text: str, gap: bool = True) -> None:
        last = self._inserted.get(len(self), [self.line(len(self))])[-1]
        self.insert_after(len(self), "\n" + text if gap and last.strip() else text)

    def delete(self, first: int, last: int) -> None:
        self._deleted.update(range(first, last + 1))

    def lines(self) -> list[str]:
        return [line.rstrip("\r\n") for line in self._lines]

    def edited(self) -> set[int]:
        """Returns the lines within which something is replaced."""
        return set(self._edits)

    def moves(self) -> dict[int, int]:
        """Returns, for each line that stays, its number in the result."""
        found, last = {}, len(self._inserted.get(0, ()))
        for number in range(1, len(self._lines) + 1):
            if number not in self._deleted:
                found[number] = last = last + 1
            last += len(self._inserted.get(number, ()))
        return found

    def result(self) -> bytes:
        return self.text.encode(self._content())

    def applied(self) -> "Splice":
        """Returns the result, as a text for further edits."""
        return Splice(self.text._replace(content=self._content()))

    def _content(self) -> str:
        out = [line + self._newline for line in self._inserted.get(0, ())]
        for number, line in enumerate(self._lines, 1):
            limit = len(line)
            for edit in sorted(self._edits.get(number, ()), reverse=True):
                if (end := edit.column - 1 + len(edit.old)) <= limit:
                    line, limit = line[: edit.column - 1] + edit.new + line[end:], edit.column - 1
            added = self._inserted.get(number, ())
            if number not in self._deleted:
                out.append(line + self._newline if added and not line.endswith(("\n", "\r")) else line)
            out += (text + self._newline for text in added)
        return "".join(out)
