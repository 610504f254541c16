"""Maintainers' own corrections, additions and audits: the state before each, and what a check saw of it."""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.corpus.repositories import State
from benchmarks.corpus.runs import Result, Row

Scores = dict[str, tuple[int, int]]  # for each measure, how many of how many


class Replay(NamedTuple):
    """One sort of case. They are in the file of its name."""

    name: str
    state: Callable[[Row], State]
    score: Callable[[Row, Result], Scores]


def _score_correction(case: Row, result: Result) -> Scores:
    """A correction of behaviour replaced no words that could be named, and is found by any finding on its line."""
    on_line = [finding for finding in _findings(case, result) if finding["line"] == case["line"]]
    found = [finding for finding in on_line if not case["was"] or _overlap(finding["text"], case["was"])]
    scores = {f"Corrections found: {kind}": (int(bool(found)), 1) for kind in ("all", case["kind"])}
    if case["now"]:
        scores["Corrections whose new words are offered first"] = (int(any(_offers(one, case) for one in found)), 1)
    return scores


def _score_addition(case: Row, result: Result) -> Scores:
    missing = {name for finding in _findings(case, result) for name in finding.get("missing") or ()}
    is_found = case["missing"] in {posixpath.basename(name.rstrip("/")) for name in missing}
    group = "nearly whole" if case["named"] + 1 >= 0.75 * case["members"] else "partial"
    return {f"Additions found: {group} lists": (int(is_found), 1)}


def _score_audit(case: Row, result: Result) -> Scores:
    lines = set(case["lines"])
    flagged = lines & {finding["line"] for finding in _findings(case, result)}
    fresh = [one for one in result.memories if one["file"] == case["file"] and one["state"] == "fresh"]
    called_fresh = {line for line in lines if any(one["line"] <= line <= one["end_line"] for one in fresh)}
    return {
        "Audits with a finding on a line that they changed": (int(bool(flagged)), 1),
        "Audited lines with a finding": (len(flagged), len(lines)),
        "Audited lines that were called fresh": (len(called_fresh), len(lines)),
    }


REPLAYS = (
    Replay("corrections", lambda case: State(case["commit"], case["file"]), _score_correction),
    Replay("additions", lambda case: State(case["commit"], case["file"]), _score_addition),
    Replay("audits", lambda case: State(f"{case['commit']}^"), _score_audit),
)


def _findings(case: Row, result: Result) -> list[Row]:
    return [one for one in result.findings if one["file"] == case["file"] and one["severity"] != "note"]


def _core(words: str) -> str:
    """Drops the marks that a name may be written with or without."""
    return re.sub(r"^(?:mdc:|v(?=\d))", "", words.lower().replace("\\", "/")).strip("@./()+*")


def _overlap(found: str, was: str) -> bool:
    one, other = _core(found), _core(was)
    last_name = re.split("[ /]", one)[-1]
    return bool(one and other) and (one in other or other in one or last_name in other.split("/"))


def _offers(finding: Row, case: Row) -> bool:
    first = _core(finding["replacement"] or finding["moved_to"] or "".join(finding["suggestions"][:1]))
    now = _core(case["now"])
    return first not in ("", _core(case["was"])) and (first.endswith(now) or now.endswith(first))
