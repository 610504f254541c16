"""A credential that is put into the code never comes out of stilltrue."""

import json

import pytest

from tests.agents.events import send
from tests.support import Repo, stored

NOTE = "- `JWT_SECRET` defaults to `localdev`.\n"
KEY = "k9Xw2LqT7vZp4RbN8mCd"


def all_that_is_said(repo):
    commands = [
        *(("check", "--format", style) for style in ("text", "json", "sarif", "github")),
        *(("check", "--staged"), ("fix", "--brief"), ("fix", "--diff"), ("fix", "--yes"), ("inbox",)),
        *(("show", repo.memories()[0]["id"]), ("recall", "JWT_SECRET"), ("review", "weekly"), ("stamp",)),
    ]
    said = [text for command in commands for text in repo.cli(*command)[1:]]
    return "\n".join([*said, repo.said, json.dumps(send(repo, "SessionStart")), repo.read("CLAUDE.md")])


@pytest.mark.parametrize("key", [KEY, "opensesame"])
@pytest.mark.parametrize("is_committed", [True, False])
def test_a_real_key_in_a_tracked_file(home, program, key, is_committed):
    repo = Repo(files={"CLAUDE.md": NOTE, ".env": "PORT=80\nJWT_SECRET=localdev\n"})
    repo.cli("hooks", "install")
    (repo.commit if is_committed else repo.write)({".env": f"PORT=80\nJWT_SECRET={key}\n"})
    [finding] = [one for one in repo.findings() if one["kind"] == "value"]
    assert finding["message"].startswith("JWT_SECRET is [secret] in .env, no longer localdev")
    assert (finding["replacement"], finding["suggestions"], finding["fixable"]) == (None, [], False)
    said = all_that_is_said(repo)
    assert (key in said, stored(home, key), "[secret]" in repo.read("CLAUDE.md")) == (False, [], False)
    assert not is_committed or "+JWT_SECRET=[secret]" in said


@pytest.mark.parametrize(
    ("note", "before", "after"),
    [
        ("Sign with `dev_signing_secret`.", 'secret = "dev_signing_secret"\n', 'secret = "{}"\n'),
        ("Call `load_cart()`.", "def load_cart(): ...\n", 'STRIPE = "{}"\n'),
        ("Post to `POST /hooks/local`.", 'app.post("/hooks/local", run)\n', 'app.post("/hooks/{}", run)\n'),
        ("`UPSTREAM` defaults to `local`.", 'UPSTREAM = "local"\n', 'UPSTREAM = "https://bot:{}@example.com"\n'),
        ("It is set at `app.py:2`.", 'a = 1\nsecret = "{}"\n', "b = 2\n" * 30 + 'a = 1\nsecret = "{}"\n'),
    ],
)
def test_nor_through_another_kind(home, note, before, after):
    repo = Repo(files={"CLAUDE.md": f"- {note}\n", "app.py": before.format(KEY)})
    repo.commit({"app.py": after.format(KEY)})
    assert repo.findings()
    assert (KEY in all_that_is_said(repo), stored(home, KEY)) == (False, [])


def test_a_value_that_is_no_secret_is_still_written():
    repo = Repo(files={"CLAUDE.md": "- `MODEL` defaults to `gpt-4`.\n", ".env": "MODEL=gpt-4\n"})
    repo.commit({".env": "MODEL=gpt-4o-mini\n"})
    repo.ask("fix", "--yes")
    assert repo.read("CLAUDE.md") == "- `MODEL` defaults to `gpt-4o-mini`.\n"
