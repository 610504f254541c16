from tests.support import AUTH, Repo, ask


def ids(repo, *options):
    return [(finding["id"], finding["memory"]) for finding in repo.findings(*options)]


def test_ids_do_not_depend_on_the_path(app):
    app.commit({"src/auth.py": None})
    assert ids(app) == ids(app.clone("elsewhere/other"), "--no-ledger") != []


def test_worktrees_share_ids_and_a_command_means_the_one_that_it_runs_in(app, home):
    app.memories()
    app.commit({"CLAUDE.md": AUTH.replace("refreshed", "renewed")})
    app.commit({"src/auth.py": None})
    [(finding, memory)] = ids(app)
    app.git("worktree", "add", "-q", home / "linked")
    linked = Repo("linked", init=False)
    assert ids(linked) == [(finding, memory)]
    assert ask("show", memory)["memory"]["workspace"] == str(app.path)
    assert linked.ask("show", finding)["memory"]["workspace"] == str(linked.path)
    assert linked.ask("disable", memory)["state"] == "disabled"
    assert [one["state"] for repo in (app, linked) for one in repo.memories()] == ["stale", "disabled"]


def test_the_same_note_in_other_repositories_has_other_ids():
    repos = [Repo(f"code/{number}", {"CLAUDE.md": AUTH}) for number in range(7)]
    found = [repo.memories()[0]["id"] for repo in repos]
    assert [ask("show", id)["memory"]["workspace"] for id in found] == [str(repo.path) for repo in repos]
