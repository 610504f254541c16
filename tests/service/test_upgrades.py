"""A daemon does not stay up, checking nothing, after an upgrade."""

import contextlib
import json
import shutil
import sqlite3

from tests.ledger.test_upgrade import PROJECT, Installation
from tests.support import ask, inbox, log_text, stored, wait_for


def published(home):
    with contextlib.suppress(FileNotFoundError):
        return json.loads((home / ".local/state/stilltrue/daemon.json").read_text()).get("program")


def test_it_starts_again_as_the_new_program(app, home, start, notified):
    installed = Installation(home, "32962de")
    for name in ("daemon", "hooks"):
        shutil.copytree(PROJECT / name, home / "new" / name)
    with (home / "new/daemon/stilltrue/__init__.py").open("a") as source:
        source.write("# A later version.\n")
    installed.use(PROJECT)
    daemon = start((installed.program, "daemon")).settle()
    assert ask("status")["problems"] == []
    before = published(home)
    installed.use(home / "new")
    wait_for(lambda: published(home) not in (None, before))
    commit = app.commit({"src/auth.py": None})
    assert [notice["commit"] for notice in wait_for(inbox)] == [commit]
    assert (installed(app, "status")["problems"], daemon.process.poll()) == ([], None)
    assert "is another version" in ask("status")["problems"][0]
    assert daemon.stop() == 0


def test_it_stops_when_the_ledger_is_newer(app, home, start):
    daemon = start().settle()
    with contextlib.closing(sqlite3.connect(home / ".local/share/stilltrue/ledger.db")) as ledger:
        ledger.execute("PRAGMA user_version = 99")
    app.commit({"src/auth.py": None})
    assert daemon.process.wait(40) == 2
    assert "has format 99" in daemon.output.read_text()


def test_status_names_the_daemon_of_a_release_which_can_store_no_more(app, home, start):
    app.commit({"AGENTS.md": "- `JWT_SECRET` defaults to `localdev`.\n", ".env": "JWT_SECRET=localdev\n"})
    installed = Installation(home, "32962de")
    daemon = start((installed.program, "daemon")).settle()
    installed.use(PROJECT)
    [problem] = ask("status")["problems"]
    assert problem.startswith(f"the daemon (pid {daemon.process.pid}) is an older version")
    app.commit({".env": "JWT_SECRET=k9Xw2LqT7vZp\n"})
    wait_for(lambda: "no such column" in log_text())
    assert stored(home, "k9Xw2LqT7vZp") == []
