import os
import subprocess

import pytest
from jeepney import MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from stilltrue.errors import Failure
from stilltrue.model import Notice
from stilltrue.notices import channels
from tests.support import AUTH, Repo, ask, inbox, put, tool, wait_for


@pytest.fixture
def bus(home, monkeypatch):
    """A private session bus, on which this test is the notification service."""
    policy = (
        '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>'
    )
    settings = put("bus.conf", f"<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>{policy}</busconfig>")
    with subprocess.Popen(
        [tool("dbus-daemon"), f"--config-file={settings}", "--print-address"], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", process.stdout.readline().strip())
            with open_dbus_connection("SESSION") as connection:
                connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
                yield connection
        finally:
            process.terminate()


@pytest.mark.parametrize(("offers", "shown"), [(["body-markup"], "src/&lt;b&gt;&amp;.py"), (["body"], "src/<b>&.py")])
def test_a_notice_arrives_over_dbus_with_markup_as_text(bus, start, offers, shown):
    repo = Repo(files={"src/auth.py": ..., "AGENTS.md": AUTH})
    start().settle()
    commit = repo.move("src/auth.py", "src/<b>&.py")
    for answer in (("as", (offers,)), ("u", (1,))):
        while (message := bus.receive(timeout=30)).header.message_type != MessageType.method_call:
            pass
        bus.send(new_method_return(message, *answer))
    program, _, _, title, body, *_ = message.body
    assert (program, title) == ("stilltrue", f'app: {commit[:7]} "Move" made 1 memory stale')
    assert shown in body


def test_a_failed_channel_is_named_and_retried_and_its_backlog_is_one_message(app, start, notified):
    others = [app.clone(f"code/clone{number}") for number in range(3)]
    flag = put("broken", "")
    start().settle()
    for repo in (app, *others):
        repo.commit({"src/auth.py": None})
    wait_for(lambda: len(inbox()) == 4 and any("sh exited with 1" in problem for problem in ask("status")["problems"]))
    flag.unlink()
    [digest] = wait_for(notified)
    assert {part["id"] for part in digest["notices"]} == {notice["id"] for notice in inbox()}
    wait_for(lambda: ask("status")["problems"] == [])


def test_a_run_of_pulls_is_one_message(start, notified):
    origin = Repo("origin", {"src/auth.py": ..., "AGENTS.md": AUTH})
    clones = [origin.clone(f"code/clone{number}") for number in range(8)]
    origin.commit({"src/auth.py": None})
    start().settle()
    for clone in clones:
        clone.git("pull", "-q")
    assert [len(message["notices"]) for message in wait_for(notified)] == [8]


def test_a_hung_notifier_is_stopped(monkeypatch):
    monkeypatch.setattr(channels, "PATIENCE", 0.2)
    with pytest.raises(Failure, match="sleep hung"):
        channels.command(["sleep", "600"], Notice("a", "commit", None, 0, "text"), [])


def test_osascript_gets_the_text_as_arguments(home, monkeypatch):
    """A stand-in takes osascript's place: the real one needs a Mac."""
    put("bin/osascript", '#!/bin/sh\nprintf "%s\\n" "$@" > "$HOME/arguments"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    channels.notification_centre('-e " & evil', "body")
    assert (home / "arguments").read_text().split("\n")[-4:] == ["--", '-e " & evil', "body", ""]
