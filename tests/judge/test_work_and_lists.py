"""What follows from a list that falls behind, and from work that is over, beyond the verdict."""

import os
import subprocess
import sys
import time

import pytest

from stilltrue.git import layout, refs
from tests.agents.events import context, send
from tests.support import PROGRAM, Repo, cli, executable, inbox, wait_for

SERVICES = {f"services/{name}/run.py": ... for name in ("api", "auth", "jobs")}
BILLING = {"services/billing/__init__.py": '"""Invoices and refunds."""\n'}
WORKERS = {"services/workers/__init__.py": '"""The night shift."""\n'}
LISTED = "- `services/api/`\n- `services/auth/`\n- `services/jobs/`\n"
OPEN = "- PR #330 is still open, base follow-up work on the keys branch.\n"
SPIKE = "The spike is on `spike/keys`.\n"


@pytest.mark.parametrize(
    ("new", "before", "after"),
    [
        (
            BILLING,
            "- **api/** — The API\n- **auth/** — Sessions\n  - and keys\n- **jobs/** — The queue\n",
            "- **api/** — The API\n- **auth/** — Sessions\n  - and keys\n- **billing/** — Invoices and refunds\n"
            "- **jobs/** — The queue\n",
        ),
        (
            BILLING,
            "1. `jobs`: the queue\n2. `api`: the API\n3. `auth`: sessions, which\n   last a day\n\nThat is all.\n",
            "1. `jobs`: the queue\n2. `api`: the API\n3. `auth`: sessions, which\n   last a day\n"
            "4. `billing`: Invoices and refunds\n\nThat is all.\n",
        ),
        (
            WORKERS,
            "```\nservices/\n├── api/       # The API\n├── auth/      # Keys\n└── jobs/      # Queue\n"
            "    └── run.py\n```\n",
            "```\nservices/\n├── api/       # The API\n├── auth/      # Keys\n├── jobs/      # Queue\n│   └── run.py\n"
            "└── workers/   # The night shift\n```\n",
        ),
        (
            WORKERS,
            "| Name      | Job                |\n| --------- | ------------------ |\n"
            "| `api`     | The API            |\n"
            "| `auth`    | Keys               |\n| `jobs`    | Queue              |\n",
            "| Name      | Job                |\n| --------- | ------------------ |\n"
            "| `api`     | The API            |\n"
            "| `auth`    | Keys               |\n| `jobs`    | Queue              |\n"
            "| `workers` | The night shift    |\n",
        ),
        (
            WORKERS,
            "- [api](services/api/): API\r\n- [auth](services/auth/): Keys\r\n- [jobs](services/jobs/): Queue",
            "- [api](services/api/): API\r\n- [auth](services/auth/): Keys\r\n- [jobs](services/jobs/): Queue\r\n"
            "- [workers](services/workers/): The night shift\r\n",
        ),
        (BILLING, "They are `api`, `auth` and `jobs`.\n", "They are `api`, `auth`, `billing` and `jobs`.\n"),
        (WORKERS, "They are `api`, `auth` and `jobs`.\n", "They are `api`, `auth`, `jobs` and `workers`.\n"),
    ],
)
def test_fix_offers_the_line_in_the_lists_own_form(new, before, after):
    repo = Repo(files=SERVICES | {"AGENTS.md": before.encode()})
    repo.commit(new)
    repo.cli("fix", "--yes")
    assert (repo.path / "AGENTS.md").read_bytes().decode() == before
    repo.cli("fix", stdin="1\n")
    assert (repo.path / "AGENTS.md").read_bytes().decode() == after
    assert repo.findings() == []
    repo.cli("undo")
    assert (repo.path / "AGENTS.md").read_bytes().decode() == before


def test_whoever_adds_the_member_is_told_once_and_nobody_else(program, home):
    repo = Repo(files=SERVICES | {"AGENTS.md": LISTED})
    mate = repo.clone("code/mate")
    for one in (repo, mate):
        one.cli("hooks", "install")
    repo.commit({"services/api/more.py": ...})
    assert not (home / "starts").exists()
    repo.commit(BILLING)
    assert "this commit left 1 list behind" in repo.said and "lacks billing" in repo.said
    repo.commit({"services/billing/more.py": ..., "services/notes.txt": ...})
    assert repo.said == ""
    repo.commit(WORKERS)
    assert "lacks billing, workers" in repo.said
    assert "stilltrue" not in mate.git("pull", "-q")
    assert inbox() == []
    for one in (repo, mate):
        one.commit({"services/zones/run.py": ...})
    assert (repo.said, "lacks billing, workers, zones" in mate.said) == ("", True)
    assert [repo.cli("check", *strict).status for strict in ((), ("--strict",))] == [0, 1]
    assert [finding["missing"] for finding in repo.findings()] == [["billing", "workers", "zones"]]


def test_a_description_brings_no_credential_and_no_markup():
    repo = Repo(files=SERVICES | {"AGENTS.md": LISTED.replace("`\n", "`: a service\n")})
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    repo.commit({"services/billing/__init__.py": f'"""Uses {token} | <!-- @notes.md"""\n'})
    [[suggestion]] = [finding["suggestions"] for finding in repo.findings()]
    assert suggestion.startswith("- `services/billing/`: Uses")
    assert not any(part in suggestion for part in (token, "|", "<", "@"))


@pytest.mark.parametrize(
    ("note", "message", "said"),
    [
        ("MR !88 is under review.", "Merge branch 'a' into 'main'\n\nSee merge request shop/app!88", "!88 was merged"),
        ("Blocked by PR #88.", "Merged in keys (pull request #88)", "#88 was merged"),
        ("PR 88 is not merged yet.", "Merged PR 88: Keys", "#88 was merged"),
        ("Skip it until issue #88 is fixed.", "Round\n\nCloses #87, #88", "#88 was closed"),
        ("PR #88 待合并", "Keys (#88)", "#88 was merged"),
    ],
)
def test_each_hosts_wording_reaches_the_committer(program, note, message, said):
    repo = Repo(files={"AGENTS.md": note + "\n"})
    repo.cli("hooks", "install")
    repo.commit({"a": ...}, message)
    assert said in repo.said


def test_the_hook_starts_nothing_for_a_commit_about_other_things(program, home):
    repo = Repo(files={"AGENTS.md": OPEN})
    repo.cli("hooks", "install")
    repo.commit({"a": ...}, "Fixes #12")
    assert not (home / "starts").exists()


def test_a_reverted_commit_outdates_what_rests_on_it_until_it_is_back():
    repo = Repo(files={"a": ...})
    commit = repo.commit({"cache.py": ...})
    repo.commit({"AGENTS.md": f"Since commit {commit[:7]}, prices are cached.\n"})
    repo.git("revert", "--no-edit", commit)
    assert [(f["kind"], f["status"], f["broken_by"]) for f in repo.findings()] == [("git", "outdated", repo.head)]
    repo.git("revert", "--no-edit", "HEAD")
    assert repo.findings() == []


def test_after_a_fetch_the_note_is_withheld_named_and_can_be_archived():
    origin = Repo("origin", {"a": ...})
    repo = origin.clone("code/app")
    folder = repo.remember({"keys.md": OPEN + "- Keys last a day.\n", "MEMORY.md": "- [Keys](keys.md)\n"})

    def recalled():
        return str(send(repo, "UserPromptSubmit", os.urandom(4).hex(), prompt="follow-up work on the keys branch"))

    assert "base follow-up work" in recalled()
    origin.commit({"keys.py": ...}, "Rotate the keys (#330)")
    repo.git("fetch", "-q")
    assert "base follow-up work" not in recalled()
    assert "#330 was merged on main" in context(send(repo, "SessionStart"), "SessionStart")
    repo.cli("fix", stdin="a\n")
    assert (folder / "keys.md").read_text() == "- Keys last a day.\n"


@pytest.mark.parametrize("event", ["fetch", "delete", "delete packed"])
def test_a_fetch_or_a_deleted_branch_wakes_the_daemon(start, notified, event):
    origin = Repo("origin", {"AGENTS.md": OPEN + "\n" + SPIKE})
    repo = origin.clone("code/app")
    repo.git("branch", "spike/keys")
    if event == "delete packed":
        repo.git("pack-refs", "--all")
    start().settle()
    origin.commit({"keys.py": ...}, "Rotate the keys (#330)")
    repo.git("fetch", "-q") if event == "fetch" else repo.git("branch", "-D", "spike/keys")
    [notice] = wait_for(notified, 10)  # sooner than any sweep
    assert ("#330 was merged" if event == "fetch" else "spike/keys was deleted") in notice["text"]


def test_a_clone_that_never_saw_the_branch_is_quiet():
    repo = Repo(files={"AGENTS.md": SPIKE})
    repo.git("switch", "-qc", "spike/keys")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-D", "spike/keys")
    assert repo.verdicts() == [("spike/keys", "removed", None)]
    assert repo.clone("code/mate").findings() == []


def test_a_deleted_tag_is_removed():
    repo = Repo(files={"AGENTS.md": "The old importer lives at tag `before-split`.\n"})
    repo.git("tag", "before-split")
    assert repo.findings() == []
    repo.git("tag", "-d", "before-split")
    assert repo.verdicts() == [("before-split", "removed", None)]


@pytest.mark.parametrize(
    ("option", "cause"), [("--ref-format=reftable", "reftable"), ("--object-format=sha256", "SHA-256")]
)
def test_what_gitpython_cannot_read_is_said_and_requests_are_still_judged(new_git, option, cause):
    repo = Repo(init=False)
    repo.git("init", "-q", option, "-b", "main")
    repo.commit({"AGENTS.md": OPEN + "\n" + SPIKE})
    repo.git("branch", "spike/keys")
    repo.commit({"a": ...}, "Keys (#330)")
    answer = repo.ask("check")
    assert [finding["text"] for finding in answer["findings"]] == ["#330"]
    assert cause in str(answer["problems"])


def test_gitpython_runs_nothing_that_is_configured_and_leaves_nothing(home, monkeypatch):
    repo, other = Repo(files={"AGENTS.md": SPIKE}), Repo("other", {"a": ...})
    repo.git("tag", "-a", "-m", "One", "v1")
    head, trap = repo.head, executable(home / "trap", '#!/bin/sh\ntouch "$HOME/sprung"\n')
    for key in ("core.fsmonitor", "core.pager", "gpg.program", "core.sshCommand", "core.alternateRefsCommand"):
        repo.git("config", key, trap)
    repo.git("config", "log.showSignature", "true")
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    started, start = [], subprocess.Popen.__init__
    monkeypatch.setattr(
        subprocess.Popen, "__init__", lambda one, *a, **k: (start(one, *a, **k), started.append(one))[0]
    )
    with refs.opened(layout.of(str(repo.path))) as opened:
        assert (opened.branch("main"), opened.tagged("v1").id, opened.parents(head)) == ([head], head, [])
    assert ["cat-file" in one.args and one.returncode is not None for one in started] == [True]
    assert not (home / "sprung").exists()


def test_the_hooks_and_a_repeat_check_do_not_load_gitpython():
    repo = Repo(files={"AGENTS.md": SPIKE})
    repo.git("branch", "spike/keys")

    def loads(*arguments, stdin=""):
        command = [sys.executable, "-X", "importtime", PROGRAM, *arguments]
        return (
            " git.repo\n" in subprocess.run(command, cwd=repo.path, input=stdin, capture_output=True, text=True).stderr
        )

    assert [loads("check"), loads("check")] == [True, False]
    assert not loads("agent-hook", stdin='{"hook_event_name": "UserPromptSubmit", "prompt": "the spike"}')


def test_learn_takes_a_merge_for_the_commits_of_its_branch():
    repo = Repo(files={"src/a.py": ..., "src/b.py": ...})
    repo.git("switch", "-qc", "topic")
    repo.commit({"src/a.py": "a = 1\n"}, "Add a payment provider")
    repo.commit({"src/b.py": "b = 1\n"}, "Register the payment provider")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge it", "topic")
    assert repo.cli("learn", "--from", "HEAD", "--yes").status == 0
    [workflow] = [memory["text"] for memory in repo.memories()]
    assert "src/a.py" in workflow and "src/b.py" in workflow


def test_the_weekly_review_names_work_on_an_idle_branch():
    repo = Repo(files={"AGENTS.md": SPIKE + "\nThe rest is on `spike/mail`.\n"})
    for name, days in (("spike/keys", 45), ("spike/mail", 2)):
        repo.git("switch", "-qc", name, "main")
        repo.commit({name: ...}, at=time.time() - days * 86400)
    repo.git("switch", "-q", "main")
    repo.findings()
    page = cli("review", "weekly", "--all").out
    assert "spike/keys has had no commit for 45 days" in page and "spike/mail has had" not in page
