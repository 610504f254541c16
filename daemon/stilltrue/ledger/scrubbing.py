"""Masks the credentials that findings stored up to ledger format 5, in the ledger and in the files beside it."""

import contextlib
import glob
import html
import json
import os
import re
import time
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from stilltrue import homes
from stilltrue.masking import secrets
from stilltrue.system import pathnames, program_files
from stilltrue.text import textfile

if TYPE_CHECKING:
    from stilltrue.ledger.database import Database

# The two messages in which those releases gave a value or a name from the code.
_MESSAGES = (
    re.compile(r"(?P<key>[\w.-]+) is (?P<new>[^\n]{1,500}?) in \S+, no longer "),
    re.compile(r"(?P<key>)is now (?P<new>\S+)(?: \((?:it was )?in )"),
)
_MAY_BE_CUT = 6  # a report may have only the start of a value, and so many characters are taken for it
_WRITTEN = "An earlier `stilltrue fix` copied a credential into {}\nTake it out, and replace it if the file was shared."
_TEXTS = (("events", "detail"), ("notices", "text"))


class _Found:
    """The credentials that were met, each with the keys that it was given to."""

    def __init__(self) -> None:
        self.values: dict[str, set[str]] = {}

    def add(self, value: str, key: str) -> None:
        if hidden := secrets.hidden_in_code(value, key) - {secrets.MASK}:
            for secret in (value, *hidden):
                self.values.setdefault(secret, set()).add(key)

    def read(self, text: str) -> None:
        for found in (found for pattern in _MESSAGES for found in pattern.finditer(text)):
            self.add(found["new"], found["key"])

    @cached_property
    def unmistakable(self) -> list[str]:
        """The credentials that are not ordinary words, and so can be masked wherever they appear."""
        return [value for value in self.values if len(value) >= _MAY_BE_CUT and secrets.mask(value) != value]

    def masked(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(rf"\1{secrets.MASK}", text)
        return text

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        """Returns patterns that match each value in any escaping, up to its end or to an ellipsis."""
        patterns = []
        for value in sorted(self.values, key=len, reverse=True):
            leads = ["did you mean ", "to write ", *(f"{key} is " for key in self.values[value] if key)]
            lead = "" if value in self.unmistakable else "|".join("".join(map(_escaped, one)) for one in leads)
            start = "".join(map(_escaped, value[:_MAY_BE_CUT]))
            rest = "".join(rf"(?>{_escaped(char)}|(?=…|\\u2026))" for char in value[_MAY_BE_CUT:])
            patterns.append(re.compile(f"({lead}){start}{rest}"))
        return patterns


def _escaped(char: str) -> str:
    """Returns a pattern for a character as plain text, Markdown, HTML or JSON has it."""
    if char.isascii() and char.isalnum():
        return char
    spellings = (html.escape(char), f"&#{ord(char)};", json.dumps(char)[1:-1], f"\\{char}", char)
    return f"(?>{'|'.join(map(re.escape, sorted(set(spellings), key=len, reverse=True)))})"


def run(db: "Database") -> None:
    """Masks the credentials everywhere. The ledger is last, so that an interrupted run can still find them there."""
    found = _Found()
    findings = [(number, json.loads(data)) for number, data in db.rows("SELECT rowid, data FROM findings")]
    named = [(number, one) for number, one in findings if one["kind"] not in ("path", "loading", "copy")]
    for _, finding in named:
        for offer in filter(None, (finding.get("replacement"), *finding.get("suggestions", ()))):
            found.add(offer, finding.get("subject", ("", ""))[1] * (finding["kind"] == "value"))
    rows = {place: db.rows("SELECT rowid, {1} FROM {0}".format(*place)) for place in _TEXTS}
    paths = [*glob.glob(f"{glob.escape(homes.log_file())}*"), *glob.glob(f"{glob.escape(homes.data('reports'))}/*")]
    files = {path: textfile.read_or_empty(path) for path in paths}
    for text in (
        *(text for own in rows.values() for _, text in own),
        *(files[path] for path in paths if ".log" in path),
    ):
        found.read(text)
    for path, text in files.items():
        if (masked := found.masked(text)) != text:
            program_files.save(path, masked)
    written = list(_scrub_backups(found.unmistakable))
    with db.transaction():
        for (table, column), own in rows.items():
            changed = ((masked, number) for number, text in own if (masked := found.masked(text)) != text)
            db.many(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", changed)
        for number, finding in named:
            db.rows("UPDATE findings SET data = ? WHERE rowid = ?", json.dumps(_masked(finding, found)), number)
        _scrub_captures(db)
        for path in sorted(set(written)):
            text = _WRITTEN.format(pathnames.short(path))
            db.rows(
                "INSERT INTO notices VALUES (?, 'ledger', NULL, ?, ?, NULL, '', 0)",
                os.urandom(4).hex(),
                time.time(),
                text,
            )


def _masked(finding: dict[str, Any], found: _Found) -> dict[str, Any]:
    offers = filter(None, (finding.get("replacement"), *finding.get("suggestions", ())))
    if any(value in offer for offer in offers for value in found.values):
        finding |= {"edits": [], "replacement": None, "suggestions": [], "choices": []}
    return finding | {key: found.masked(finding[key]) for key in ("message", "cause") if key in finding}


def _scrub_captures(db: "Database") -> None:
    """Masks the lessons that sessions remember or that wait in the inbox. Those in logs are offered for erasure."""
    marks = db.rows("SELECT rowid, value FROM session_marks WHERE mark LIKE 'said %'")
    db.many("UPDATE session_marks SET value = ? WHERE rowid = ?", ((secrets.evident(text), n) for n, text in marks))
    for number, text, payload in db.rows("SELECT rowid, text, payload FROM notices WHERE kind = 'capture'"):
        values = json.loads(payload)
        values["lesson"][1:] = map(secrets.evident, values["lesson"][1:])
        db.rows(
            "UPDATE notices SET text = ?, payload = ? WHERE rowid = ?",
            secrets.evident(text),
            json.dumps(values),
            number,
        )


def _scrub_backups(values: list[str]) -> Iterator[str]:
    """Masks the values that a fix wrote, in the backups of files that have lost them since. Yields the other files.

    Their backups stay as they are, so that `undo` can take the fix back.
    """
    copies: dict[str, list[str]] = {}
    written: set[tuple[str, str]] = set()
    for name in glob.glob(f"{glob.escape(homes.data('backups'))}/*/record.json") if values else ():
        with contextlib.suppress(ValueError):  # it was cut short
            record = json.loads(textfile.read_or_empty(name))
            for path, *sides in record["files"]:
                copies.setdefault(path, []).extend(filter(None, sides))
                before, after = (textfile.read_or_empty(side or "") for side in sides)
                written.update(
                    (path, one) for one in values if record["label"] == "fix" and one in after and one not in before
                )
    for path, value in written:
        if value in textfile.read_or_empty(path):
            yield path
            continue
        for copy in (copy for copy in copies[path] if value in textfile.read_or_empty(copy)):
            text = textfile.decode(textfile.read_bytes(copy))
            program_files.save(copy, text.encode(text.content.replace(value, secrets.MASK)))
