"""The MCP server. Each call opens the ledger afresh, since the SDK may run it on any thread."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from stilltrue import __version__, config
from stilltrue import ledger as ledgers
from stilltrue.agents import nearest, quoting
from stilltrue.audit import answers, checkout, order
from stilltrue.check import run
from stilltrue.edits import writer
from stilltrue.edits.diff import unified
from stilltrue.errors import Expected, Failure, cause
from stilltrue.ledger import Ledger
from stilltrue.lessons import recording, remembering
from stilltrue.lessons.lesson import RULES, Kind, Lesson, Origin
from stilltrue.lessons.workspace_terms import WorkspaceTerms
from stilltrue.masking import secrets
from stilltrue.mending import brief as briefs
from stilltrue.mending import fixes, marks
from stilltrue.recall import freshness, lookup
from stilltrue.service import discovery
from stilltrue.system import clock, spelling
from stilltrue.system.digests import digest_of
from stilltrue.workspaces import locate

# The plugin and the extension have the same words as a command.
AUDIT = """\
Audit this repository's agent notes against its code, with stilltrue's tools.

1. Call `fix`, which applies the safe fixes.
2. Call `brief`, and correct each note under "No longer true". Read the code before you change a note.
3. Call `check`. Add to each list what its finding has in `missing`, with a few words on what it is for.
4. Call `audit`, read its memories against the code, and answer them with `record_readings`. Correct a note that is
   false, and then record it as true with its evidence. If it is a rule that the code breaks, leave its words and record
   it as false. Repeat until `audit` has no more. If I stop you, what you recorded is kept.
5. Call `check` again. Tell me how many memories were true, false, advice and unknown, what you changed and what is
   left. End with the diff of the notes. Do not commit.
"""
_SESSION = os.urandom(4).hex()


@contextlib.contextmanager
def _ledger() -> Iterator[Ledger]:
    try:
        with ledgers.opened() as ledger:
            yield ledger
    except (Expected, OSError) as error:
        raise ToolError(cause(error)) from error


def _root(path: str) -> str | None:
    return locate.around(path) if path == "." else locate.require(os.path.expanduser(path))


def recall(task: str, path: str = ".") -> dict[str, Any]:
    """Get the workflows, past lessons and notes that bear on a task, each checked against the repository just now.

    Call it before starting a change. `path` is any folder of the workspace. A hit is a hint to confirm, not proof.
    Memories that are no longer true are listed under `withheld`, with the reason.
    """
    with _ledger() as ledger:
        settings = config.load()
        row = freshness.checked(ledger, root, settings) if (root := _root(path)) else None
        problems = list(map(str, row.unchecked if row else ()))
        return {"version": 1, **lookup.for_task(ledger, root, task, settings).as_json(), "problems": problems}


def remember(note: str) -> dict[str, Any]:
    """Save one durable, one-sentence note about the user's preferences or conventions, for every future session.

    Never save the state of the task at hand, or a secret.
    """
    with _ledger():
        done = remembering.remember(note, _root("."), config.load(), clock.now(), automatic=True)
        return {"version": 1, **done._asdict()}


def record(
    context: Context,
    content: str,
    type: Kind = "insight",
    fix: str = "",
    source: str = "",
    path: str = ".",
    evidence: list[dict[str, Any]] | None = None,
    quote: str = "",
    same_as: str = "",
) -> dict[str, Any]:
    """Record a lesson in this workspace's learnings logs. Reflect after a long task, a correction or a fixed error:

    1. Was the result what the user wanted?
    2. What would you do differently next time?
    3. Has this happened before?

    If it is new, record it. If it has been seen before, record it all the same: it is counted, not duplicated. When it
    has occurred three times, propose `stilltrue promote` to the user. If it would help nobody later, drop it.
    For an error, give the command, the message and the cause in `content`, and what worked in `fix`. `source` names
    the task. For a fact about the code, give `evidence` as for `record_readings`, and it is watched from now on.

    When the user states a lasting rule, give their exact words as `quote`, and in `content` the rule in a form that
    stands alone, with no command, path or address that they did not give. It is then theirs, and every later session
    here starts with it. If one of `nearest` is the same lesson, call again with its id as `same_as`.
    """
    with _ledger() as ledger:
        if not content.strip():
            raise Failure("the lesson is empty")
        root, settings, now = _root(path), config.load(), clock.now()
        lesson = Lesson("correction" if quote and type == "insight" else type, content, fix)
        known, masked = nearest.Lessons(ledger, root, settings), recording.masked(lesson, WorkspaceTerms(root)).content
        origin = Origin(
            root,
            f"{_SESSION} {digest_of(secrets.mask(source))}",
            source or f"mcp session {_SESSION}",
            type in ("correction", "knowledge_gap"),
            same_as=known.repeated_by(content, same_as) if same_as else "",
        )
        near = [one for one in known.near(content) if one["content"] != masked]
        if quote and lesson.kind in RULES:
            result, why = quoting.record(ledger, lesson, quote, origin, _root("."), settings, now)
        else:
            result, why = recording.record(ledger, lesson, origin, settings, now), ""
        said = {"version": 1, **result._asdict(), "nearest": near} | ({"why": why} if why else {})
        if same_as and result.status == "skipped":  # this session has counted it already, and now the two are one
            said |= {"status": "repeated", "id": same_as}
        if not evidence:
            return said
        if not (root and result.id):
            refusal = answers.Refusal(1, "", "the lesson is in no workspace's log, so it can have no evidence yet")
            return said | answers.Outcome([], [refusal]).as_json()
    return record_readings(context, [{"id": result.id, "verdict": "true", "evidence": evidence}], root) | said


def audit(path: str = ".", budget: int = order.BUDGET) -> dict[str, Any]:
    """Get the next memories to read against the code, with how to answer them. It changes nothing.

    First come those whose evidence has gone, each with its hunk. Give the answers to `record_readings`, and ask again
    until `memories` is empty. You can stop at any point. `path` is a folder of the workspace, or one memory file.
    """
    with _ledger() as ledger, _checkout(ledger, path) as opened:
        file = spelling.real(os.path.expanduser(path))
        waiting = order.due(opened, lambda name: os.path.isdir(file) or opened.files[name].path == file)
        problems = list(map(str, opened.workspace.unchecked))
        return {"version": 1, **order.make(opened, waiting, budget).as_json(), "problems": problems}


def record_readings(context: Context, readings: list[dict[str, Any]], path: str = ".") -> dict[str, Any]:
    """Say what you found on reading memories against the code. Each citation is checked, and watched from then on.

    A reading is {id, verdict, evidence, why, correction}, where `verdict` is true, false, advice or unknown. An item of
    `evidence` is {file, quote}, {file}, {members: FOLDER} or {absent, under}. For a note that you have just written,
    give its `file` and `line` in place of `id`. Correct what is `refused`, and send only that again.
    """
    client = context.session.client_params
    with _ledger() as ledger, _checkout(ledger, path) as opened:
        outcome = answers.record(opened, enumerate(readings, 1), client.client_info.name if client else "", clock.now())
        return {"version": 1, **outcome.as_json()}


def _checkout(ledger: Ledger, path: str) -> contextlib.AbstractContextManager[checkout.Checkout]:
    return checkout.opened(ledger, locate.require(os.path.expanduser(path)), config.load(), "agent")


def check(path: str = ".") -> dict[str, Any]:
    """List the memories of a workspace that no longer hold, with the commit that broke each."""
    with _ledger() as ledger:
        row = run.check(ledger, locate.require(os.path.expanduser(path)), config.load(), found_by="agent")
        findings = ledger.checks.findings(row)
        return {
            "version": 1,
            "workspaces": [row.as_json()],
            "findings": [finding.as_json() for finding in findings if not finding.is_known],
            "known": [finding.as_json() for finding in findings if finding.is_known],
            "problems": list(map(str, row.problems)),
        }


def brief(path: str = ".", budget: int = briefs.BUDGET) -> dict[str, Any]:
    """Get a work order for correcting this workspace's notes. It changes nothing.

    It has each stale memory that takes reading, and then the first few of `audit`, each with its diff, in at most
    `budget` characters.
    """
    with _ledger() as ledger:
        written = briefs.write(_mender(ledger, path), lambda _: True, max(budget, briefs.MIN_BUDGET))
        return {"version": 1, **written.as_json()}


def fix(path: str = ".", ids: list[str] | None = None, suggestion: int = 0, preview: bool = False) -> dict[str, Any]:
    """Write the `replacement` of each finding that has one, or only of those with these `ids`, and return the diff.

    With `suggestion`, counted from 1, write that one of their `suggestions` instead. With `preview`, write nothing.
    The user can revert the change with `stilltrue undo`.
    """
    if not preview:
        writer.recover()
    with _ledger() as ledger:
        mender = _mender(ledger, path)
        findings = [finding for finding in mender.open_findings() if ids is None or finding.id in ids]
        if unknown := set(ids or ()).difference(finding.id for finding in findings):
            raise Failure(f"no fixable finding has the id {min(unknown)}; `check` lists them")
        if suggestion and not (ids and all(0 < suggestion <= len(finding.choices) for finding in findings)):
            raise Failure(f"`suggestion` needs the `ids` of findings that have a suggestion number {suggestion}")
        planned = mender.plan(fixes.choosing(findings, suggestion) if suggestion else findings)
        applied = not preview and writer.apply("fix", planned.changes) is not None
        remaining = mender.open_findings()
        ledger.notices.publish_count()
        return {
            "version": 1,
            "applied": applied,
            "fixed": [finding.id for finding in planned.fixed],
            "remaining": [finding.id for finding in remaining],
            "diff": unified(planned.changes, mender.workspace.path),
            "problems": [*map(str, mender.workspace.unchecked), *planned.failures, *planned.left_alone],
        }


def _mender(ledger: Ledger, path: str) -> fixes.Mender:
    settings = config.load()
    row = run.check(ledger, locate.require(os.path.expanduser(path)), settings, found_by="agent")
    return fixes.Mender(ledger, row, settings, lambda: discovery.search(settings).found)


def feedback(id: str, verdict: Literal["helped", "wrong"]) -> dict[str, Any]:
    """Say whether a recalled memory helped or was wrong. Three corrections in a row disable it."""
    with _ledger() as ledger:
        memory = marks.find(ledger, id)
        disabled = marks.feedback(ledger, memory, verdict == "helped", clock.now())
        return {"version": 1, "id": memory.id, "state": "disabled" if disabled else memory.state}


def build(is_double: bool = False) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer("stilltrue", version=__version__, log_level="WARNING")
    for tool in () if is_double else (recall, remember, record, check, brief, fix, feedback, audit, record_readings):
        # Nothing is destructive: every change to a file has a backup, and `undo` takes it back.
        hints = ToolAnnotations(
            read_only_hint=tool in (recall, check, brief, audit), destructive_hint=False, open_world_hint=False
        )
        server.add_tool(tool, annotations=hints)
    if not is_double:
        server.prompt("audit", description="Audit this repository's agent notes against its code")(lambda: AUDIT)
    return server
