"""Seeded fuzzing of the parsers that we wrote."""

import contextlib
import json
import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from stilltrue.errors import Failure, Unreadable
from stilltrue.git import search
from stilltrue.index.readers.tasks import table
from stilltrue.index.readers.tasks.parsers import Targets
from stilltrue.judge import kinds
from stilltrue.language import likeness, tasks
from stilltrue.lessons import capture, failures
from stilltrue.masking import secrets
from stilltrue.model import MemoryFile
from stilltrue.notes import claims
from stilltrue.text import jsonc, textfile
from stilltrue.text.splice import Splice
from tests.support import SOAK, Repo

PIECES = [
    *"\n\n\n`` \t|[](){}<>*_#@/\\.,:;'\"$&=~-+中。\xa0\r",
    *(
        "- ",
        "1. ",
        "> ",
        "  ",
        "## ",
        "```",
        "```sh\n",
        "---\n",
        "+++\n",
        "<!--",
        "-->",
        "| - |",
        "├── ",
        "globs: ",
        "mdc:",
        "::",
        "../",
    ),
    *(
        "src/auth.py",
        "`src/auth.py`",
        "[a](src/auth.py)",
        "auth.py",
        "a.b",
        "*.py",
        "cd ",
        "make ",
        "npm run ",
        "uv run ",
        "python -m ",
        "-C ",
        "not ",
    ),
    *(
        "- **ID**: LRN-20260508-001\n",
        "## [ERR-20250101-A] x\n",
        "**Content**: ",
        "**Date**: ",
        "2026-13-01",
        "### Summary\n",
        "<!-- stilltrue: source=abcdef1 -->",
    ),
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


def seeded(examples):
    return settings(
        max_examples=examples * (20 if SOAK else 1),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@seeded(1000)
@given(TEXT, st.sampled_from(["instructions", "log", "workflow", "procedure"]), st.booleans())
@example("中//_/", "instructions", False)
@example("- ```sh\n[a](src/auth.py)", "instructions", False)
@example("<!-- a -->make <!-- b -->lint", "instructions", False)
def test_parsing_never_raises_and_every_position_is_exact(text, role, sections):
    text, file = textfile.Text(text).plain(), MemoryFile("a.md", "a.md", "x", role, sections=sections, imports=True)
    with contextlib.suppress(Unreadable):
        found, lines = claims.parse(file, text).claims, text.replace("\xa0", " ").split("\n")
        for claim, references in zip(found, kinds.references(file, found), strict=True):
            for reference in references:
                assert claim.line <= reference.line <= claim.end_line
                assert lines[reference.line - 1].startswith(reference.text.replace("\xa0", " "), reference.column - 1)


@seeded(300)
@given(st.binary(max_size=60) | st.builds(str.encode, TEXT, st.sampled_from(["utf-16", "utf-8-sig", "gb18030"])))
def test_whatever_is_read_is_written_back_byte_for_byte(data):
    with contextlib.suppress(Unreadable):
        text = textfile.decode(data)
        try:
            assert Splice(text).result() == data
        except Failure:
            assert not textfile.encoding_of(data).startswith("utf-8")


def test_a_file_that_would_not_be_written_back_as_it_is_is_not_written():
    data = "這是一份說明文件，共有十個章節。".encode("big5").replace(b"\xa4\x51", b"\xa2\xcc")  # both are 十
    with pytest.raises(Failure, match="would change other bytes"):
        Splice(textfile.decode(data)).result()


@seeded(300)
@given(TEXT)
def test_the_other_readers_take_anything(text):
    assert all(isinstance(table.parse(tool, text), Targets) for tool in table.TASK_FILES)
    assert len(likeness.groups([likeness.gist(text)])) == 1
    assert all(lesson.content for lesson in capture.lessons_in(text))
    assert all(tasks.read(text).kept)
    assert failures.failure_text(text, secrets.from_code(text), (), secrets.mask)


@seeded(200)
@given(WORDS := st.text("ab_.1 é\n", max_size=30), st.lists(WORDS.filter(bool), max_size=20))
def test_many_words_are_found_as_each_one_is(text, words):
    words = [*words, *text.split(" ")]
    assert search.token_set(text) == set(search.tokens(text))
    assert search.whole_words(text, words) == {word for word in words if search.has_word(text, word)}


def test_a_fix_changes_only_the_references_own_bytes():
    repo = Repo(files={"src/auth.py": ..., "src/main.py": ..., "Makefile": "a:\n"})
    repo.move("src/auth.py", "src/zzzz.py")

    @seeded(60)
    @given(TEXT, TEXT)
    def check(before, after):
        text = f"{before}\n\n- See `src/auth.py`.\n\n{after}".encode()
        repo.write({"AGENTS.md": text})
        done = repo.cli("fix", "--yes")
        assert done.status == (2 if "AGENTS.md: it was skipped" in done.err else 0)
        fixed = (repo.path / "AGENTS.md").read_bytes()
        assert fixed.replace(b"zzzz", b"auth") == text
        findings = json.loads(repo.cli("check", "--format", "json").out)["findings"]  # the file may be refused
        assert not any(finding["fixable"] for finding in findings)

    check()


def test_a_fix_changes_only_references_and_padding_and_undo_restores_the_bytes():
    repo = Repo(files={"src/auth.py": ..., "src/a_long_old_name.py": ..., "src/main.py": ...})
    moves = {"src/auth.py": "src/a_long_new_name.py", "src/a_long_old_name.py": "src/z.py"}
    for old, new in moves.items():
        repo.move(old, new)
    cells = st.sampled_from(["`src/auth.py`", "`src/a_long_old_name.py`", "`src/main.py`", "word", "a  b"])

    def skeleton(text):
        return re.sub("-+", "-", re.sub(" +", " ", text))

    @seeded(40)
    @given(
        st.lists(st.tuples(cells, cells), min_size=1, max_size=4),
        st.integers(0, 30),
        st.sampled_from(["\n", "\r\n"]),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    )
    def check(rows, size, newline, encoding):
        table = [f"| {a:{size}} | {b:{size}} |" for a, b in (("A", "B"), ("-" * size or "-",) * 2, *rows)]
        block = [f"python {a.strip('`'):{size}} # {b}" for a, b in rows]
        text = newline.join([*table, "", "```sh", *block, "```", "", "Two  spaces  stay.  "])
        repo.write({"AGENTS.md": text.encode(encoding)})
        result = repo.ask("fix", "--yes")
        fixed = (repo.path / "AGENTS.md").read_bytes().decode(encoding)
        for old, new in moves.items():
            fixed = fixed.replace(new, old)
        assert (skeleton(fixed), fixed[-22:]) == (skeleton(text), text[-22:])
        lines = (repo.path / "AGENTS.md").read_bytes().decode(encoding).splitlines()[: len(table)]
        assert size < 24 or len({(line.index("|", 1), len(line)) for line in lines}) == 1
        assert repo.ask("fix", "--yes")["diff"] == ""
        assert not result["applied"] or repo.cli("undo").status == 0
        assert (repo.path / "AGENTS.md").read_bytes() == text.encode(encoding)

    check()


VALUES = st.recursive(
    st.integers(0, 3) | st.sampled_from(["a//b", "/*", "é"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES, max_size=3)


@given(OBJECTS, OBJECTS, st.sampled_from([None, 2]), st.sampled_from(["\n", " // note\n", " /* note */\n"]))
def test_an_edit_of_settings_gives_the_value_that_was_asked_for(old, new, indent, line_end):
    text = jsonc.updated("// Mine\n" + json.dumps(old, indent=indent).replace("\n", line_end), new)
    assert (jsonc.loads(text), text[:8]) == (new, "// Mine\n")
