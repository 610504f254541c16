import pytest

from tests.support import AUTH, Repo, ask, cli, configure, put


def test_not_a_repository(home):
    put("empty/a.txt", "")
    result = cli("check", home / "empty")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "not in a git repository" in result.err
    assert "does not exist" in cli("check", "nowhere").err


def test_in_a_plain_folder_the_ledger_is_the_evidence():
    folder = Repo("notes", init=False)
    folder.write({"AGENTS.md": AUTH, "src/auth.py": ..., "src/main.py": ...})
    assert folder.findings() == []
    folder.write({"src/auth.py": None})
    assert [(f["status"], f["severity"], f["broken_by"]) for f in folder.findings()] == [("removed", "error", None)]


def test_no_commits_yet():
    repo = Repo()
    repo.write({"AGENTS.md": AUTH, "src/auth.py": ...})
    assert [(m["state"], m["source_commit"]) for m in repo.memories()] == [("fresh", None)]
    first = repo.commit()
    assert repo.memories()[0]["source_commit"] == first


def test_a_shallow_clone_warns_and_says_how_to_get_history(app):
    app.commit({"src/auth.py": None})
    clone = app.clone("shallow", "--depth", "1")
    result = clone.cli("check")
    assert result.status == 0
    assert "this clone is shallow" in result.out
    assert "git fetch --unshallow" in result.err
    clone.git("fetch", "-q", "--unshallow")
    assert clone.verdicts() == [("src/auth.py", "removed", None)]


def test_a_detached_head_and_a_linked_worktree_each_have_their_own_verdict(app, home):
    app.git("worktree", "add", "-q", "--detach", home / "linked")
    linked = Repo("linked", init=False)
    linked.commit({"src/auth.py": None})
    app.git("pack-refs", "--all")
    assert (len(linked.findings()), app.findings()) == (1, [])


def test_a_submodule_is_opaque_from_outside_and_a_workspace_inside(app):
    outer = Repo("code/outer", {"AGENTS.md": "See `lib/src/auth.py` and `lib/src/other.py`.\n"})
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", app.path, "lib")
    outer.commit()
    inner = Repo("code/outer/lib", init=False)
    inner.commit({"src/auth.py": None})
    assert (outer.findings(), len(inner.findings())) == ([], 1)


def test_a_missing_object_costs_only_that_commits_renames(app):
    app.commit({"CLAUDE.md": AUTH + "- See `src/main.py`.\n"})
    lost = app.git("rev-parse", "HEAD:src/main.py")
    app.commit({"src/main.py": None, "src/start.py": app.read("src/main.py") + "# more\n"})
    app.commit({"src/auth.py": None, "src/tokens.py": app.read("src/auth.py") + "# more\n"})
    (app.path / ".git/objects" / lost[:2] / lost[2:]).unlink()
    assert app.verdicts() == [("src/auth.py", "moved", "src/tokens.py"), ("src/main.py", "removed", None)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "gb18030", "big5"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end_gives_the_same_finding_and_keeps_its_bytes(encoding, newline):
    text = "# 文件\n\n- 不在別的地方，在 `src/auth.py` 中\n".replace("\n", newline)
    repo = Repo(files={"src/auth.py": ..., "AGENTS.md": text.encode(encoding)})
    repo.move("src/auth.py", "src/tokens.py")
    assert [(f["line"], f["column"]) for f in repo.findings()] == [(3, 13)]
    repo.cli("fix", "--yes")
    assert (repo.path / "AGENTS.md").read_bytes() == text.replace("auth", "tokens").encode(encoding)


@pytest.mark.parametrize(
    ("note", "path", "encoding"),
    [
        ("- 见 `{}`\n", "docs/设计.md", "gbk"),
        ("- 参考 {}\n", "docs/说明.md", "gb18030"),
        ("- 見 `{}`\n", "docs/設計.md", "big5"),
        ("- See `{}`\n", "docs/año.md", "cp1252"),
        ("It’s in `{}`", "docs/a.md", "cp1252"),
        ("`{}`\n", "docs/a.md", "utf-16-le"),
        ("\ufeff`{}`", "docs/é.md", "utf-16-be"),
        ("\ufeff`{}`", "docs/é.md", "utf-32-be"),
    ],
)
def test_a_note_of_one_line_is_read_and_written_back(note, path, encoding):
    repo = Repo(files={path: ..., "AGENTS.md": note.format(path).encode(encoding)})
    assert [memory["state"] for memory in repo.memories()] == ["fresh"]
    repo.move("docs", "wiki")
    repo.cli("fix", "--yes")
    assert (repo.path / "AGENTS.md").read_bytes() == note.format(path.replace("docs", "wiki")).encode(encoding)


def test_a_binary_or_dangling_file_is_named_and_the_rest_goes_on(app):
    (app.path / "GEMINI.md").symlink_to("nowhere.md")
    app.commit({"AGENTS.md": b"\x89PNG\0\0\0\x01\x02", "src/auth.py": None})
    result = app.cli("check")
    assert (result.status, "src/auth.py was removed" in result.out) == (2, True)
    assert "AGENTS.md: it was skipped, because it is a binary file" in result.err
    assert "nowhere.md: it was skipped, because it cannot be read" in result.err


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[notify\n", "not valid TOML"),
        ("[notify]\ndesktop = 3\n", "desktop must be true or false"),
        ("[notify]\ndesktp = true\n", "desktp is not a setting"),
    ],
)
def test_a_broken_setting_is_one_sentence(app, text, complaint):
    configure(text)
    result = app.cli("check")
    assert (result.status, result.err.count("\n")) == (0, 1)
    assert complaint in result.err
    assert any(complaint in problem for problem in ask("status")["problems"])


def test_one_bad_workspace_does_not_stop_the_rest(app):
    app.commit({"src/auth.py": None})
    bad = Repo("code/bad", {"AGENTS.md": AUTH})
    put(bad.path / ".git/HEAD", "garbage")
    result = cli("check", "--all", "--format", "json")
    assert (result.status, len(result.json["findings"])) == (2, 1)
    assert str(bad.path) in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_source_code_reads_the_same_however_it_was_saved(encoding):
    code = 'greeting_text = "buenos días, señor"\nretry_limit = 5\n\n\ndef load_cart(): ...\n'
    repo = Repo(files={"a.py": code.encode(encoding), "AGENTS.md": "`load_cart()` has `retry_limit` (default: 5).\n"})
    repo.commit({"a.py": code.replace("load_cart", "load_basket").replace("5", "3").encode(encoding)})
    assert [finding["replacement"] for finding in repo.findings()] == ["load_basket()", "3"]
