"""`promote`."""

import sys

import click

from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, options
from stilltrue.config import Settings
from stilltrue.edits.diff import unified
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.review import jobs, promotion, team_rules
from stilltrue.review.candidates import Candidate
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count, gist, safe_lines
from stilltrue.workspaces import worktrees


@click.command("promote", epilog=options.example("stilltrue promote", "stilltrue promote --all --yes"))
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Promote every candidate. --yes needs this or an ID.")
@click.option("--refuse", is_flag=True, help="Never offer these candidates again.")
@click.option("--team", is_flag=True, help="Offer to add your rules for a project to its CLAUDE.md or AGENTS.md.")
@options.yes_option
@options.format_option
def promote_command(names: tuple[str, ...], everything: bool, refuse: bool, team: bool, yes: bool, style: str) -> None:
    """Copy recurring lessons to where more agents and projects get them."""
    if (yes or refuse) and not (names or everything):
        raise Failure("name the candidates, or pass --all")
    settings, now = checking.settings(), clock.now()
    promoted: list[Candidate] = []
    with ledgers.opened() as ledger:
        checking.everywhere(ledger, settings)
        workspaces, problems = jobs.verify_all(ledger, settings, now)
        console.warn([*problems, *worktrees.problems(workspaces)])
        groups = promotion.own_groups(ledger, workspaces)
        found = list(team_rules.candidates(ledger, groups)) if team else promotion.find(ledger, workspaces, groups)
        chosen = [_named(found, name) for name in dict.fromkeys(names)] or [
            candidate for candidate in found if not candidate.lacks
        ]
        failures = []
        for candidate in chosen:
            try:
                given = "n" if refuse else "y" if yes else ""
                answer, candidate = decide(ledger, candidate, settings, given, aside=style == "json")
                promoted += [candidate] * (answer == "y")
                if answer not in ("y", "n", "s"):
                    break
            except Failure as error:
                failures.append(str(error))
    console.warn(failures)
    near = [] if names else [candidate for candidate in found if candidate.lacks]
    if style == "json":
        waiting = (candidate for candidate in chosen if all(candidate.id != one.id for one in promoted) and not refuse)
        console.emit(
            promoted=list(map(Candidate.as_json, promoted)),
            candidates=list(map(Candidate.as_json, waiting)),
            near_misses=list(map(Candidate.as_json, near)),
        )
    else:
        for candidate in near[:20]:
            console.say(f"Nearly: {gist(candidate.text)}\n  {'; '.join(candidate.lacks)}")
        if promoted:
            console.say(f"Promoted {count(len(promoted), 'lesson')}. `stilltrue undo` reverts one at a time.")
        else:
            console.say("Nothing was promoted." if chosen else "Nothing is ready to promote.")
    sys.exit(2 if failures else 0)


def decide(
    ledger: Ledger, candidate: Candidate, settings: Settings, answer: str = "", aside: bool = False
) -> tuple[str | None, Candidate]:
    """Shows a candidate, asks unless the answer is given, and acts on it. Returns the answer and the words taken."""
    now = clock.now()
    changes = [] if answer == "n" else promotion.plan(ledger, candidate, settings, now)
    _present(candidate, unified(changes), aside)
    given = answer or console.ask("Promote it? Yes, edit its words, no (never ask again), skip or quit", "yensq", "s")
    if given == "e":
        click.echo("The rule: ", nl=False, err=True)
        text = " ".join(sys.stdin.readline().split()) or candidate.text
        return decide(ledger, candidate._replace(text=text), settings, aside=aside)
    if given == "y":
        promotion.apply(ledger, candidate, changes, settings, now)
    elif given == "n":
        ledger.reviews.refuse(candidate.level, candidate.text)
    return given, candidate


def _named(found: list[Candidate], name: str) -> Candidate:
    matching = [c for c in found if c.id.startswith(name) or any(name in (s.entry.id, s.memory.id) for s in c.logged)]
    if len(matching) != 1:
        raise Failure(f"{name} is not the id of one candidate; `stilltrue promote` shows them")
    if matching[0].lacks and matching[0].level != "team":  # whoever names a rule for the team need not say it twice
        raise Failure(f"{name} cannot be promoted yet: {'; '.join(matching[0].lacks)}")
    return matching[0]


def _present(candidate: Candidate, diff: str, aside: bool) -> None:
    lines = [
        f"{candidate.id}  {candidate.text}",
        f"Seen {candidate.occurrences} times; goes to {pathnames.short(candidate.target)}",
    ]
    click.echo(safe_lines("\n".join([*lines, *(f"  {row}" for row in candidate.evidence[:20]), ""])), err=aside)
    console.show_diff(diff, err=aside)
