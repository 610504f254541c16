import pytest

from tests.references.changes import after, fenced, package
from tests.support import Repo, body


@pytest.mark.parametrize(
    ("language", "line", "old", "new", "written", "right"),
    [
        (
            "python",
            "from shop.cart import total",
            "shop/cart.py",
            "shop/basket/cart.py",
            "shop.cart",
            "shop.basket.cart",
        ),
        ("python", "import shop.cart", "src/shop/cart.py", "src/shop/sums.py", "shop.cart", "shop.sums"),
        ("ts", "import { a } from '@/lib/cart'", "src/lib/cart.ts", "src/shop/cart.ts", "@/lib/cart", "@/shop/cart"),
        (
            "java",
            "import a.shop.Cart;",
            "src/java/a/shop/Cart.java",
            "src/java/a/till/Cart.java",
            "a.shop.Cart",
            "a.till.Cart",
        ),
        (
            "rust",
            "use crate::shop::cart::Sum;",
            "src/shop/cart.rs",
            "src/till/cart.rs",
            "crate::shop::cart",
            "crate::till::cart",
        ),
        ("php", r"use App\Shop\Cart;", "app/Shop/Cart.php", "app/Till/Cart.php", r"App\Shop\Cart", r"App\Till\Cart"),
        ("ruby", "require 'shop/cart'", "lib/shop/cart.rb", "lib/till/cart.rb", "shop/cart", "till/cart"),
        (
            "go",
            'import "a.dev/shop/pkg/cart"',
            "pkg/cart/a.go",
            "internal/cart/a.go",
            "a.dev/shop/pkg/cart",
            "a.dev/shop/internal/cart",
        ),
    ],
)
def test_an_import_follows_its_file(language, line, old, new, written, right):
    before = {old: body("cart") + "def total(): ...\n", "go.mod": "module a.dev/shop\n"}
    assert after(fenced(language, line), before, {old: None, new: before[old]}) == [
        ("module", written, "moved", "error", right)
    ]


def test_a_name_that_went_to_another_module():
    before = {"shop/cart.py": "def total(): ...\n", "shop/sums.py": "pass\n"}
    change = {"shop/cart.py": "pass\n", "shop/sums.py": "def total(): ...\n"}
    assert after("`from shop.cart import total`", before, change) == [
        ("module", "shop.cart", "outdated", "error", "shop.sums")
    ]


def test_a_workspace_package_that_was_renamed():
    path = "packages/db/package.json"
    found = after("Schemas are in `@shop/db`.", {path: package(name="@shop/db")}, {path: package(name="@shop/schema")})
    assert found == [("module", "@shop/db", "moved", "error", "@shop/schema")]


def test_a_namespace_that_no_file_stands_for():
    before, change = ({"Cart.cs": f"namespace Shop.{name};\nclass Cart {{}}\n"} for name in ("Carts", "Baskets"))
    assert after(fenced("csharp", "using Shop.Carts;"), before, change) == [
        ("module", "Shop.Carts", "moved", "error", "Shop.Baskets")
    ]


@pytest.mark.parametrize(
    ("line", "before", "change"),
    [
        ("from json import loads", {"shop/json.py": ...}, {"shop/json.py": None}),
        (
            "from shop.cart import total",
            {"shop/cart.py": "total = 1\n"},
            {"shop/cart.py": None, "shop/cart/__init__.py": "total = 2\n"},
        ),
        (
            "from shop.cart import total",
            {"shop/cart.py": "total = 1\n"},
            {"shop/cart.py": "from shop.sums import total\n"},
        ),
        ("from os.path import join", {"a.py": "from os.path import join\n"}, {"a.py": "from posixpath import join\n"}),
    ],
)
def test_an_import_that_still_works(line, before, change):
    assert after(fenced("python", line), before, change) == []


def test_a_module_that_the_package_never_had_is_a_warning():
    repo = Repo(
        files={
            "shop/__init__.py": "\n",
            "AGENTS.md": fenced("python", "from shop.core import a\nfrom os.core import b"),
        }
    )
    assert [(f["text"], f["status"]) for f in repo.findings()] == [("shop.core", "unknown")]
