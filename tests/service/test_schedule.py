import signal
import threading
import time
from collections import Counter
from datetime import datetime

import pytest

from stilltrue import config, ledger
from stilltrue.review import jobs
from stilltrue.service import timers
from stilltrue.service.schedule import Schedule
from tests.support import ask, configure, entry, wait_for

LOG = ".workbuddy/self-improve/LEARNINGS.md"


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.fixture(autouse=True)
def new_york(home, monkeypatch):
    monkeypatch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
    time.tzset()


def runs(moments, **lines):
    schedule, done = (
        Schedule(config.Settings(**{f"schedule_{k}": "off" for k in ("daily", "weekly", "monthly")} | lines)),
        [],
    )
    with ledger.opened() as opened:
        for moment in moments:
            schedule.run_due(
                opened,
                lambda _, moment=moment: done.append(time.strftime("%a %d %H:%M", time.localtime(moment))),
                lambda moment=moment: moment,
            )
    return done


def every(minutes, first, last):
    return range(int(at(first)), int(at(last)), minutes * 60)


@pytest.mark.parametrize(
    ("line", "days"),
    [
        ("0 9 * * 0", ["Sun"]),
        ("0 9 * * 7", ["Sun"]),
        ("0 9 * * 1", ["Mon"]),
        ("0 9 * * FRI-sun", ["Fri", "Sat", "Sun"]),
        ("0 9 2 * 4", ["Tue", "Thu"]),
        ("0 9 * * 0-0", ["Sun"]),
        ("0 9 * * sun-sun", ["Sun"]),
        ("0 9 * * 6-0", ["Sat", "Sun"]),
        ("0 9 * * monday", ["Mon"]),
        ("0 9 * jan-dec/3 *", []),
        ("0 9 * mar-dec/3 wed", ["Wed"]),
        ("0 */24 * * wed", ["Wed"]),
        ("@midnight", ["Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]),
    ],
)
def test_weekdays_count_as_in_cron(line, days):
    assert [run[:3] for run in runs(every(60, "2026-06-01", "2026-06-08"), schedule_weekly=line)] == days


def test_a_clock_change_neither_skips_nor_doubles():
    assert runs(every(10, "2026-03-07 12:00", "2026-03-08 12:00"), schedule_daily="30 2 * * *") == ["Sun 08 03:00"]
    assert runs(every(10, "2026-10-31 12:00", "2026-11-01 12:00"), schedule_daily="30 1 * * *")[1:] == ["Sun 01 01:30"]


def test_missed_runs_happen_once_and_a_clock_set_back_repeats_none():
    moments = map(
        at, ("2026-06-01 08:00", "2026-06-09 15:00", "2026-06-09 08:00", "2026-06-09 09:30", "2026-06-10 09:00")
    )
    assert runs(moments, schedule_daily="0 9 * * *") == ["Tue 09 15:00", "Wed 10 09:00"]


def test_a_run_that_was_cut_short_is_repeated():
    runs([at("2026-06-01 08:00")])
    with ledger.opened() as opened, pytest.raises(KeyboardInterrupt):
        Schedule(config.Settings()).run_due(
            opened, lambda _: signal.default_int_handler(signal.SIGINT, None), lambda: at("2026-06-01 09:00")
        )
    assert runs([at("2026-06-01 09:01")], schedule_daily="0 9 * * *") == ["Mon 01 09:01"]


def test_status_names_an_overdue_job_and_a_bad_line():
    runs([time.time() - 3 * 86400])
    configure('[schedule]\nweekly = "0 9 * * someday"\n')
    problems = "\n".join(ask("status")["problems"])
    assert "the daily review is overdue" in problems
    assert "(bad day-of-week)" in problems


def test_the_daemon_makes_up_a_missed_review(app, start, home):
    app.commit({"src/auth.py": None})
    runs([time.time() - 86400 - 60])
    start()
    wait_for(lambda: ask("status")["jobs"][0]["last_run"])
    [report] = (home / ".local/share/stilltrue/reports").glob("*-daily.md")
    assert "src/auth.py was removed" in report.read_text()


def test_a_quarter_on_the_real_scheduler(app):
    app.write({LOG: entry(1, "Pin every dependency", date="2026-04-01")})
    app.findings()
    settings, moments = config.load(), iter(every(12 * 60, "2026-04-01 10:00", "2026-07-02"))
    schedule, done, finished = Schedule(settings), [], threading.Event()

    def tick():
        if (now := next(moments, None)) is None:
            finished.set()
        elif not at("2026-05-10") < now < at("2026-05-20"):  # the laptop is shut
            with ledger.opened() as opened:
                schedule.run_due(
                    opened,
                    lambda name: done.append((name, jobs.review(opened, name, settings, now).archived)),
                    lambda: now,
                )

    scheduler = timers.start({tick: 0.005})
    assert finished.wait(120)
    scheduler.shutdown()
    # 91 mornings less ten asleep; 13 Mondays, of which the two that were missed are made up once.
    assert Counter(name for name, _ in done) == {"daily": 81, "weekly": 12, "monthly": 3}
    assert [archived for name, archived in done if name == "monthly"] == [0, 0, 1]
