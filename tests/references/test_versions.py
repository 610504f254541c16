import pytest

from tests.references.changes import after, fenced, package, swapped
from tests.support import Repo

REACT = package(name="shop", version="1.4.0", dependencies={"react": "^18.2.0", "@angular/core": "17.1.0"})
POM = (
    '<project xmlns="urn:x"><properties><j.v>2.9.8</j.v><java.version>17</java.version></properties>'
    "<dependencies><dependency><groupId>a</groupId><artifactId>jackson</artifactId>"
    "<version>${j.v}</version></dependency></dependencies></project>"
)
CSPROJ = (
    "<Project><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>"
    '<ItemGroup><PackageReference Include="Serilog" Version="3.1.1" /></ItemGroup></Project>'
)
PYPROJECT = (
    '[project]\nname = "shop"\nversion = "2.5.2"\nrequires-python = ">=3.11,<4"\ndependencies = ["Django~=4.2.1"]\n'
)


@pytest.mark.parametrize(
    ("note", "path", "text", "old", "new", "written", "right"),
    [
        ("We run on Node 20.11.0 (see .nvmrc).", ".nvmrc", "20.11.0\n", "20.11.0", "22.4.1", "20.11.0", "22.4.1"),
        ("- **Node.js**: v20", ".tool-versions", "nodejs 20.11.0\n", "20.11.0", "22.4.1", "20", "22"),
        ("Stack: React 18", "package.json", REACT, "18.2.0", "19.0.1", "18", "19"),
        (
            "| What | Version |\n| - | - |\n| Angular | 17.1 |",
            "package.json",
            REACT,
            "17.1.0",
            "17.3.0",
            "17.1",
            "17.3",
        ),
        ("> **Version:** 1.4.0", "package.json", REACT, "1.4.0", "1.5.0", "1.4.0", "1.5.0"),
        ("The current version is v2.5.2.", "pyproject.toml", PYPROJECT, "2.5.2", "2.6.0", "2.5.2", "2.6.0"),
        ("Requires Python 3.11+.", "pyproject.toml", PYPROJECT, "3.11", "3.10", "3.11", "3.10"),
        ("Built on Django 4.2.", "pyproject.toml", PYPROJECT, "4.2.1", "5.0", "4.2", "5.0"),
        ("Built on Flask 2.", "requirements.txt", "# web\nflask==2.3.2  # pinned\n", "2.3.2", "3.0.0", "2", "3"),
        ("Go 1.22 or later", "go.mod", "module a.dev/shop\n\ngo 1.22\n", "1.22", "1.24", "1.22", "1.24"),
        (
            "Async is tokio 1.35.",
            "Cargo.toml",
            '[dependencies]\ntokio = { version = "1.35" }\n',
            "1.35",
            "1.40",
            "1.35",
            "1.40",
        ),
        ("Jackson (2.9.8) reads JSON.", "pom.xml", POM, "2.9.8", "2.19.0", "2.9.8", "2.19.0"),
        ("JDK 17 is required.", "pom.xml", POM, ">17<", ">21<", "17", "21"),
        ("JDK 17 is required.", "app/build.gradle.kts", "kotlin { jvmToolchain(17) }\n", "17", "21", "17", "21"),
        ("Kotlin 1.9", "gradle/libs.versions.toml", '[versions]\nkotlin = "1.9.22"\n', "1.9.22", "2.1.0", "1.9", "2.1"),
        ("A Rails 7.1 app", "Gemfile", 'gem "rails", "~> 7.1.3"\n', "7.1.3", "8.0.1", "7.1", "8.0"),
        ("It targets .NET 8.", "src/Shop/Shop.csproj", CSPROJ, "net8.0", "net9.0", "8", "9"),
        ("Logs go through Serilog 3.", "src/Shop/Shop.csproj", CSPROJ, "3.1.1", "4.0.0", "3", "4"),
        ("Needs iOS 16+.", "Package.swift", "platforms: [.iOS(.v16)]\n", "v16", "v17", "16", "17"),
        ("Laravel 10", "composer.json", package(require={"laravel/framework": "^10.1"}), "10.1", "11.0", "10", "11"),
        (
            "Built in `golang:1.25.3-alpine`.",
            "Dockerfile",
            "FROM golang:1.25.3-alpine\n",
            "25.3",
            "25.8",
            "1.25.3",
            "1.25.8",
        ),
        ("PostgreSQL 15", "compose.yaml", "services:\n  db:\n    image: postgres:15\n", "15", "17", "15", "17"),
    ],
)
def test_a_version_follows_its_manifest(note, path, text, old, new, written, right):
    assert swapped(note, path, text, old, new) == [("version", written, "outdated", "error", right)]


@pytest.mark.parametrize(
    ("note", "old", "new"),
    [
        ("Stack: React 18", "18.2.0", "18.3.1"),
        ("Since React 18, effects run twice.", "18.2.0", "19.0.1"),
        ("We upgraded to React 18 last year.", "18.2.0", "19.0.1"),
        ("React 18 introduced transitions.", "18.2.0", "19.0.1"),
        ("Stack: React 17", "18.2.0", "19.0.1"),
        ("Do not use React 18.", "18.2.0", "19.0.1"),
        ("Answer HTTP 404, and see step 18.", "18.2.0", "19.0.1"),
        ("Shop 1.4.0 has the new cart.", "1.4.0", "1.5.0"),
        (fenced("json", '{"version": "1.4.0"}'), "1.4.0", "1.5.0"),
        ("Stack: React 18", '"^18.2.0"', '"^19 half edited'),
    ],
)
def test_what_was_not_copied_from_it_or_still_holds(note, old, new):
    assert swapped(note, "package.json", REACT, old, new) == []


def test_anchors_that_disagree_give_no_error_unless_one_is_named():
    files, change = {".nvmrc": "20\n", "Dockerfile": "FROM node:20\n"}, {".nvmrc": "22\n"}
    assert [row[1] for row in after("- Node 20\n- Node 20, as `.nvmrc` says", files, change)] == ["20"]


def test_a_lower_bound_that_falls_behind_is_a_warning():
    assert swapped("React 18+", "package.json", REACT, "18.2.0", "19.0.1") == [
        ("version", "18", "outdated", "warning", "19")
    ]


def test_a_package_has_its_own_manifest():
    repo = Repo(
        files={
            "a/package.json": REACT,
            "b/package.json": REACT,
            "a/AGENTS.md": "React 18\n",
            "b/AGENTS.md": "React 18\n",
        }
    )
    repo.commit({"b/package.json": REACT.replace("18.2", "19.0")})
    assert [(f["file"], f["anchor"]) for f in repo.findings()] == [
        ("b/AGENTS.md", {"file": "b/package.json", "line": 5})
    ]


def test_rewording_hides_nothing_and_fix_spares_a_rule():
    repo = Repo(files={".nvmrc": "20\n", "AGENTS.md": "- We use Node 20.\n- Keep CI on Node 20.\n"})
    repo.write({".nvmrc": "22\n"})
    assert [finding["severity"] for finding in repo.findings()] == ["warning"] * 2
    commit = repo.commit()
    repo.commit({"AGENTS.md": "- Everything runs on **Node** 20.\n- Keep CI on Node 20.\n"})
    assert [(f["broken_by"], f["replacement"], f["suggestions"]) for f in repo.findings()] == [
        (commit, "22", []),
        (commit, None, ["22"]),
    ]
    repo.cli("fix", "--yes")
    assert repo.read("AGENTS.md") == "- Everything runs on **Node** 22.\n- Keep CI on Node 20.\n"


def test_commits_are_ordered_by_ancestry_not_by_their_dates():
    repo = Repo(files={"AGENTS.md": "Start in auth.py, on Node 20.\n", "src/auth.py": ..., ".nvmrc": "20\n"})
    commit = repo.commit({"src/auth.py": None, ".nvmrc": "22\n"}, at=1_000_000_000)
    assert [finding["broken_by"] for finding in repo.findings()] == [commit] * 2


def test_a_version_that_no_commit_explains_is_a_warning_only_if_plainly_wrong():
    repo = Repo(
        files={
            "pyproject.toml": PYPROJECT,
            "AGENTS.md": "- Python 3.7+\n- Version: 2.4.0\n- Version: 1.0\n- Python 3.12\n",
        }
    )
    assert [(f["line"], f["severity"], f["suggestions"]) for f in repo.findings()] == [
        (1, "warning", ["3.11"]),
        (2, "warning", ["2.5.2"]),
    ]


@pytest.mark.parametrize(
    ("note", "path", "text", "old", "new"),
    [
        (
            "- laravel/framework (LARAVEL) - v12",
            "composer.json",
            package(require={"laravel/framework": "^12.0"}),
            "12",
            "13",
        ),
        ("- **Go version**: 1.21+", "go.mod", "module a.dev/b\n\ngo 1.21\n", "1.21", "1.24"),
        ("The current v4.1.8 has no plug-ins.", "package.json", package(version="4.1.8"), "4.1.8", "4.1.9"),
    ],
)
def test_other_ways_to_write_a_version(note, path, text, old, new):
    assert swapped(note, path, text, old, new) == [("version", old, "outdated", "error", new)]
