"""What the commands share: options, output and questions."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import click

from stilltrue import config
from stilltrue.check import run, workspace
from stilltrue.check.scan import Scan
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Problem, Workspace
from stilltrue.terminal import safe, safe_lines

format_option = click.option(
    "--format", "style", type=click.Choice(["text", "json"]), default="text", help="How to print the result."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
path_argument = click.argument("path", default=".", type=click.Path(readable=False))


class Scope(NamedTuple):
    """A workspace, or one memory file of it."""

    root: str
    file: str | None = None  # with links resolved

    def holds(self, name: str) -> bool:
        return self.file is None or os.path.realpath(os.path.join(self.root, name)) == self.file


def example(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def say(text: str = "", **style: object) -> None:
    click.echo(click.style(safe_lines(text), **style) if style else safe_lines(text))  # type: ignore[arg-type]


def warn(problems: Iterable[Problem | str]) -> None:
    for problem in problems:
        click.echo(f"stilltrue: {safe(str(problem))}", err=True)


def emit(**values: object) -> None:
    click.echo(json.dumps({"version": 1, **values}, indent=2))


def table(rows: Sequence[Sequence[str]]) -> None:
    """Plain columns, which stay greppable. The last one is not padded."""
    widths = [max(len(safe(row[column])) for row in rows) for column in range(len(rows[0]) - 1)] if rows else []
    for row in rows:
        click.echo(
            "  ".join(
                [*(safe(cell).ljust(width) for cell, width in zip(row, widths, strict=False)), safe(row[-1])]
            ).rstrip()
        )


def show_diff(diff: str, err: bool = False) -> None:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        click.echo(click.style(safe(line.removesuffix("\r")), fg=colours.get(line[:1])), err=err)


def ask(question: str, choices: str = "yn", default: str = "n") -> str | None:
    """The first letter of the answer, or None when nobody is there to give one."""
    while True:
        click.echo(
            f"{safe(question)} [{'/'.join(c.upper() if c == default else c for c in choices)}] ", nl=False, err=True
        )
        line = sys.stdin.readline() if sys.stdin else ""
        if not line or not sys.stdin.isatty():
            click.echo(err=True)
        if not line:
            return None
        if (answer := line.strip().lower()[:1] or default) in choices:
            return answer


def confirm(question: str, yes: bool) -> bool:
    answer = "y" if yes else ask(question)
    if answer is None:
        raise Failure("there was no answer, so nothing was changed; pass --yes to go ahead without being asked")
    return answer == "y"


def settings() -> config.Settings:
    loaded = config.load()
    warn(loaded.problems)
    return loaded


def scope_of(path: str, ledger: Ledger, loaded: config.Settings) -> Scope:
    if not os.path.isfile(path):
        real = os.path.realpath(path) if os.path.exists(path) else path
        return Scope(real if ledger.workspaces.get(real) else workspace.require(path))
    real = os.path.realpath(path)
    if any(file.path == real for file in Scan(USER_LEVEL, None, loaded).files()):
        return Scope(USER_LEVEL, real)
    if root := workspace.around(path):
        return Scope(root, real)
    owners = (row for row in ledger.workspaces.all() if any(file.path == real for file in ledger.checks.files(row)))
    return Scope(next((row.path for row in owners), None) or workspace.require(path), real)


def checked(ledger: Ledger, scope: Scope, loaded: config.Settings) -> Workspace:
    row = run.check(ledger, scope.root, loaded)
    if scope.file and not any(file.path == scope.file for file in ledger.checks.files(row)):
        raise Failure(
            f"{scope.file} is not a memory file; list it under `include` in {config.TEAM_FILE} to make it one"
        )
    return row


def check_each(
    ledger: Ledger, scopes: Sequence[Scope], loaded: config.Settings
) -> tuple[list[Workspace], list[Problem]]:
    """One bad workspace does not stop the rest. Returns those that were checked, and why the others were not."""
    done, failures = {}, []
    for scope in scopes:
        try:
            done[scope.root] = checked(ledger, scope, loaded)
        except Failure as error:
            if len(scopes) == 1:
                raise
            failures.append(Problem(scope.root, str(error)))
    return list(done.values()), failures


def everywhere(ledger: Ledger, loaded: config.Settings) -> list[Scope]:
    """Every workspace, and the user level. Where nothing has looked for workspaces yet, this does."""
    from stilltrue.service import discovery

    warn(discovery.scan(ledger, loaded).problems)
    return [Scope(root) for root in (*run.present(ledger, loaded), USER_LEVEL)]
