"""Output and prompts for the commands. Control characters in text from a repository are escaped."""

import contextlib
import json
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence

import click

from stilltrue.errors import Failure
from stilltrue.model import Problem
from stilltrue.text.terminal import safe, safe_lines

_PATIENCE_SECONDS = 2


def say(text: str = "", **style: object) -> None:
    click.echo(click.style(safe_lines(text), **style) if style else safe_lines(text))  # type: ignore[arg-type]


def warn(problems: Iterable[Problem | str]) -> None:
    for problem in problems:
        click.echo(f"stilltrue: {safe(str(problem))}", err=True)


def emit(**values: object) -> None:
    click.echo(json.dumps({"version": 1, **values}, indent=2))


def report(style: str, sentence: str, **values: object) -> None:
    """Prints the values as JSON, or else the sentence."""
    if style == "json":
        emit(**values)
    else:
        say(sentence)


def table(rows: Sequence[Sequence[str]]) -> None:
    """Prints plain columns, which stay greppable."""
    cells = [list(map(safe, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def show_diff(diff: str, err: bool = False) -> None:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        click.echo(click.style(safe(line.removesuffix("\r")), fg=colours.get(line[:1])), err=err)


def ask(question: str, choices: str = "yn", default: str = "n") -> str | None:
    """Returns the first letter of the answer, or None when nobody is there to give one."""
    while True:
        click.echo(_prompt(question, choices, default), nl=False, err=True)
        line = sys.stdin.readline() if sys.stdin else ""
        if not line or not sys.stdin.isatty():
            click.echo(err=True)
        if not line:
            return None
        if (answer := line.strip().lower()[:1] or default) in choices:
            return answer


def ask_for_key(question: str, choices: str, default: str) -> str | None:
    """Works as `ask`, but on a terminal does not wait for Enter."""
    if not (sys.stdin and sys.stdin.isatty()):
        return ask(question, choices, default)
    click.echo(_prompt(question, choices, default), nl=False, err=True)
    answer = "?"
    with contextlib.suppress(EOFError):
        while answer not in choices:
            answer = click.getchar().strip().lower()[:1] or default
    click.echo(answer, err=True)
    return answer if answer in choices else None


def _prompt(question: str, choices: str, default: str) -> str:
    return f"{safe(question)} [{'/'.join(c.upper() if c == default else c for c in choices)}] "


def confirm(question: str, yes: bool) -> bool:
    answer = "y" if yes else ask(question)
    if answer is None:
        raise Failure("there was no answer, so nothing was changed; pass --yes to go ahead without being asked")
    return answer == "y"


@contextlib.contextmanager
def progress(doing: str) -> Iterator[None]:
    """Shows the elapsed seconds on a terminal once the work has taken more than two."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def tick() -> None:
        seconds = 0
        while not done.wait(1):
            if (seconds := seconds + 1) >= _PATIENCE_SECONDS:
                click.echo(f"\r{doing}… {seconds} s", nl=False, err=True)
        click.echo("\r\x1b[K" * (seconds >= _PATIENCE_SECONDS), nl=False, err=True)

    (ticker := threading.Thread(target=tick, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
