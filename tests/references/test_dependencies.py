import pytest

from tests.references.changes import after, fenced, package
from tests.support import Repo

STORE = package(dependencies={"react": "^18.2.0", "zustand": "^4.5.0", "redis": "4", "request": "2"})
WITHOUT = package(dependencies={"react": "^19.0.1", "ioredis": "5"})
GO = "module a.dev/shop\n\nrequire (\n\tgithub.com/old/mux/v2 v2.1.0\n)\n"


def test_a_stack_with_a_new_version_and_a_dropped_library():
    assert after("Stack: React 18, zustand", {"package.json": STORE}, {"package.json": WITHOUT}) == [
        ("version", "18", "outdated", "error", "19"),
        ("dependency", "zustand", "removed", "error", None),
    ]


@pytest.mark.parametrize(
    ("note", "name", "path", "text"),
    [
        ("State is kept with Zustand.", "Zustand", "package.json", STORE),
        ("## Libraries\n\n- zustand for state", "zustand", "package.json", STORE),
        ("Check types: `uv run pyright`", "pyright", "pyproject.toml", '[dependency-groups]\ndev = ["pyright>=1"]\n'),
        ("Uses old/mux for routes", "old/mux", "go.mod", GO),
        ("Errors use `anyhow`.", "anyhow", "Cargo.toml", '[dependencies]\nanyhow = "1"\n'),
        ("Jobs run on Sidekiq.", "Sidekiq", "Gemfile", 'gem "sidekiq"\n'),
    ],
)
def test_a_dependency_that_left_its_manifest(note, name, path, text):
    emptied = "{}\n" if path.endswith(".json") else "\n"
    assert after(note, {path: text}, {path: emptied}) == [("dependency", name, "removed", "error", None)]


@pytest.mark.parametrize(
    ("note", "more"),
    [
        ("Stack: Redis", {}),
        ("Each request goes through a check.", {}),
        ("Do not use zustand.", {}),
        ("We replaced zustand.", {}),
        ("Stack: jotai", {}),
        ("Stack: zustand", {"web/package.json": package(dependencies={"zustand": "5"})}),
        ("Stack: zustand", {"a.js": "import { create } from 'zustand'\n"}),
    ],
)
def test_what_is_still_there_or_was_not_meant(note, more):
    assert after(note, {"package.json": STORE}, {"package.json": WITHOUT, **more}) == []


@pytest.mark.parametrize(
    ("note", "old", "new", "names"),
    [
        ("Install with `yarn install`", "yarn.lock", "pnpm-lock.yaml", ("yarn", "pnpm")),
        ("Always use `npm` here.", "package-lock.json", "bun.lock", ("npm", "bun")),
        (fenced("sh", "cd api\npoetry install"), "api/poetry.lock", "api/uv.lock", ("poetry", "uv")),
    ],
)
def test_a_package_manager_that_gave_way(note, old, new, names):
    assert after(note, {old: "a\n"}, {old: None, new: "b\n"}) == [
        ("dependency", names[0], "outdated", "error", names[1])
    ]


@pytest.mark.parametrize("note", ["`npm install -g shop`", "`npm publish`", "It is published on npm.", "`npx shop`"])
def test_what_any_user_of_a_package_manager_may_run(note):
    assert after(note, {"package-lock.json": "a\n"}, {"package-lock.json": None, "yarn.lock": "b\n"}) == []


def test_a_lock_file_that_nothing_replaced():
    assert after("`npm install`", {"package-lock.json": "a\n"}, {"package-lock.json": None}) == []


def test_a_package_drops_what_its_neighbours_keep():
    both = package(name="cli", dependencies={"zod": "4"})
    repo = Repo(
        files={
            "cli/AGENTS.md": "## Dependencies\n\n- `zod` for schemas\n",
            "cli/package.json": both,
            "web/package.json": both,
        }
    )
    assert repo.findings() == []
    commit = repo.commit({"cli/package.json": package(name="cli", dependencies={"valibot": "1"})})
    assert [(f["text"], f["broken_by"]) for f in repo.findings()] == [("zod", commit)]
