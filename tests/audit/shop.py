"""A small repository with notes about behaviour, and a reader who answers them."""

import json

from tests.support import Repo, put

NET = """\
import time

RETRIES = 3
MODES = ("fast", "safe")
VERSION = "1.25.6"


def fetch(url):
    # A failed request is tried again
    # after a pause.
    for attempt in range(RETRIES):
        reply = send(url, timeout=30)
        time.sleep(2**attempt)
    return reply


def ping(url):
    close()
    return send(url, timeout=30)
"""
RETRY, MODES, KIND = "A request is tried three times.", "There are two modes of delivery.", "Be kind in reviews."
NOTES = f"# Shop\n\n## Network\n\n- {RETRY}\n- {MODES}\n\n## Manners\n\n- {KIND}\n"
RETRIES = {"file": "src/net.py", "quote": "RETRIES = 3"}


def shop(notes=NOTES, path="code/app", **files):
    return Repo(path, {"src/net.py": NET, "src/cart.py": ..., "CLAUDE.md": notes, **files})


def memory(repo, words=RETRY):
    return next(one for one in repo.memories() if words in one["text"])


def answer(repo, *evidence, words=RETRY, verdict="true", **more):
    return {"id": memory(repo, words)["id"], "verdict": verdict, "evidence": evidence, **more}


def send(repo, *answers, reader="claude"):
    path = put("answers.jsonl", "".join(json.dumps(one) + "\n" for one in answers))
    return repo.cli("audit", "--record", path, "--reader", reader, "--format", "json")


def read(repo, *evidence, **more):
    result = send(repo, answer(repo, *evidence, **more))
    assert result.status == 0, result.err


def due(repo, *options):
    return [(one["text"].removeprefix("- "), one["due"]) for one in repo.ask("audit", *options)["memories"]]
