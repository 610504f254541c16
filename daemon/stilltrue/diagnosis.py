"""Looks over everything that stilltrue has set up on this machine, and names each problem with its remedy."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from stilltrue import clock, config, textfile
from stilltrue.errors import Failure
from stilltrue.install import hooks, services
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Problem, Workspace
from stilltrue.service import presence, registries
from stilltrue.service.schedule import JobStatus, Schedule

_OVERDUE_SECONDS = 15 * 60


class Diagnosis(NamedTuple):
    is_running: bool
    pid: int | None
    pending: int  # workspaces that wait for the daemon
    watches: dict[str, Any]
    manager: services.ServiceManager
    workspaces: int
    hooks: int  # workspaces that have them
    notices: int
    jobs: list[JobStatus]
    problems: list[Problem]


def diagnose(ledger: Ledger, settings: config.Settings, now: float) -> Diagnosis:
    report, schedule, manager = presence.report(), Schedule(settings), services.manager()
    daemon, jobs = report or {}, list(schedule.statuses(ledger, now))
    rows = [row for row in ledger.workspaces.all() if not settings.excludes(row.path)]
    personal = ledger.workspaces.get(USER_LEVEL)
    hooked = {root: failure for root, failure in hooks.recorded().items() if os.path.isdir(root)}
    problems = [*settings.problems, *schedule.problems, *_of_workspaces([*rows, *filter(None, [personal])])]
    list(registries.folders(problems))
    problems += (*_of_service(report is not None, manager), *_of_hooks(hooked), *_of_jobs(jobs, now))
    told = {problem[:2] for problem in problems}
    problems += (Problem(*row) for row in daemon.get("problems", ()) if tuple(row[:2]) not in told)
    return Diagnosis(
        is_running=report is not None,
        pid=daemon.get("pid"),
        pending=daemon.get("pending", 0),
        watches={"watched": 0, "swept": 0, **daemon.get("watches", {}), "limit": _watch_limit()},
        manager=manager,
        workspaces=len(rows),
        hooks=sum(not failure for failure in hooked.values()),
        notices=ledger.notices.count(),
        jobs=jobs,
        problems=problems,
    )


def _of_workspaces(rows: Sequence[Workspace]) -> Iterator[Problem]:
    for row in rows:
        if row.path and not os.path.isdir(row.path):
            yield Problem(
                row.path,
                "it is gone or not mounted, and is skipped",
                "if it is gone for good, run `stilltrue workspaces remove` on it",
            )
        elif row.failure:
            yield Problem(
                row.path, row.failure, "mend that and run `stilltrue check` there, or `stilltrue workspaces remove` it"
            )
        else:
            remedy = f"mend the file, or list it under `exclude` in {config.TEAM_FILE}"
            yield from (
                Problem(os.path.join(row.path, problem.where), problem.message, remedy) for problem in row.problems
            )


def _of_service(running: bool, manager: services.ServiceManager) -> Iterator[Problem]:
    if not running:
        remedy = (
            "run `stilltrue service start`"
            if manager.is_installed()
            else "run `stilltrue setup`, or `stilltrue daemon` in the foreground"
        )
        yield Problem("", "the daemon is not running", remedy)


def _of_hooks(hooked: dict[str, str]) -> Iterator[Problem]:
    for root, failure in hooked.items():
        try:
            failure = failure or ("" if hooks.is_intact(root) else "something removed or replaced them")
        except Failure as error:
            failure = str(error)
        if failure:
            yield Problem(
                root,
                f"the git hooks are not in place: {failure}",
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


def _watch_limit() -> int | None:
    text = textfile.read_or_empty("/proc/sys/fs/inotify/max_user_watches").strip()
    return int(text) if text.isdecimal() else None
