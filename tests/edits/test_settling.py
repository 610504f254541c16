"""The questions that `fix` asks, and what each answer does."""

import os
import pty
import subprocess

import pytest

from tests.support import PROGRAM, Repo, put

FILES = {"tools/a.sh": ..., "tools/b.sh": ..., "src/main.py": ...}


def broken(note):
    repo = Repo(files={**FILES, "AGENTS.md": note})
    repo.commit({"tools/a.sh": None})
    return repo


@pytest.mark.parametrize(
    ("note", "left"),
    [
        ("## Run\n\n```sh\n./tools/b.sh\n./tools/a.sh\nls\n```\n", "## Run\n\n```sh\n./tools/b.sh\nls\n```\n"),
        (
            "```sh\n# Lint\n./tools/a.sh \\\n  --all\n\n# Test\n./tools/b.sh\n```\n",
            "```sh\n# Test\n./tools/b.sh\n```\n",
        ),
        ("```sh\n# Both\n./tools/a.sh\n./tools/b.sh\n```\n", "```sh\n# Both\n./tools/b.sh\n```\n"),
        ("# A\n\n## Lint\n\nRun this:\n\n```sh\n./tools/a.sh\n```\n\n## Next\n\nText.\n", "# A\n\n## Next\n\nText.\n"),
        ("Text.\n\n## Lint\n\n- `tools/a.sh`\n", "Text.\n"),
        ("## Lint\n\n- `tools/a.sh`\n\n### More\n\nText.\n", "## Lint\n\n### More\n\nText.\n"),
        ("- Tools\n  - `tools/a.sh` lints\n    all\n  - `tools/b.sh`\n", "- Tools\n  - `tools/b.sh`\n"),
        ("Text.\n\n| Tool |\n| - |\n| `tools/a.sh` |\n\nEnd.\n", "Text.\n\nEnd.\n"),
        ("```\ntools/\n├── a.sh\n└── b.sh\n```\n", "```\ntools/\n└── b.sh\n```\n"),
    ],
)
def test_archiving_shows_the_diff_and_takes_only_what_is_dead(note, left):
    repo = broken(note)
    shown = repo.cli("fix", stdin="a\n").out
    assert repo.read("AGENTS.md") == left
    [archive] = (repo.path / ".stilltrue/archive").iterdir()
    for line in set(note.split("\n")) - set(left.split("\n")):
        assert f"\n-{line}\n" in shown
        assert line in archive.read_text()
    repo.cli("undo")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(("answer", "left"), [("n", "- `tools/a.sh`\n"), ("y", "")])
def test_at_a_terminal_archiving_asks_after_the_diff(answer, left):
    repo, (ours, theirs) = broken("- `tools/a.sh`\n"), pty.openpty()
    os.write(ours, f"a\n{answer}\n".encode())
    subprocess.run([PROGRAM, "fix"], cwd=repo.path, stdin=theirs, capture_output=True, check=True, timeout=60)
    os.close(ours), os.close(theirs)
    assert repo.read("AGENTS.md") == left


def test_a_suggestion_is_written_by_its_number_in_every_place():
    repo = Repo(files={**FILES, "AGENTS.md": "- Run `tools/a.sh`.\n- Read [a.sh](tools/a.sh).\n"})
    repo.commit({"tools/a.sh": None, "tools/c.sh": ..., "tools/d.sh": ...})
    assert "did you mean tools/c.sh or tools/d.sh?" in repo.cli("check").out
    assert "  2  tools/d.sh\n" in repo.cli("fix", stdin="2\n").out
    assert repo.read("AGENTS.md") == "- Run `tools/d.sh`.\n- Read [d.sh](tools/d.sh).\n"


@pytest.mark.parametrize(("name", "form"), [("vim", "+2 {}"), ("code", "--goto {}:2"), ("zed", "{}:2"), ("mine", "{}")])
def test_the_editor_gets_the_real_file_at_the_line(monkeypatch, name, form):
    repo = broken("- Hello.\n- `tools/a.sh`\n")
    editor = put(f"bin/{name}", '#!/bin/sh\necho "$*" > AGENTS.md\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    repo.cli("fix", stdin="e\n")
    assert repo.read("AGENTS.md") == form.format(repo.path / "AGENTS.md") + "\n"
    repo.cli("undo")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("folder", "title"), [("plans", "plans was removed"), ("src", "one commit broke 30 references")]
)
def test_one_cause_is_shown_once_and_answered_once(folder, title):
    names = [f"{folder}/part{number}.txt" for number in range(30)]
    repo = Repo(files={**FILES, **dict.fromkeys(names, ...), "AGENTS.md": "".join(f"- `{name}`\n" for name in names)})
    repo.commit(dict.fromkeys(names))
    shown = repo.cli("check").out
    assert (shown.count("error["), shown.count("--> AGENTS.md:"), f"]: {title}\n" in shown) == (1, 30, True)
    repo.cli("fix", stdin="o\nd\nq\n")
    assert len(repo.findings()) == 29
    assert repo.cli("fix", stdin="a\n").err.count("quit?") == 1
    assert repo.read("AGENTS.md") == f"- `{names[0]}`\n"
