"""The state of `~/code/shop` in which each page of the manual begins."""

import os

from tests.agents.events import teach
from tests.audit.shop import NET, RETRIES, answer, send
from tests.support import Repo, cli, configure, executable, put

NOTES = "# Shop\n\n- Tokens are refreshed in `src/auth.py`.\n- A request is tried three times.\n"


def shop():
    files = {"CLAUDE.md": NOTES, "src/auth.py": ..., "src/net.py": NET, "src/cart.py": ...}
    return Repo("code/shop", files)


def stale():
    repo = shop()
    cli("hooks", "install", repo.path)
    repo.commit({"src/cart.py": None}, "Drop the cart")  # the hook does the first scan
    repo.move("src/auth.py", "src/tokens.py", "Rename the auth module")
    return repo


def readme():
    repo = shop()
    cli("hooks", "install", repo.path)
    send(repo, answer(repo, RETRIES), answer(repo, {"file": "src/auth.py"}, words="Tokens"))
    repo.commit({"src/net.py": NET.replace("RETRIES = 3", "RETRIES = 5")}, "Try harder")
    return repo


def set_up():
    """systemd cannot run in a test, so `systemctl` only reports success."""
    executable("bin/systemctl", "#!/bin/sh\n")
    configure('[notify]\ndesktop = false\ncommand = ["true"]\n')
    Repo("elsewhere/blog", {"AGENTS.md": "- Be brief.\n"})
    return shop()


def installed():
    repo = set_up()
    cli("setup", "--yes")
    return repo


def agents():
    (repo := shop()).write({".serena/memories/billing.md": "- Invoices are rounded per line, in `src/cart.py`.\n"})
    put(".claude/settings.json", "{}")
    teach(repo, "We use pnpm here, not npm.")
    return repo


def reviews():
    repo = stale()
    for other in (repo, Repo("code/blog", {"main.py": ...}), Repo("code/api", {"main.py": ...})):
        teach(other, "Never use git add -A.")
    return repo


def team():
    repo = shop()
    repo.commit({"CLAUDE.md": NOTES + "- Prices are summed in `src/cart.py`.\n"})
    repo.move("src/auth.py", "src/tokens.py", "Rename the auth module")
    repo.commit({"src/cart.py": None}, "Drop the cart")
    return repo


def moved():
    repo = Repo("code/store", {"CLAUDE.md": NOTES, "src/auth.py": ...})
    repo.remember({"MEMORY.md": "- The staging server is slow on Mondays.\n"})
    repo.findings()
    os.rename(repo.path, repo.path.with_name("shop"))
    (repo := Repo("code/shop", init=False)).findings()
    return repo


def long_notes():
    repo = shop()
    lines = [f"- Rule {number:03}: {'be brief ' * 10}"[:99] + "\n" for number in range(400)]
    repo.commit({"AGENTS.md": "".join(lines[:200]), "web/AGENTS.md": "".join(lines[200:])})
    return repo


SCENES = {
    "README.md": readme,
    "docs/how-to/agents.md": agents,
    "docs/how-to/audit.md": shop,
    "docs/how-to/ci.md": team,
    "docs/how-to/editor.md": stale,
    "docs/how-to/mend.md": stale,
    "docs/how-to/read-a-notice.md": stale,
    "docs/how-to/reviews.md": reviews,
    "docs/how-to/set-up.md": set_up,
    "docs/how-to/uninstall.md": installed,
    "docs/how-to/worktrees.md": moved,
    "docs/reference/loading.md": long_notes,
}
