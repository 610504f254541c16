import pytest

from tests.references.changes import after, package, swapped
from tests.support import Repo

PYTHON = {"pyproject.toml": '[project.scripts]\nshop = "shop.cli:main"\n'}
ARGPARSE = 'commands = parser.add_subparsers()\none = commands.add_parser("sync")\none.add_argument("-f", "--force")\n'
PROGRAMS = [
    (PYTHON, "shop/cli.py", ARGPARSE),
    (PYTHON, "shop/cli.py", '@main.command()\n@click.option(\n    "--force",\n)\ndef sync(): ...\n'),
    (PYTHON, "shop/cli.py", "@app.command()\ndef sync(\n    force: bool = typer.Option(False),\n): ...\n"),
    (
        {"package.json": package(name="shop", bin="a.js")},
        "src/cli.ts",
        "p.command('sync <dir>')\n  .option('-f, --force')\n",
    ),
    (
        {"go.mod": "module a.dev/shop\n"},
        "cmd/a.go",
        'var c = Command{\n\tUse: "sync",\n}\nc.Flags().BoolVar(&f, "force", false)\n',
    ),
    (
        {"Cargo.toml": '[package]\nname = "shop"\n'},
        "src/main.rs",
        "#[derive(Subcommand)]\nenum C {\n    Sync {\n        #[arg(long)]\n        force: bool,\n    },\n}\n",
    ),
]


@pytest.mark.parametrize(("manifest", "path", "code"), PROGRAMS)
@pytest.mark.parametrize(("word", "written"), [("sync", "sync"), ("force", "--force")])
def test_a_lost_subcommand_or_flag(manifest, path, code, word, written):
    changed = code.replace(word, "other").replace(word.capitalize(), "Other")
    [found] = after("Run `shop sync --force`.", {**manifest, path: code}, {path: changed})
    assert (found[0], found[1], found[3], found[4]) == ("option", written, "error", written.replace(word, "other"))


def test_a_subcommand_that_it_never_had_is_a_warning():
    repo = Repo(
        files={
            **PYTHON,
            "shop/cli.py": ARGPARSE,
            "AGENTS.md": "Run `shop purge`, `shop sync data` and `other purge`.\n",
        }
    )
    assert [(f["kind"], f["text"], f["status"], f["severity"]) for f in repo.findings()] == [
        ("option", "purge", "unknown", "warning")
    ]


@pytest.mark.parametrize(
    ("note", "old", "new"),
    [
        ("Run `git push --force`.", '"--force"', '"--hard"'),
        ("Run `other sync`.", '"sync"', '"pull"'),
        ("Run `shop sync`.", '"sync"', '"pull", aliases=["sync"]'),
    ],
)
def test_another_program_or_an_alias(note, old, new):
    assert swapped(note, "shop/cli.py", ARGPARSE, old, new, PYTHON) == []
