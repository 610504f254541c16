"""What git shows about a finding or a fresh memory, for whoever labels it. Nothing here asks stilltrue."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from benchmarks.corpus.repositories import git
from benchmarks.corpus.runs import Row

_CODE = (":(exclude)*.md", ":(exclude)*.mdc", ":(exclude)*.mdx", ":(exclude)*lock*", ":(exclude)*.jsonl")
_NAME = re.compile(r"[\w@][\w:@-]*")


def of_findings(clone: Path, commit: str, findings: Sequence[Row]) -> Iterator[str]:
    """Describes findings that share their kind and text."""
    first = findings[0]
    yield f"{first['kind']} `{first['text']}`: {first['message']}"
    if first["broken_by"]:
        yield "  by: " + git(clone, "log", "-1", "--format=%as %<(70,trunc)%s", first["broken_by"]).strip()
    for finding in findings:
        fix = f" FIX {finding['replacement']}" if finding["fixable"] else ""
        yield f"  {finding['file']}:{finding['line']} {finding['severity']}{fix}"
        yield f"    {_in_context(clone, commit, finding['file'], finding['line'], finding['column'])}"
    if first["kind"] in ("path", "place", "module"):
        name = posixpath.basename(re.split("[:#]", first["text"])[0].rstrip("/*")).lower()
        same = [path for path in _paths(clone, commit) if posixpath.basename(path).lower() == name]
        yield f"  of that name now: {', '.join(same[:3]) or 'nothing'}"
    elif first["kind"] in ("symbol", "command", "dependency", "option"):
        names = _NAME.findall(first["text"].partition("(")[0]) or [first["text"]]
        hits = _grep(clone, commit, names[-1], ".", *_CODE)
        yield f"  {names[-1]} is in {len(hits)} files of code"
        yield from (f"    {hit}" for hit in hits[:2])
    if first["anchor"] and first["kind"] in ("version", "value", "place"):
        lines = _lines(clone, commit, first["anchor"]["file"])
        yield f"  anchor: {' '.join(lines[first['anchor']['line'] - 1 :][:1]).strip()[:120]}"


def of_memory(clone: Path, commit: str, memory: Row) -> Iterator[str]:
    lines = _lines(clone, commit, memory["file"])
    text = " ".join(" ".join(lines[memory["line"] - 1 : memory["end_line"]]).split())
    yield f"{memory['file']}:{memory['line']} [{_heading(lines, memory['line'])}] {text[:420]}"
    yield f"  paths: {', '.join(memory['paths'])}"
    names = [found[-1] for span in re.findall("`([^`/]+)`", text) if (found := _NAME.findall(span.partition("(")[0]))]
    for path in [path for path in memory["paths"] if posixpath.basename(path) not in text][:3]:
        hits = (
            hit for name in names or re.findall(r"\w*[a-z][A-Z_]\w+", text) for hit in _grep(clone, commit, name, path)
        )
        yield from (f"    {hit}" for hit in list(hits)[:2])


def _in_context(clone: Path, commit: str, file: str, line: int, column: int) -> str:
    lines = _lines(clone, commit, file)
    words = lines[line - 1][max(0, column - 110) : column + 130]
    return f"[{_heading(lines, line)}] {' '.join(words.split())}"


def _heading(lines: Sequence[str], line: int) -> str:
    return next((one.strip("# ")[:50] for one in reversed(lines[: line - 1]) if re.match("#+ ", one)), "")


def _grep(clone: Path, commit: str, word: str, *paths: str) -> list[str]:
    found = git(clone, "grep", "-IFw", "--max-count=1", "-e", word, commit, "--", *paths, check=False)
    return [" ".join(hit.removeprefix(f"{commit}:").split())[:150] for hit in found.splitlines()]


@cache
def _lines(clone: Path, commit: str, file: str) -> list[str]:
    return git(clone, "show", f"{commit}:{file}", check=False).split("\n")


@cache
def _paths(clone: Path, commit: str) -> list[str]:
    return git(clone, "ls-tree", "-rt", "--name-only", commit).splitlines()
