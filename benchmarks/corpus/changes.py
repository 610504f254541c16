"""What one program says of the corpus that another did not."""

from collections.abc import Iterator, Mapping

from benchmarks.corpus.runs import Result, Results, Row

_POSITION = ("file", "line", "column", "kind", "text")


def position(repo: str, item: Row) -> str:
    return f"{repo} {item['file']}:{item['line']}"


def between(before: Results, now: Results, label_of: Mapping[tuple[str, str, str], str]) -> Iterator[str]:
    """Yields a line for each finding that is new, gone or changed, and for each memory whose state changed.

    `label_of` has the labels by position, kind and text. A state that either program has no result for is skipped.
    """
    for repo, state in sorted(before.of.keys() & now.of.keys()):
        old, new = before.of[repo, state], now.of[repo, state]
        at = f"(at {state.commit[:9]})"
        for change, finding in _findings(old, new):
            label = label_of.get((position(repo, finding), finding["kind"], finding["text"]), "unlabelled")
            yield f"{change}: {position(repo, finding)} {finding['severity']}, {label}: {finding['message']} {at}"
        states = {position(repo, memory): memory["state"] for memory in old.memories}
        for memory in new.memories:
            was = states.pop(position(repo, memory), "no memory")
            if was != memory["state"]:
                yield f"{was} is now {memory['state']}: {position(repo, memory)} {at}"
        yield from (f"{was} is now no memory: {where} {at}" for where, was in states.items())


def _findings(before: Result, now: Result) -> Iterator[tuple[str, Row]]:
    old, new = ({tuple(one[key] for key in _POSITION): one for one in result.findings} for result in (before, now))
    for key, finding in new.items():
        if key not in old:
            yield "new", finding
        elif fields := [field for field in _compared(old[key]) if finding.get(field) != old[key][field]]:
            yield f"changed {', '.join(fields)}", finding
    yield from (("gone", finding) for key, finding in old.items() if key not in new)


def _compared(finding: Row) -> list[str]:
    """The id of a finding about a whole file depends on the checkout's path, which is new in every run."""
    return [field for field in finding if field != "id" or finding["kind"] not in ("copy", "loading")]
