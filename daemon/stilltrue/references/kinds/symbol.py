"""An identifier: the code defined it when the memory named it, and has it nowhere now."""

import re
from collections.abc import Iterator

from stilltrue.git.log import Change
from stilltrue.model import Commit, Reference
from stilltrue.references import names
from stilltrue.references.case import SILENT, Case, Verdict
from stilltrue.references.kinds.kind import Kind, Sample
from stilltrue.references.mention import Mention
from stilltrue.references.repository.batch import gather
from stilltrue.references.repository.view import RepositoryView
from stilltrue.references.repository.words import Occurrence, occurrences

_DEFINES = (
    r"\b(?:def|class|func|function|fn|fun|type|interface|struct|enum|trait|module|const|let|var|val|protocol|record|"
    r"object|define|defp?|defmodule|macro_rules!|scope|attr_\w+)\*?\s+(?:\([^()]*\)\s*|self\.|\w+::|:)?{0}\b"
    r"|^\s*(?:(?:export|pub|public|private|protected|static|readonly|final|async)\s+)*(?:self\.|this\.)?{0}\??\s*(?::(?!:)|:?=(?!=))"
    r"|^\s*(?!return|await|new|throw|else)(?:[\w<>\[\]*&:,?]+\s+)*\*?{0}\s*\([^;]*\)[^;()=]*\{{\s*$"
)


def extract(mention: Mention) -> Iterator[Reference]:
    is_file = names.extension(mention.text) in names.EXTENSIONS or mention.text in names.NAMED_FILES
    if not is_file and (name := names.as_symbol(mention.text)):
        yield mention.reference("symbol", name, form="span", generic=True, dated_by=(name,))


def judge(case: Case, view: RepositoryView) -> Verdict:
    name = case.reference.target
    if found := view.words.find(name, lambda _: True):
        return Verdict("holds", found.path, word=name)
    if committed := view.words.find_committed(name, _defines):
        if found := view.words.find_uncommitted(name, lambda _: True):
            return Verdict("holds", found.path, word=name)
        return _removed(name, committed.path)._replace(uncommitted=True)
    dates = view.past.dates(case)
    dated = zip(dates, gather(lambda commit: view.past.files_with(commit, name), dates), strict=True)
    former = [(path, commit.id) for commit, paths in dated for path in paths]
    if not former and not view.files.is_tracked(case.file.name):  # git cannot say when such a note was written
        former = view.past.files_that_had(name)
    own = (pair for pair in former if not names.is_foreign(pair[0]))
    home = next(
        (path for path, at in own if any(map(_defines, occurrences(path, view.past.read(at, path), name)))), None
    )
    if home is None:
        return SILENT
    commit = _remover(view, name, [home, *(path for path, _ in former)])
    return _removed(name, home)._replace(broken_by=commit) if commit else SILENT


def _remover(view: RepositoryView, name: str, paths: list[str]) -> Commit | None:
    """Follows the word from file to file until a commit leaves it in none."""

    def loss(path: str) -> Change | None:
        return view.past.breaking_change(path, f"has {name}", lambda data: any(occurrences(path, data, name)))

    commit = None
    for _ in range(8):
        if not (last := view.past.latest(gather(loss, list(dict.fromkeys(paths))[:8]))):
            break
        commit, paths = last.commit, view.past.files_with(last.commit, name)
    return commit


def _removed(name: str, path: str) -> Verdict:
    return Verdict("removed", path, f"{name} is no longer in the code (it was in {path})", word=name)


def _defines(found: Occurrence) -> bool:
    word, line = found.word, found.before + found.word + found.after
    if re.match(r"\s*(?:import|from|use|using)\b", line) or re.search(r"\brequire\(", line):
        return False
    is_setting = word.isupper() and re.search(rf"""["'.]{word}\b""", line) is not None
    return is_setting or re.search(_DEFINES.format(word), line) is not None


KIND = Kind(
    "symbol",
    ("inline",),
    extract,
    judge,
    Sample("Call `price_cart()`.", {"shop.py": "def price_cart(): ...\n"}, {"shop.py": "pass\n"}, "removed"),
)
