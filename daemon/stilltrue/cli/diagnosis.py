"""Inspects everything that stilltrue has installed on this machine, and lists each problem with its remedy."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from stilltrue import config
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.install import hooks, registrations, services
from stilltrue.ledger import Ledger
from stilltrue.lessons import recording
from stilltrue.model import USER_LEVEL, Problem, Workspace
from stilltrue.review import unwanted
from stilltrue.service import presence, registries
from stilltrue.service.schedule import JobStatus, Schedule
from stilltrue.system import clock, pathnames, spelling
from stilltrue.workspaces import access, hook_list, worktrees

_OVERDUE_SECONDS = 15 * 60


class Diagnosis(NamedTuple):
    is_running: bool
    pid: int | None
    pending: int  # workspaces that wait for the daemon
    watches: dict[str, Any]
    manager: services.ServiceManager
    workspaces: int
    worktrees: int  # those of them that stand under another checkout of their repository
    hooks: int  # repositories that have them
    notices: int
    jobs: list[JobStatus]
    problems: list[Problem]


def diagnose(ledger: Ledger, settings: config.Settings, now: float) -> Diagnosis:
    report, schedule, manager = presence.report(), Schedule(settings), services.manager()
    daemon, jobs = report or {}, list(schedule.statuses(ledger, now))
    worktrees.forget_removed(ledger)
    rows = [row for row in ledger.workspaces.all() if not settings.excludes(row.path)]
    repositories = worktrees.folded(rows)
    personal = ledger.workspaces.get(USER_LEVEL)
    hooked = _hooks(repositories)
    problems = [*settings.problems, *schedule.problems, *_of_workspaces([*repositories, *filter(None, [personal])])]
    problems += _of_workspaces(list(_with_own_problems(ledger, [row for row in rows if row not in repositories])))
    problems += _of_registries(rows, settings)
    problems += (*_of_service(report, manager), *_of_hooks(hooked), *_of_jobs(jobs, now))
    problems += registrations.problems()
    problems += dict.fromkeys(one for one in recording.drain(ledger, settings).values() if isinstance(one, Problem))
    if ledger.captures.take_upgrade_mark():
        unwanted.offer(ledger, now)
    told = {problem[:2] for problem in problems}
    theirs = () if presence.is_other_version(daemon) else daemon.get("problems", ())
    problems += (Problem(*row) for row in theirs if tuple(row[:2]) not in told)
    return Diagnosis(
        is_running=report is not None,
        pid=daemon.get("pid"),
        pending=daemon.get("pending", 0),
        watches={"watched": 0, "swept": 0, **daemon.get("watches", {}), "limit": presence.watch_limit()},
        manager=manager,
        workspaces=len(rows),
        worktrees=len(rows) - len(repositories),
        hooks=sum(not failure for failure in hooked.values()),
        notices=ledger.notices.count(),
        jobs=jobs,
        problems=problems,
    )


def _of_registries(rows: Sequence[Workspace], settings: config.Settings) -> list[Problem]:
    problems: list[Problem] = []
    guarded = {folder for folder, _ in registries.listed(problems) if access.is_guarded(folder)}
    known = [spelling.folded(row.path) for row in rows]
    new = (one for one in guarded if not any(pathnames.inside(spelling.folded(one), root) for root in known))
    message = "an agent has worked here, and it is not watched, since macOS would ask you to allow that"
    remedy = "run `stilltrue workspaces add` on it, or `stilltrue workspaces remove`"
    there = (folder for folder in sorted(new) if not settings.excludes(folder) and os.path.isdir(folder))
    return [*problems, *(Problem(folder, message, remedy) for folder in there)]


def _of_workspaces(rows: Sequence[Workspace]) -> Iterator[Problem]:
    for row in rows:
        if denial := row.path and access.denial(row.path):
            yield denial
            continue
        if row.path and not worktrees.is_present(row) and (row.found_by == "submodule" or os.path.isdir(row.path)):
            continue  # a submodule that is not checked out
        if row.path and not os.path.isdir(row.path):
            yield Problem(
                row.path,
                "it does not exist or is not mounted, and is skipped",
                "if it is gone for good, run `stilltrue workspaces remove` on it",
            )
        elif row.failure:
            yield Problem(
                row.path, row.failure, "fix that and run `stilltrue check` there, or `stilltrue workspaces remove` it"
            )
        else:
            remedy = f"fix the file, or list it under `exclude` in {config.TEAM_FILE}"
            yield from (
                Problem(os.path.join(row.path, problem.where), problem.message, remedy) for problem in row.problems
            )


def _with_own_problems(ledger: Ledger, linked: Sequence[Workspace]) -> Iterator[Workspace]:
    """Yields the worktrees that are there, without the problems that their repository has as well."""
    for row in filter(worktrees.is_present, linked):
        main = ledger.workspaces.siblings(row)[0]
        own = tuple(problem for problem in row.problems if problem not in main.problems)
        yield row._replace(problems=own, failure=None if main.failure else row.failure)


def _hooks(rows: Sequence[Workspace]) -> dict[str, str]:
    """Returns each repository that has the hooks or should have, with what is wrong with them."""
    recorded, found = hooks.recorded(), {}
    for root in dict.fromkeys((*recorded, *(row.path for row in rows))):
        with contextlib.suppress(Failure):  # the workspace's own problem says so
            if (repository := layout.of(root)) is None or repository.repository in found:
                continue
            if hooks.are_in(repository) and hook_list.is_wanted():
                found[repository.repository] = ""
            elif root in recorded:
                found[repository.repository] = recorded[root] or "something removed or replaced them"
    return found


def _of_service(daemon: dict[str, Any] | None, manager: services.ServiceManager) -> Iterator[Problem]:
    if daemon and presence.is_other_version(daemon):
        remedy = "run `stilltrue service start`" if manager.is_installed() else "stop it, and start it again"
        which = "another version" if "program" in daemon else "an older version"
        yield Problem(
            "", f"the daemon (pid {daemon['pid']}) is {which} of stilltrue, and may be checking nothing", remedy
        )
    elif daemon is None:
        remedy = (
            "run `stilltrue service start`"
            if manager.is_installed()
            else "run `stilltrue setup`, or `stilltrue daemon` in the foreground"
        )
        yield Problem("", "the daemon is not running", remedy)


def _of_hooks(hooked: dict[str, str]) -> Iterator[Problem]:
    if program := hooks.missing_program():
        remedy = "run `stilltrue setup` or `stilltrue hooks install` from the program's new location"
        yield Problem("", f"the git hooks run {program}, which no longer exists, so they do nothing", remedy)
    for root, failure in hooked.items():
        if failure:
            yield Problem(
                root,
                f"the git hooks are not installed: {failure}",
                "run `stilltrue hooks install` there, or `hooks uninstall`",
            )


def _of_jobs(jobs: Sequence[JobStatus], now: float) -> Iterator[Problem]:
    for job in jobs:
        if job.due and job.next_run and now - job.next_run > _OVERDUE_SECONDS:
            yield Problem(
                "",
                f"the {job.name} review is overdue since {clock.iso(job.next_run)}",
                f"start the daemon, or run `stilltrue review {job.name}`",
            )
