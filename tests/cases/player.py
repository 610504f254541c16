"""Plays a case's steps in a real repository, and puts what stilltrue says into the lines that a case expects."""

from unittest import mock

from stilltrue.judge import dispatch
from tests.cases.case_files import EXPECTATIONS
from tests.support import Repo, body

NO_REFERENCE = "not taken for a reference"


def play(case):
    """Returns the lines for each of the case's expectations."""
    player, outputs = Player(), []
    for number, step in enumerate(case.steps, 1):
        player.is_last = all(later.word == "quiet" for later in case.steps[number:])
        output = getattr(player, step.word)(step)
        if step.word in EXPECTATIONS:
            outputs.append(output)
    assert player.has_looked, "the case has no [out]"
    assert player.has_met_a_reference, (
        "the case would pass if nothing were extracted: add [quiet WORDS], or a line that has a finding"
    )
    return outputs


class Player:
    """Has a method for each word that can head a step."""

    def __init__(self):
        self.repo = Repo()
        self.commits = []
        self.is_last = self.has_looked = self.has_met_a_reference = False
        self._checks = 0
        self._findings = None  # of the check after a commit, until a step changes something
        self._judged = None  # each reference with its verdicts, until a step changes something

    def file(self, step):
        [name] = step.arguments
        self._write({name: step.text})

    def append(self, step):
        [name] = step.arguments
        self._write({name: self.repo.read(name) + (step.text or "\n")})

    def filler(self, step):
        self._write({name: body(name) for name in step.arguments})

    def lines(self, step):
        name, count = step.arguments
        self._write({name: body(name, int(count))})

    def replace(self, step):
        name, old, new = step.arguments
        assert old in self.repo.read(name), f"line {step.line}: {name} does not have {old!r}"
        self._write({name: self.repo.read(name).replace(old, new)})

    def delete(self, step):
        self._write(dict.fromkeys(step.arguments))

    def move(self, step):
        old, new = (self.repo.path / name for name in step.arguments)
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        self._changed()

    def folder(self, step):
        [name] = step.arguments
        (self.repo.path / name).mkdir(parents=True)
        self._changed()

    def git(self, step):
        self.repo.git(*step.arguments)
        self._changed()

    def commit(self, step):
        """Commits all, and checks as the daemon would."""
        self.commits.append(self.repo.commit(message=step.rest or "Change"))
        self._changed()
        self._findings = self._check()

    def out(self, _):
        findings = self._check() if self._findings is None else self._findings
        if self.is_last and self._findings is not None:
            self.repo.commit({"unrelated": body("unrelated")})  # so that HEAD is not the cause of everything
            assert findings == self._check(), "an unrelated commit changes the findings"
        if self._checks > 1:
            anew = self._check_without_ledger()
            assert _without_ids(findings) == _without_ids(anew), "a check with no ledger says something else"
        self.has_looked = True
        self.has_met_a_reference |= bool(findings)
        return [line for finding in findings for line in self._described(finding)]

    def quiet(self, step):
        """Says why each reference that is written like this has no finding."""
        if self._judged is None:
            self._check_without_ledger()
        reasons = [
            f"{case.file.name}:{case.reference.line}: {case.reference.kind}: {_why(verdict)}"
            for case, verdict in self._judged
            if case.reference.text == step.rest and not verdict.is_finding
        ]
        self.has_met_a_reference |= bool(reasons)
        return list(dict.fromkeys(reasons)) or [NO_REFERENCE]

    def fix(self, _):
        """Runs `fix --yes`, and returns the lines that it wrote."""
        before = {finding["file"]: self.repo.read(finding["file"]) for finding in self.repo.findings()}
        result = self.repo.cli("fix", "--yes")
        assert result.status in (0, 1), result.err
        self._changed()
        return [
            f"{name}:{number}: {new}"
            for name, text in before.items()
            for number, (old, new) in enumerate(zip(text.split("\n"), self.repo.read(name).split("\n"), strict=True), 1)
            if old != new
        ]

    def _changed(self):
        self._findings = self._judged = None

    def _check(self):
        self._checks += 1
        return self.repo.findings()

    def _check_without_ledger(self):
        """Also notes the verdicts, which no command prints for a quiet reference."""
        self._judged = []

        def judge_all(cases, *others, judge=dispatch.judge_all):
            result = judge(cases, *others)
            self._judged.extend(zip(cases, result.verdicts, strict=True))
            return result

        with mock.patch.multiple(dispatch, judge_all=judge_all):
            return self.repo.findings("--no-ledger")

    def _write(self, files):
        self.repo.write(files)
        self._changed()

    def _described(self, finding):
        line = self.repo.read(finding["file"]).split("\n")[finding["line"] - 1]
        assert line.startswith(finding["text"], finding["column"] - 1), "the finding's text is not at its position"
        message, commit, anchor = finding["message"], finding["broken_by"], finding["anchor"]
        for number, known in enumerate(self.commits, 1):
            message = message.replace(known[:7], f"commit {number}")
        yield "{file}:{line}:{column}: {severity}[{status}]: ".format(**finding) + message
        details = [
            (finding["kind"], finding["text"]),
            ("reason", finding["reason"]),
            ("broken by", commit and f"commit {self.commits.index(commit) + 1}"),
            ("anchor", anchor and "{file}:{line}".format(**anchor)),
            ("moved to", finding["moved_to"]),
            ("replacement", finding["replacement"]),
            *(("suggestion", one) for one in finding["suggestions"]),
        ]
        yield from (f"  {name}: {value}" for name, value in details if value)


def _without_ids(findings):
    """Only a ledger knows the id that a memory had before it was edited."""
    return [finding | {"id": None, "memory": None} for finding in findings]


def _why(verdict):
    if verdict.status == "holds":
        return f"it holds, by {verdict.word} in {verdict.path}" if verdict.word else f"it holds, by {verdict.path}"
    return f"{verdict.path} cannot be read" if verdict.is_unchecked else verdict.reason
