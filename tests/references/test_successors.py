"""What is offered in place of a dead name."""

import pytest

from tests.references.changes import fenced, package
from tests.support import Repo


def code(*names):
    return "".join(f"def {name}(request):\n    return answer_for('{name}', request)\n\n" for name in names)


def offers(note, before, change):
    repo = Repo(files={"src/keep.py": ..., **before, "AGENTS.md": note + "\n"})
    repo.findings()
    repo.commit(change)
    [finding] = repo.findings()
    assert [finding] == repo.findings("--no-ledger")
    return finding["replacement"], finding["suggestions"]


WHOLE = code("log_in", "log_out", "refresh_token", "revoke_token", "audit_trail", "audit_report")
PARTS = (code("log_in", "log_out"), code("refresh_token", "revoke_token"), code("audit_trail", "audit_report"))
SURE = [
    ("See `src/a.js`.", {"src/a.js": ...}, {"src/a.js": None, "src/a.ts": ...}, "src/a.ts"),
    ("See `ci.yml`.", {"ci.yml": ...}, {"ci.yml": None, "ci.yaml": ...}, "ci.yaml"),
    (
        "See `src/auth.py`.",
        {"src/auth.py": WHOLE},
        {"src/auth.py": None, "src/auth/__init__.py": WHOLE, "src/auth/keys.py": ...},
        "src/auth/",
    ),
]
LIKELY = [
    ("See `src/auth.py`.", {"src/auth.py": ...}, {"src/auth.py": None, "src/session.py": ...}, "src/session.py"),
    ("Run `bash ship.sh`.", {"ship.sh": ...}, {"ship.sh": None, "ship.py": ...}, "ship.py"),
    (
        "See `src/auth.py`.",
        {"src/auth.py": WHOLE},
        {"src/auth.py": None, **{f"src/auth/part{n}.py": part for n, part in enumerate(PARTS)}},
        "src/auth/",
    ),
    (
        "`src/auth.py` has what `revoke_token` needs.",
        {"src/auth.py": WHOLE},
        {"src/auth.py": None, "src/login.py": PARTS[0] + PARTS[2], "src/tokens.py": PARTS[1]},
        "src/tokens.py",
    ),
    (
        "See `src/auth.py`.",
        {"src/auth.py": WHOLE, "lib/users.py": code("list_users")},
        {"src/auth.py": None, "lib/users.py": code("list_users") + WHOLE},
        "lib/users.py",
    ),
    (
        "See `web/fetcher.ts`.",
        {"web/fetcher.ts": ..., "web/net/client.ts": ..., "web/app.ts": "import { get } from './fetcher';\n"},
        {"web/fetcher.ts": None, "web/app.ts": "import { get } from './net/client';\n"},
        "web/net/client.ts",
    ),
    (
        "See `ui/badge.tsx`.",
        {"ui/badge.tsx": WHOLE},
        {"ui/badge.tsx": None, "ui/badge/styles.ts": WHOLE, "ui/badge/index.tsx": ...},
        "ui/badge/index.tsx",
    ),
    ("See `src/cart.py`.", {"src/cart.py": ..., "src/carts.py": ...}, {"src/cart.py": None}, "src/carts.py"),
    ("See `src/tokens.py`.", {"src/token.py": ...}, {}, "src/token.py"),
    ("See `src/tokens.py`.", {"lib/tokens.py": ...}, {}, "lib/tokens.py"),
    ("See `src/v1/`.", {"src/v1/a.py": ...}, {"src/v1": None, "src/v2/b.py": ...}, "src/v2/"),
    ("Edit `src/*.js`.", {"src/a.js": WHOLE}, {"src/a.js": None, "src/a.ts": WHOLE}, "src/*.ts"),
    (
        "Run `make type-check`.",
        {"Makefile": "type-check:\n\tmypy\ntypecheck:\n\tty\n"},
        {"Makefile": "typecheck:\n\tty\n"},
        "make typecheck",
    ),
    (
        "Run `make lint`.",
        {"Makefile": "lint:\n\truff\n"},
        {"Makefile": None, "justfile": "lint:\n  ruff\n"},
        "just lint",
    ),
    ("Run `npm run test.unit`.", {"package.json": package(scripts={"test:unit": "jest"})}, {}, "npm run test:unit"),
    (
        "Call `price_cart()`.",
        {"shop.py": "def price_cart(cart):\n    return 1\n"},
        {"shop.py": "pass\n", "prices.py": "def price_basket(basket, tax):\n    return 2\n"},
        "price_basket()",
    ),
    (
        "Call `price_cart()`.",
        {"shop.py": code("price_cart", "price_carts")},
        {"shop.py": code("price_carts")},
        "price_carts()",
    ),
    (
        "Stack: zustand",
        {"package.json": package(dependencies={"zustand": "^4"})},
        {"package.json": package(dependencies={"jotai": "^2"})},
        "jotai",
    ),
    (
        "Run `python tidy.py --dryrun`.",
        {"tidy.py": 'p.add_argument("--dryrun")\np.add_argument("--dry-run", help="x")\n'},
        {"tidy.py": 'p.add_argument("--dry-run", help="x")\n'},
        "--dry-run",
    ),
    (
        fenced("python", "from till.sums import total"),
        {"till/__init__.py": "", "till/sums.py": code("total")},
        {"till/sums.py": None, "till/money.py": "def total(): ...\n"},
        "till.money",
    ),
    (
        "Use `/ship-it`.",
        {".claude/commands/ship-it.md": "Ship.\n"},
        {".claude/commands/ship-it.md": None, ".claude/commands/release.md": "Tag and push.\n"},
        "/release",
    ),
]


@pytest.mark.parametrize(("note", "before", "change", "new"), SURE)
def test_one_answer_is_a_replacement(note, before, change, new):
    assert offers(note, before, change)[0] == new


@pytest.mark.parametrize(("note", "before", "change", "new"), LIKELY)
def test_a_likely_answer_is_the_first_suggestion(note, before, change, new):
    replacement, suggestions = offers(note, before, change)
    assert (replacement, suggestions[:1]) == (None, [new])


def test_nothing_is_offered_from_an_unrelated_change():
    change = {"src/auth.py": None, "docs/notes.md": ..., "tests/test_cart.py": ...}
    assert offers("See `src/auth.py`.", {"src/auth.py": ...}, change) == (None, [])


@pytest.mark.parametrize(
    "comments",
    ["", "# Files in this folder are loaded for you.\n" + "".join(f"# Line {n} of the template.\n" for n in range(9))],
)
def test_two_nearly_empty_files_are_no_move(comments):
    old, new = (f"{comments}---\nen:\n  hello: Hello world\n{more}" for more in ("", "  x: y\n"))
    change = {"config/en.yml": None, "config/views/x/en.yml": new}
    assert offers("See `config/en.yml`.", {"config/en.yml": old}, change) == (None, ["config/views/x/en.yml"])


def test_a_file_that_was_shared_out_is_no_move():
    topics = {
        name: f"  {name}_pages:\n" + "".join(f"    {name}_{n}: Text number {n} for {name}\n" for n in range(4))
        for name in "abc"
    }
    change = {"config/en.yml": None} | {f"config/{name}/en.yml": f"en:\n{text}" for name, text in topics.items()}
    replacement, suggestions = offers(
        "See `config/en.yml`.", {"config/en.yml": "en:\n" + "".join(topics.values())}, change
    )
    assert (replacement, sorted(suggestions)) == (None, sorted(change)[:3])


@pytest.mark.parametrize(("old", "new"), [("src/auth.py", "src/tokens.py"), ("src/", "lib/")])
@pytest.mark.parametrize("is_known", [False, True])
def test_a_rename_in_a_merge_itself_is_a_move(old, new, is_known):
    repo = Repo(files={"src/auth.py": ..., "AGENTS.md": f"See `{old}`.\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit({"side.txt": ...})
    repo.git("checkout", "-q", "main")
    repo.commit({"main.txt": ...})
    assert not is_known or repo.findings() == []
    repo.git("merge", "--no-commit", "side")
    repo.git("mv", old.strip("/"), new.strip("/"))
    merge = repo.commit()
    assert [(f["status"], f["replacement"], f["broken_by"]) for f in repo.findings()] == [("moved", new, merge)]


def test_past_the_limit_dead_names_are_still_reported_but_without_suggestions():
    notes = "".join(f"- Read `src/{number}/handler.py` first.\n" for number in range(502))
    repo = Repo(files={"AGENTS.md": notes, **{f"src/{number}/handlers.py": "" for number in range(502)}})
    found = [one["suggestions"] for one in repo.findings()]
    assert found == [[f"src/{number}/handlers.py"] for number in range(500)] + [[], []]
