"""Measures stilltrue on the corpus. README.md describes the output, the labels and the two halves."""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.corpus import changes, evidence, labels, mining, programs, report, repositories, runs
from benchmarks.corpus.maintainers import REPLAYS, Replay
from benchmarks.corpus.repositories import CorpusError, Repository, State
from benchmarks.corpus.runs import Result, Results, Row


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus", description=__doc__)
    parser.add_argument("repos", type=Path, help="the folder of clones; those that it lacks are made")
    parser.add_argument("--half", choices=repositories.HALVES, help="leave out the other half")
    parser.add_argument("--quick", action="store_true", help="only the quick subset of the tuning half")
    parser.add_argument("--only", default="", metavar="WORD", help="only repositories whose name has this")
    parser.add_argument("--since", metavar="COMMIT", help="list what is new, gone or changed since that commit")
    parser.add_argument("--missed", action="store_true", help="list the tuning half's cases that were missed")
    parser.add_argument("--evidence", action="store_true", help="show what git says about each unlabelled item")
    parser.add_argument("--mine", choices=mining.MINERS, help="print candidate cases, and measure nothing")
    parser.add_argument("--data", type=Path, default=repositories.DATA, help="the folder of labels and cases")
    parser.add_argument("--cache", type=Path, default=programs.PROJECT / ".corpus_cache", help="where results stay")
    options = parser.parse_args(arguments)
    try:
        chosen = [
            one
            for one in repositories.listed(options.data)
            if options.half in (None, one.half) and options.only in one.name and (one.is_quick or not options.quick)
        ]
        if not chosen:
            raise CorpusError("no repository of the corpus fits these options")
        return _mine(chosen, options) if options.mine else _measure(chosen, options)
    except (CorpusError, OSError) as error:
        print(f"corpus: {error}", file=sys.stderr)
        return 2


def _mine(chosen: Sequence[Repository], options: argparse.Namespace) -> int:
    for one in chosen:
        for edit in mining.edits(repositories.clone_of(one, options.repos), one.commit):
            for case in mining.MINERS[options.mine](edit):
                print(
                    json.dumps({"repo": one.name, "commit": edit.commit, "file": edit.file} | case, ensure_ascii=False)
                )
    return 0


def _measure(chosen: Sequence[Repository], options: argparse.Namespace) -> int:
    half_of = {one.name: one.half for one in chosen}
    cases = [
        (replay, case)
        for replay in REPLAYS
        for case in labels.rows(options.data / f"{replay.name}.jsonl")
        if case["repo"] in half_of
    ]
    wanted = {
        one: list(
            {State(one.commit): None} | {replay.state(case): None for replay, case in cases if case["repo"] == one.name}
        )
        for one in chosen
    }
    cache = options.cache.resolve()
    earlier = options.since and runs.run(programs.at(options.since, cache), wanted, options.repos, cache)
    results = runs.run(programs.current(), wanted, options.repos, cache)
    pinned = _at_pins(chosen, results)
    items = {subject: labels.labelled(subject, pinned, options.data) for subject in labels.SUBJECTS}
    scored = [
        (replay, case, replay.score(case, result))
        for replay, case in cases
        if (result := results.of.get((case["repo"], replay.state(case))))
    ]

    lines = [*report.table("True, of those labelled true or false", report.truth(items[labels.FINDINGS]), half_of)]
    for subject, own in items.items():
        lines += report.table(subject.title, report.shares(subject, own), half_of)
    lines += report.table("What maintainers changed", ((case["repo"], score) for _, case, score in scored), half_of)
    lines += _cost("CPU time", pinned)
    if earlier:
        lines += _since(options, _at_pins(chosen, earlier), earlier, results, items[labels.FINDINGS])
    if options.missed:
        lines += (
            _missed(replay, case)
            for replay, case, score in scored
            if half_of[case["repo"]] == "tuning" and not next(iter(score.values()))[0]
        )
    for subject, own in items.items():
        lines += _unlabelled(subject, [item for item in own if not item["label"]], chosen, options)
    lines += (f"left out: {why}" for why in sorted(results.left_out))
    lines += (f"failed: {why}" for why in sorted(results.failures))
    print("\n".join(lines))
    return 1 if results.failures or not pinned else 0


def _at_pins(chosen: Sequence[Repository], results: Results) -> dict[str, Result]:
    return {one.name: result for one in chosen if (result := results.of.get((one.name, State(one.commit))))}


def _cost(title: str, pinned: dict[str, Result]) -> Iterator[str]:
    if times := sorted((result.seconds, name) for name, result in pinned.items()):
        total, (median, _), (most, name) = sum(seconds for seconds, _ in times), times[len(times) // 2], times[-1]
        yield f"{title}: {total:.0f} s for {len(times)} first checks; median {median:.1f} s, most {most:.1f} s ({name})"


def _since(
    options: argparse.Namespace, pinned: dict[str, Result], earlier: Results, now: Results, findings: list[Row]
) -> Iterator[str]:
    yield from _cost(f"CPU time of {options.since}", pinned)
    known = [*labels.labelled(labels.FINDINGS, pinned, options.data), *findings]
    label_of = {
        (changes.position(one["repo"], one), one["kind"], one["text"]): one["label"] for one in known if one["label"]
    }
    lines = list(changes.between(earlier, now, label_of))
    yield f"{len(lines)} changes since {options.since}, in {len(earlier.of.keys() & now.of.keys())} states"
    yield from lines
    yield from (f"{options.since} failed: {why}" for why in sorted(earlier.failures))


def _missed(replay: Replay, case: Row) -> str:
    return f"missed in {replay.name}: {json.dumps(case, ensure_ascii=False)}"


def _unlabelled(
    subject: labels.Subject, items: list[Row], chosen: Sequence[Repository], options: argparse.Namespace
) -> Iterator[str]:
    """Yields for each item the row that its label needs, and on request the evidence to decide by."""
    groups = defaultdict(list)
    for item in items:
        groups[item["repo"], item.get("kind"), item.get("text") or changes.position("", item)].append(item)
    for (name, *_), group in groups.items():
        yield from (
            f"unlabelled in {subject.name}: {json.dumps(subject.row(one), ensure_ascii=False)}" for one in group
        )
        if options.evidence:
            [one] = (one for one in chosen if one.name == name)
            clone = repositories.clone_of(one, options.repos)
            is_memory = subject is labels.FRESH
            told = (
                evidence.of_memory(clone, one.commit, group[0])
                if is_memory
                else evidence.of_findings(clone, one.commit, group)
            )
            yield from (f"    {line}" for line in told)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
