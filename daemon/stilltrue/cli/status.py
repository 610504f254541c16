"""`status`, which is also the doctor."""

import os
from collections.abc import Iterator, Sequence

import click

from stilltrue import clock, config, places, textfile
from stilltrue import ledger as ledgers
from stilltrue.cli import console, options
from stilltrue.errors import Failure
from stilltrue.install import hooks, services
from stilltrue.model import USER_LEVEL, Problem, Workspace
from stilltrue.service import presence, registries
from stilltrue.service.schedule import JobStatus, Schedule
from stilltrue.terminal import count

_OVERDUE_SECONDS = 15 * 60


@click.command("status", epilog=options.example("stilltrue status"))
@options.format_option
def status_command(style: str) -> None:
    """Say what is running, and name each problem with its remedy."""
    settings, now = config.load(), clock.now()
    daemon, schedule, manager = presence.report(), Schedule(settings), services.manager()
    with ledgers.opened() as ledger:
        rows = [row for row in ledger.workspaces.all() if not settings.excludes(row.path)]
        personal = ledger.workspaces.get(USER_LEVEL)
        jobs, notices = list(schedule.statuses(ledger, now)), ledger.notices.count()
    hooked = {root: failure for root, failure in hooks.recorded().items() if os.path.isdir(root)}
    problems = [*settings.problems, *schedule.problems, *_of_workspaces([*rows, *filter(None, [personal])])]
    list(registries.folders(problems))
    problems += (*_of_service(daemon is not None, manager), *_of_hooks(hooked), *_of_jobs(jobs, now))
    told = {problem[:2] for problem in problems}
    problems += (Problem(*row) for row in (daemon or {}).get("problems", ()) if tuple(row[:2]) not in told)
    facts = daemon or {}
    watches = {"watched": 0, "swept": 0, **facts.get("watches", {}), "limit": _watch_limit()}
    installed = sum(not failure for failure in hooked.values())
    if style == "json":
        console.emit(
            daemon={"running": daemon is not None, "pid": facts.get("pid")},
            service={"manager": manager.name, "installed": manager.is_installed()},
            workspaces=len(rows),
            hooks=installed,
            watches=watches,
            pending=facts.get("pending", 0),
            notices=notices,
            jobs=[
                {"name": job.name, "last_run": clock.iso(job.last_run), "next_run": clock.iso(job.next_run)}
                for job in jobs
            ],
            problems=list(map(str, problems)),
        )
        return
    limit = f" (the system allows {watches['limit']:,} watches)" if watches["limit"] else ""
    console.table(
        [
            (
                "daemon",
                f"running (pid {facts.get('pid')}), {facts.get('pending', 0)} pending" if daemon else "not running",
            ),
            ("service", f"{manager.name}, {places.short(manager.path)}" if manager.is_installed() else "not installed"),
            (
                "workspaces",
                f"{len(rows)}: {watches['watched']} watched, {watches['swept']} swept{limit}"
                if daemon
                else str(len(rows)),
            ),
            ("hooks", f"in {count(installed, 'workspace')}"),
            ("inbox", count(notices, "open notice")),
            *(
                (job.name, f"last {clock.iso(job.last_run) or 'never'}, next {clock.iso(job.next_run) or 'never'}")
                for job in jobs
            ),
            ("log", places.short(places.log_file())),
        ]
    )
    console.say("\n" + "\n".join(f"problem: {problem}" for problem in problems) if problems else "\nNo problems.")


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
