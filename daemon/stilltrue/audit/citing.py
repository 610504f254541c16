"""Checks one citation against the repository. A refusal describes what was found, so that the agent can retry."""

import os
import posixpath
import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher, get_close_matches
from heapq import nlargest

from stilltrue.git import search
from stilltrue.index.source_text import source_text
from stilltrue.index.view import RepositoryView, shared
from stilltrue.language import names
from stilltrue.masking import secrets
from stilltrue.model import Citation
from stilltrue.readings import following, quotes, rows, team_file
from stilltrue.text import globs
from stilltrue.text.terminal import safe

_MIN_LETTERS, _MAX_MEMBERS, _LINE_CHARS = 2, 500, 200


def checked(view: RepositoryView, asked: Citation, memory_files: Collection[str]) -> Citation:
    """Returns the citation as it is to be watched. Raises ValueError if it does not hold."""
    citation = asked._replace(path=readable(view, asked.path))
    if citation.sort == "quote":
        if team_file.is_note(citation.path, memory_files):
            raise ValueError(f"{citation.path} is a memory file, and proves nothing; quote the code")
        return _quote(view, citation)
    if citation.sort == "members":
        return _members(view, citation)
    if citation.sort == "file" and not citation.path:
        raise ValueError("`file` must name a file or a folder within the repository")
    return _absence(view, citation) if citation.sort == "absent" else citation


def readable(view: RepositoryView, written: str) -> str:
    """Returns the path from the root, without links, if it is there and is the repository's own."""
    inner = None if "\0" in written else view.within(os.path.realpath(os.path.join(view.root, written)))
    if inner is None:
        raise ValueError(f"{written} is outside the repository")
    if (path := rows.within_root(inner)) and not view.files.has(path):
        raise ValueError(f"{written} is not in the repository{_other_place(view, path)}")
    if path and not view.files.is_tracked(path) and view.files.is_ignored(path):
        raise ValueError(f"git ignores {path}, so nobody else has it and it may hold secrets")
    return path


@shared
def masked_text(view: RepositoryView, path: str) -> str:
    """Returns the file's text with secrets masked. Line numbers are preserved."""
    return secrets.from_code(_text(view, path))


def _text(view: RepositoryView, path: str) -> str:
    if not (text := source_text(view.files.read(path) or b"")):
        what = "a folder" if view.files.has_folder(path) else "empty, too large or not text"
        raise ValueError(f"{path or '.'} is {what}, so nothing can be quoted from it")
    return text


def _other_place(view: RepositoryView, path: str) -> str:
    beside = view.files.matching(posixpath.join(posixpath.dirname(path), "*"))
    found = view.files.ending_in(posixpath.basename(path), any_case=True) or get_close_matches(path, list(beside), 1)
    return f"; did you mean {found[0]}?" if found else ""


def _quote(view: RepositoryView, citation: Citation) -> Citation:
    """Searches the masked file for the masked quote, so that no part of a secret is stored or can be guessed."""
    path, within, text = citation.path, citation.within, _text(view, citation.path)
    hidden = (one for one in _hidden(view, path) if one in citation.text)
    quote, shown = secrets.without(citation.text, hidden), masked_text(view, path)
    if len(re.findall(r"\w", quote.replace(secrets.MASK, ""))) < _MIN_LETTERS:
        why = "looks like a credential, which is not stored" if secrets.MASK in quote else "is too short"
        raise ValueError(f"the quote {why}; quote more of its line")
    scope = "\n".join(quotes.blocks(path, text, within)) if within else text
    if not scope:
        raise ValueError(f"{path} does not define `{within}`; leave `within` out")
    for in_comment in (False, True):
        if quotes.find(quote, shown, in_comment) and (found := quotes.find(quote, scope, in_comment)):
            # A line that is quoted to its end also says that nothing follows.
            ends_line = any(map(quotes.ends_line, found)) and not re.search(r"[(\[{,:=]$", quote)
            citation = citation._replace(text=quote, in_comment=in_comment, ends_line=ends_line)
            return citation._replace(times=quotes.count(citation, text))
    where = f"`{within}` in {path}" if within else path
    raise ValueError(f"{where} does not have that quote{_nearest(quote, shown.splitlines())}")


@shared
def _hidden(view: RepositoryView, path: str) -> set[str]:
    return secrets.hidden_in_code(_text(view, path))


def _nearest(quote: str, lines: Sequence[str]) -> str:
    """Finds the closest match for the first line of the quote that the file lacks."""
    own = [line.strip() for line in quote.splitlines() if line.strip()]
    lacking = next((one for one in own if not any(one in line for line in lines)), None)
    wanted, why = (lacking, "") if lacking else (own[0], " as whole words in a row")
    tokens = set(re.findall(r"\w+", wanted.lower()))
    rows = ((number, line.strip()[:_LINE_CHARS]) for number, line in enumerate(lines, 1) if line.strip())
    likely = nlargest(50, rows, key=lambda row: len(tokens.intersection(re.findall(r"\w+", row[1].lower()))))
    best = max(likely, key=lambda row: SequenceMatcher(None, wanted, row[1]).ratio(), default=None)
    return f"{why}; the nearest is line {best[0]}: {safe(best[1])}" if best else ""


def _members(view: RepositoryView, citation: Citation) -> Citation:
    if not view.files.has_folder(citation.path):
        raise ValueError(f"{citation.path} is not a folder; quote the lines that list its members")
    if not (found := following.members(view, citation.path)):
        raise ValueError(f"nothing in {citation.path or '.'}/ is committed yet; cite its files one by one")
    if len(found) > _MAX_MEMBERS:
        raise ValueError(f"{citation.path or '.'}/ has more than {_MAX_MEMBERS} members; cite the folder as `file`")
    return citation._replace(names=found)


def _absence(view: RepositoryView, citation: Citation) -> Citation:
    """Checks that a path or a word is absent. A file name that only appears in a list of files counts as absent."""
    word = citation.text
    if secrets.from_code(word) != word:
        raise ValueError("the `absent` text looks like a credential, and is not stored")
    if seen := following.path_seen(view, citation):
        raise ValueError(f"`{word}` is not absent: there is {seen.path}")
    if globs.is_glob(word) or word.startswith("./"):
        return citation._replace(is_path=True)
    if not search.tokens(word):
        raise ValueError(f"`{word}` has no word that can be searched for")
    if not (seen := following.word_seen(view, citation)):
        return citation
    line = masked_text(view, seen.path).split("\n")[seen.line - 1].strip()[:_LINE_CHARS]
    if names.as_path(word) and f"{word}(" not in line:
        return citation._replace(is_path=True)
    raise ValueError(f"`{word}` is not absent: {seen.path}:{seen.line} has {safe(line)}")
