"""The case files' own machinery: a case must be able to fail, and an update must change expectations alone."""

import re
import shutil
from pathlib import Path

import pytest

from stilltrue.notes.terms import passages
from tests.cases import case_files
from tests.cases.test_cases import check
from tests.support import put

EXAMPLE = re.search(r"```\n(.*?)```", (Path(__file__).parent / "README.md").read_text(), re.S)[1]
QUIET = "[case a]\n[file AGENTS.md]\nSee `src/a.py`.\n[filler src/a.py]\n[commit]\n[out]\n"


def only_case(text):
    [case] = case_files.read(put("own.test", text))
    return case


def test_an_update_fills_in_the_manuals_example_and_leaves_other_cases(home):
    emptied = re.sub(r"(?m)^(AGENTS\.md:|  ).*\n", "", EXAMPLE)
    path = put("own.test", f"# Mine\n\n{emptied}\n{QUIET}wrong\n")
    check(case_files.read(path)[0], update=True)
    assert path.read_text() == f"# Mine\n\n{EXAMPLE}\n{QUIET}wrong\n"
    shutil.rmtree(home / "code")
    shutil.rmtree(home / ".local")
    check(case_files.read(path)[0])


@pytest.mark.parametrize(("old", "new"), [("error[", "warning["), ("commit 2", "commit 1"), ("no-claim", "no-anchor")])
def test_another_expectation_fails_at_its_line(old, new):
    with pytest.raises(AssertionError, match=r"own\.test:(9|14)"):
        check(only_case(EXAMPLE.replace(old, new)))


def test_a_quiet_case_must_say_why():
    with pytest.raises(AssertionError, match="would pass if nothing were extracted"):
        check(only_case(QUIET))


@pytest.mark.parametrize("update", [False, True])
def test_a_quiet_case_fails_when_extraction_breaks(monkeypatch, update):
    monkeypatch.setattr(passages, "mentions", lambda file, claims, _: [[] for _ in claims])
    with pytest.raises(AssertionError, match="would pass if nothing were extracted"):
        check(only_case(QUIET + "[quiet src/a.py]\nAGENTS.md:1: path: it holds, by src/a.py\n"), update)


def test_a_header_can_be_text():
    assert only_case("[case a]\n[file a.toml]\n[tool]\n\\[out]\n\n").steps[0].text == "[tool]\n[out]\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[out]\n", r"own\.test:1: \[out\] stands before the first"),
        ("[case a]\n[case a]\n", r"own\.test:2: another case has this name"),
        ("[case a]\n[commit]\n[outt]\n", r"own\.test:2: \[commit\] takes no text, but '\[outt\]' follows"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, cause):
    with pytest.raises(ValueError, match=cause):
        only_case(text)
