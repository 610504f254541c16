import re

import pytest

from tests.references.changes import after, fenced, swapped
from tests.support import Repo, put


@pytest.mark.parametrize(
    ("span", "code"),
    [
        ("refresh_token()", "def refresh_token(): ...\n"),
        ("TokenStore", "export class TokenStore {}\n"),
        ("Provider::ProviderResponse", "ProviderResponse = Data.define\n"),
        ("store.loadAll", "func (s *Store) loadAll() {\n"),
        ("API_TIMEOUT", "wait(os.environ['API_TIMEOUT'])\n"),
    ],
)
def test_a_symbol_is_followed_until_no_file_has_it(span, code):
    repo = Repo(files={"a.code": code, "AGENTS.md": f"It will call `{span}` for that.\n"})
    assert [memory["state"] for memory in repo.memories()] == ["fresh"]
    repo.commit({"a.code": "\n", "b.code": "x\n" + code})
    assert repo.findings() == []
    commit = repo.commit({"b.code": "x\n", "CHANGELOG.md": f"Dropped {span}\n"})
    repo.commit({"c.code": ...})
    for options in ((), ("--no-ledger",)):
        assert [(f["kind"], f["text"], f["broken_by"]) for f in repo.findings(*options)] == [("symbol", span, commit)]
    repo.commit({"c.code": code})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Prefer `useEffect` there.", "import { useEffect } from 'react'\nuseEffect(f)\n"),
        ("Do not use `current_family`.", "def current_family; end\n"),
        ("Call `never_written()`.", "pass\n"),
        ("Name it well, e.g. `TokenStore`.", "class TokenStore: ...\n"),
    ],
)
def test_no_error_without_a_definition_and_a_claim(text, code):
    repo = Repo(files={"a.code": code, "AGENTS.md": text + "\n"})
    repo.commit({"a.code": "\n"})
    assert repo.findings() == []


def test_a_symbol_first_named_after_it_went_is_no_error():
    repo = Repo(files={"a.py": "def load_all(): ...\n", "AGENTS.md": "Be brief.\n"})
    repo.commit({"a.py": "\n"})
    repo.write({"AGENTS.md": "Be brief.\n\nThe library has `load_all()`.\n"})
    assert repo.findings() == []


def test_drift_is_a_note_in_show_until_the_memory_is_confirmed(app):
    [memory] = app.memories()
    app.commit({"src/auth.py": "all = 'new'\n"})
    assert app.findings() == []
    assert [(f["status"], f["severity"], f["column"]) for f in app.ask("show", memory["id"])["findings"]] == [
        ("changed", "note", 28)
    ]
    assert app.cli("verify", memory["id"]).status == 0
    assert app.ask("show", memory["id"])["findings"] == []


@pytest.mark.parametrize("reworded", ["The cart comes from `load_cart`.", "Always go through `cart.load_cart()`."])
def test_rewording_keeps_a_finding_beside_a_longer_name(reworded):
    items, longer = "def load_cart_items(): ...\n", "- Items: `load_cart_items`.\n"
    repo = Repo(files={"a.py": items, "AGENTS.md": longer})
    repo.commit({"a.py": items + "def load_cart(): ...\n", "AGENTS.md": longer + "- Use `load_cart`.\n"})
    commit = repo.commit({"a.py": items})
    assert len(repo.findings()) == 1
    repo.commit({"AGENTS.md": f"{longer}- {reworded}\n"})
    for options in ((), ("--no-ledger",)):
        assert [finding["broken_by"] for finding in repo.findings(*options)] == [commit]


@pytest.mark.parametrize("is_known", [False, True])
def test_auto_memory_that_names_a_function_removed_before_the_file_was_seen(is_known):
    repo = Repo(files={"a.py": "def load_cart(): ...\n", "AGENTS.md": "Be brief.\n"})
    commit = repo.commit({"a.py": "pass\n"})
    repo.commit({"b.py": ...})
    assert not is_known or repo.findings() == []
    put(f".claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(repo.path))}/memory/MEMORY.md", "- Call `load_cart()`.\n")
    assert [(f["text"], f["broken_by"]) for f in repo.findings()] == [("load_cart()", commit)]


def test_a_removal_that_is_not_committed_is_a_warning_and_is_withheld():
    code = "def load_cart(): ...\n"
    repo = Repo(files={"a.py": code, ".serena/memories/cart.md": "- The basket total comes from `load_cart()`.\n"})
    assert repo.findings() == []
    repo.write({"a.py": "pass\n"})
    assert [(f["status"], f["severity"], f["broken_by"]) for f in repo.findings()] == [("removed", "warning", None)]
    assert len(repo.ask("recall", "basket total")["withheld"]) == 1
    repo.write({"new.py": code})
    assert repo.findings() == []
    assert len(repo.ask("recall", "basket total")["recalled"]) == 1


def test_a_function_in_a_file_that_git_is_told_not_to_diff_is_alive():
    repo = Repo(files={"a.py": "def load_cart(): ...\n", "AGENTS.md": "Call `load_cart()`.\n"})
    repo.commit({"a.py": "pass\n", "b.py": "import os\ndef load_cart(): ...\n", ".gitattributes": "b.py -diff\n"})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("note", "path", "code", "old", "new"),
    [
        (
            fenced("sh", "export SHOP_DB_URL=postgres://db"),
            "a.py",
            'url = os.environ["SHOP_DB_URL"]\n',
            "SHOP_DB_URL",
            "SHOP_DATABASE_URL",
        ),
        (
            fenced("ts", "await loadCart(id)"),
            "a.ts",
            "export async function loadCart(id) {\n}\n",
            "loadCart",
            "fetchCart",
        ),
        (
            fenced("", "src/\n└── a.kt  # the CartScreen"),
            "src/a.kt",
            "class CartScreen {\n}\n",
            "CartScreen",
            "BasketScreen",
        ),
        (
            "| Part | Job |\n| - | - |\n| CartStore | state |",
            "A.cs",
            "public sealed class CartStore\n",
            "CartStore",
            "CartState",
        ),
        ("Use `findCart()`.", "A.java", "  public Cart findCart(long id) {\n", "findCart", "getCart"),
        ("Use `find_cart`.", "a.rs", "pub(crate) fn find_cart(id: u32) {\n", "find_cart", "get_cart"),
        ("Use `find_cart`.", "a.rb", "  def self.find_cart(id)\n", "find_cart", "get_cart"),
        ("Use `findCart`.", "a.swift", "    func findCart(id: Int) {\n", "findCart", "getCart"),
        ("Use `findCart`.", "a.php", "    public function findCart($id)\n", "findCart", "getCart"),
        ("It emits `cart-updated`.", "a.js", "bus.emit('cart-updated', cart)\n", "cart-updated", "cart-changed"),
        ("Call the `shop_search` tool.", "a.ts", "  name: 'shop_search',\n", "shop_search", "shop_find"),
        (
            "Ask `account.series`.",
            "account.rb",
            "class Account\n  def series(period)\n  end\nend\n",
            "series",
            "balance_series",
        ),
    ],
)
def test_a_renamed_symbol_gets_its_new_name(note, path, code, old, new):
    [found] = swapped(note, path, code, old, new, {"chart.rb": "series = []\n"})
    assert found == ("symbol", found[1], "moved", "error", found[1].replace(old, new))


@pytest.mark.parametrize(
    ("path", "text", "is_alive"),
    [
        ("docs/api.html", "<code>shop_encode()</code>\n", False),
        ("b.py", "# shop_encode() used to do this\n", False),
        ("b.py", 'def other():\n    """Like shop_encode."""\n', False),
        ("b.js", "/*\n shop_encode\n */\n", False),
        ("tests/test_a.py", "assert not hasattr(a, 'shop_encode')\n", False),
        ("db/migrations/1.py", "shop_encode(rows)\n", False),
        ("b.py", 'fail("First call shop_encode on it")\n', False),
        ("b.py", "shop_encode = encode\n", True),
        ("b.py", "from library import shop_encode\n", True),
    ],
)
def test_what_keeps_a_name_alive(path, text, is_alive):
    found = after("Convert with `shop_encode()`", {"a.py": "def shop_encode(): ...\n"}, {"a.py": "pass\n", path: text})
    assert found == [("symbol", "shop_encode()", "removed", "error", None)] * (not is_alive)


def test_a_parameter_of_a_copied_signature():
    found = swapped(
        "`write_note(title, folder)`",
        "a.py",
        "def write_note(\n    title: str,\n    folder: str,\n): ...\n",
        "folder",
        "place",
    )
    assert found == [("symbol", "folder", "outdated", "error", "place")]


def test_a_function_whose_name_is_an_ordinary_word():
    found = swapped(
        "`search(query, page)`",
        "a.py",
        "def search(query, page): ...\n",
        "search",
        "search_notes",
        {"b.py": "re.search(a, b)\n"},
    )
    assert found == [("symbol", "search(query, page)", "moved", "error", "search_notes(query, page)")]


@pytest.mark.parametrize(
    ("note", "path", "code"),
    [
        ("`GITHUB_TOKEN` must be set.", "a.py", 'os.environ["GITHUB_TOKEN"]\n'),
        ("`DEPLOY_KEY` must be set.", ".github/workflows/a.yml", "env:\n  DEPLOY_KEY: ${{ secrets.DEPLOY_KEY }}\n"),
        ("CI supplies `BUILD_TAG`.", "a.py", 'os.environ["BUILD_TAG"]\n'),
        (fenced("js", "send(userName)"), "a.js", "  const userName = 1\n"),
        ("Prefer `useRouter`.", "a.test.js", "  useRouter: () => ({}),\n"),
    ],
)
def test_a_name_that_is_not_this_codes_own(note, path, code):
    assert after(note, {path: code}, {path: "\n"}) == []


def test_an_example_of_what_was_really_there_is_a_warning():
    found = after("Keep stores small, e.g. `TokenStore`.", {"a.py": "class TokenStore: ...\n"}, {"a.py": "pass\n"})
    assert found == [("symbol", "TokenStore", "removed", "warning", None)]


def test_a_member_that_is_inherited_now():
    before = {"account.py": "class Account:\n    def series(self): ...\n"}
    change = {
        "account.py": "class Account(Charted): ...\n",
        "charted.py": "class Charted:\n    def series(self): ...\n",
    }
    assert after("`Account.series`", before, change) == []


def test_a_name_that_never_was_but_has_a_near_namesake():
    repo = Repo(
        files={"a.rb": "class ImportJob\nend\n", "AGENTS.md": "Imports run in `ImportDataJob` and `OtherDataJob`.\n"}
    )
    assert [(f["text"], f["severity"], f["suggestions"]) for f in repo.findings()] == [
        ("ImportDataJob", "warning", ["ImportJob"])
    ]


@pytest.mark.parametrize(
    ("path", "code", "left"),
    [
        ("a.py", '@app.post("/api/orders")\n', '@app.get("/api/orders")\n'),
        ("a.js", "router.post('/orders', create)\n", "\n"),
        ("a.go", 'mux.HandleFunc("POST /api/orders", create)\n', "\n"),
        ("A.java", '@PostMapping("/api/orders")\n', "\n"),
        ("routes.rb", "post 'api/orders', to: 'a#b'\n", "\n"),
        ("app/api/orders/route.ts", "export function POST() {}\n", None),
    ],
)
def test_a_removed_route(path, code, left):
    assert after("`POST /api/orders`", {path: code}, {path: left}) == [
        ("symbol", "/api/orders", "removed", "error", None)
    ]


@pytest.mark.parametrize(
    "left", ['router = APIRouter(prefix="/api/orders")\n@router.get("/{id}")\n', '@app.get("/api/orders/{order_id}")\n']
)
def test_a_route_that_is_only_written_differently(left):
    assert after("`GET /api/orders/:id`", {"a.py": '@app.get("/api/orders/{id}")\n'}, {"a.py": left}) == []


def test_a_name_that_is_put_back_and_not_yet_committed_is_no_finding():
    repo = Repo(files={"cart.py": "def load_cart(): ...\n", "CLAUDE.md": "Call `load_cart()`.\n"})
    repo.commit({"cart.py": "pass\n"})
    assert len(repo.findings()) == 1
    repo.write({"cart.py": "def load_cart(): ...\n"})
    assert repo.findings() == repo.findings("--no-ledger") == []


def test_a_missing_object_hides_no_other_file():
    repo = Repo(files={"cart.py": "def load_cart(): ...\n", "big.js": "lost\n", "CLAUDE.md": "Call `load_cart()`.\n"})
    blob = repo.git("rev-parse", "HEAD:big.js")
    repo.commit({"cart.py": "pass\n", "big.js": "kept\n"})
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert [finding["text"] for finding in repo.findings()] == ["load_cart()"]
