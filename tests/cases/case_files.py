"""Reads `.test` files, and writes new expectations into them. README.md describes the format."""

import fcntl
import re
import shlex
from pathlib import Path
from typing import NamedTuple

ACTIONS = ("file", "append", "filler", "lines", "replace", "move", "delete", "folder", "commit", "git")
EXPECTATIONS = ("out", "quiet", "fix")
_HEADER = re.compile(rf"\[({'|'.join(('case', *ACTIONS, *EXPECTATIONS))})(?: (.*))?\]")
_ESCAPED = re.compile(rf"\\+{_HEADER.pattern}")


class Step(NamedTuple):
    word: str
    rest: str  # of the header
    body: list[str]  # without the blank lines at its end
    line: int  # of the header

    @property
    def arguments(self):
        return shlex.split(self.rest)

    @property
    def text(self):
        return "".join(f"{line[1:] if _ESCAPED.fullmatch(line) else line}\n" for line in self.body)


class Case(NamedTuple):
    path: Path
    name: str
    steps: list[Step]


def read(path):
    steps = []
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if header := _HEADER.fullmatch(line):
            steps.append(Step(header[1], header[2] or "", [], number))
        elif steps:
            steps[-1].body.append(line)
    cases = {}
    for step in steps:
        while step.body and not step.body[-1]:
            step.body.pop()
        if step.word == "case":
            if step.rest in cases:
                raise ValueError(f"{path.name}:{step.line}: another case has this name")
            case = cases[step.rest] = Case(path, step.rest, [])
        elif not cases:
            raise ValueError(f"{path.name}:{step.line}: [{step.word}] stands before the first [case]")
        elif step.body and step.word not in ("file", "append", *EXPECTATIONS):
            raise ValueError(f"{path.name}:{step.line}: [{step.word}] takes no text, but {step.body[0]!r} follows it")
        else:
            case.steps.append(step)
    return list(cases.values())


def rewrite(case, outputs):
    """Puts these lines under the case's expectations, in their order. Other processes may be doing the same."""
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        [steps] = (one.steps for one in read(case.path) if one.name == case.name)
        expectations = [step for step in steps if step.word in EXPECTATIONS]
        lines = case.path.read_text(encoding="utf-8").split("\n")
        for step, output in reversed(list(zip(expectations, outputs, strict=True))):
            lines[step.line : step.line + len(step.body)] = output
        case.path.write_text("\n".join(lines), encoding="utf-8")
