"""Typed text keeps what is ordinary, and text from the code loses what is a credential."""

import random
import re
import string
from pathlib import Path

import pytest

from stilltrue.agents import mcp_server
from stilltrue.lessons.workspace_terms import WorkspaceTerms
from stilltrue.masking import secrets
from tests.agents.events import teach
from tests.support import Repo, ask, captured, cli, stored


def lines_of(name):
    return [line for line in Path(__file__).with_name(name).read_text().splitlines() if not line.startswith("#")]


def pieces(line):
    """The credential in a line, and each part of it that the rest of the line lacks."""
    before, credential, after = re.split("[«»]", line)
    parts = (credential, *re.findall(r"\w{4,}", credential))
    return [part for part in parts if part not in f"{before} {after} {secrets.MASK}"]


def test_no_typed_credential_is_left():
    masked = {line: secrets.mask(re.sub("[«»]", "", line)) for line in lines_of("credentials.txt")}
    assert [text for line, text in masked.items() if any(part in text for part in pieces(line))] == []


def test_ordinary_text_is_kept():
    lines = lines_of("ordinary.txt")
    assert list(map(secrets.mask, lines)) == lines


@pytest.mark.parametrize(
    "alphabet", [string.ascii_lowercase, string.ascii_letters, string.hexdigits, string.printable[:62]]
)
def test_random_keys_are_masked(alphabet):
    keys = ["".join(random.Random(seed).choices(alphabet, k=20)) for seed in range(300)]
    assert {secrets.mask(f"Use {key} there.") for key in keys} == {"Use [secret] there."}


def test_a_capture_stores_none(app, home):
    lines = lines_of("credentials.txt")[:8]
    teach(app, *(re.sub("[«»]", "", line) for line in lines))
    assert len(captured()) >= 7
    assert [part for line in lines for part in pieces(line)[:1] if stored(home, part)] == []


def test_a_workspace_vouches_for_its_names_and_not_for_its_secrets():
    code = 'import zorblax\nclass Qux9Frob: ...\nDB_PASSWORD = "vexnarth"\nseed_user("demo", "Winter2026")\n'
    repo = Repo(files={"src/plimsy_2024.py": code, ".env": "OTHER=grundlepop\n"})
    names = f"Use zorblax, `Qux9Frob` and src/plimsy_2024.py as of {repo.head}."
    assert secrets.mask(names).count(secrets.MASK) == 4
    assert secrets.mask(names, WorkspaceTerms(str(repo.path))) == names
    for secret in ("vexnarth", "Winter2026", "grundlepop", "ab12" * 10):
        assert secrets.mask(f"Use {secret} there.", WorkspaceTerms(str(repo.path))) == "Use [secret] there."


def test_a_sessions_id_is_no_secret(app):
    teach(app, "Always tag releases.", session=(session := "3f2b8c1e-9a4d-4e7b-b1c2-5d6e7f8a9b0c"))
    assert captured()[0].get("source") == f"agent session {session}"


@pytest.mark.parametrize(
    "line",
    [
        "JWT_SECRET=«supersecret»",
        "export DB_PASSWORD=«a(b c»",
        "  POSTGRES_PASSWORD: «postgres»",
        'secret_key = os.getenv("SECRET_KEY", "«development»")',
        "const token = process.env.API_TOKEN || '«localdev»';",
        '{"apiKey": "«blue-green»", "retries": 3}',
        "- name: DB_PASSWORD\n  value: «orange»",
        "<password>«maven»</password>",
        "ENV NPM_TOKEN «local»",
        "PASSWORD=${PASSWORD:-«orange»}",
        "DATABASE_URL=postgres://app:«blue/sky»@db/app",
        "STRIPE=«sk_live_51HxQ2eKz9Lm3Np»",
        'seed_user("demo", "«Winter2026!q»")',
        "curl https:«//hooks.example.com/T0Q1W2E3R/aB3dE5gH7jK9mN1p»",
        "«-----BEGIN RSA PRIVATE KEY-----»",
    ],
)
def test_credentials_in_code(line):
    masked = secrets.from_code(re.sub("[«»]", "", line))
    assert (pieces(line)[0] in masked, secrets.MASK in masked) == (False, True)


@pytest.mark.parametrize(
    "line",
    [
        "MAX_TOKENS = 4096",
        'MODEL = "claude-sonnet-4-20250514"',
        'CACHE_KEY = "user-settings"',
        "token = lexer.next_token()",
        "const password = form.password;",
        "def verifyOAuth2Base64Signature(sha256Digest):",
        '"react": "^18.2.0",',
        "image: postgres:16-alpine3.20",
        'REGION = "eu-west-1"',
        "JWT_SECRET=${JWT_SECRET}",
    ],
)
def test_other_code_is_kept(line):
    assert secrets.from_code(line) == line


def test_every_field_of_mcps_record_is_masked(app, home):
    mcp_server.record(None, "Seed with Xk7pQ2mZ9w", "error", "Export Lq4vB8nT1r", "login as Rj5hW3cY6d", str(app.path))
    assert [stored(home, secret) for secret in ("Xk7pQ2mZ9w", "Lq4vB8nT1r", "Rj5hW3cY6d")] == [[]] * 3
    assert captured("ERRORS.md")[0].get("source") == "login as [secret]"


def test_remember_says_that_it_masked_a_word(home):
    assert ask("remember", "Prefer pytest")["masked"] is False
    assert "replaced with [secret]" in cli("remember", "Deploy with Xk7pQ2mZ9w").err
    assert stored(home, "Xk7pQ2mZ9w") == []
