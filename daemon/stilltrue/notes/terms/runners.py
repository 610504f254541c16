"""The task runners. One more is a row in RUNNERS."""

from collections.abc import Mapping
from typing import NamedTuple

from stilltrue.language.names import words


class Runner(NamedTuple):
    tool: str  # its key in TASK_FILES
    folder_flags: frozenset[str] = frozenset()
    file_flags: frozenset[str] = frozenset()
    package_flags: frozenset[str] = frozenset()
    everywhere_flags: frozenset[str] = frozenset()
    value_flags: frozenset[str] = frozenset()  # other options that take the next word
    task_flags: frozenset[str] = frozenset()  # options whose values are the tasks; plain words then are not
    verbs: frozenset[str] = frozenset()  # words that stand before a task, such as `run`
    builtins: frozenset[str] = frozenset()  # the runner's own commands
    shortcuts: Mapping[str, str] | None = None  # if given, the only tasks that need no verb
    several: bool = False  # every word is a task


_RUN = words("run run-script rum urn")
_BUILTINS = words(
    "add install i ci remove rm uninstall update up upgrade link unlink init create dlx exec x why list ls outdated "
    "audit publish pack version info config cache store prune dedupe patch global set import rebuild login help env "
    "setup pm"
)
_NODE_VALUES = words(
    "--loglevel --registry --cache --userconfig --script-shell --node-options --reporter --workspace-concurrency "
    "--resume-from --filter-prod --modules-folder --env-file --shell --config --include --exclude --from --jobs -j"
)
_GRADLE = Runner(
    "gradle",
    words("-p --project-dir"),
    value_flags=words("-x --exclude-task --tests --console --args --configuration --dependency -I"),
    several=True,
)
_MAVEN = Runner("maven", task_flags=words("-P --activate-profiles"), package_flags=words("-pl --projects"))
_RAKE = Runner("rake", words("-C --directory"), words("-f --rakefile"), several=True)
RUNNERS = {
    "npm": Runner(
        "package",
        words("--prefix -C"),
        package_flags=words("-w --workspace"),
        everywhere_flags=words("--workspaces -ws --ws"),
        value_flags=_NODE_VALUES,
        verbs=_RUN,
        shortcuts={"t": "test", "tst": "test", **{name: name for name in ("test", "start", "stop", "restart")}},
    ),
    "pnpm": Runner(
        "package",
        words("-C --dir"),
        package_flags=words("--filter -F"),
        everywhere_flags=words("-r --recursive"),
        value_flags=_NODE_VALUES,
        verbs=_RUN,
        builtins=_BUILTINS,
    ),
    "yarn": Runner(
        "package",
        words("--cwd"),
        package_flags=words("workspace"),
        everywhere_flags=words("workspaces foreach"),
        value_flags=_NODE_VALUES,
        verbs=_RUN,
        builtins=_BUILTINS,
    ),
    "bun": Runner(
        "package",
        words("--cwd"),
        package_flags=words("--filter -F"),
        everywhere_flags=words("--workspaces"),
        value_flags=_NODE_VALUES,
        verbs=_RUN,
        builtins=_BUILTINS | {"test", "build"},
    ),
    "make": Runner(
        "make",
        words("-C --directory"),
        words("-f --file --makefile"),
        value_flags=words("-I --include-dir -o --old-file --assume-old -W --what-if --new-file --assume-new -E --eval"),
        several=True,
    ),
    "just": Runner(
        "just",
        words("-d --working-directory"),
        words("-f --justfile"),
        value_flags=words(
            "--show -s --shell --shell-arg --color --dotenv-filename --dotenv-path -E --chooser --completions "
            "--dump-format"
        ),
        builtins=words("--set --command -c --evaluate --list -l"),
        several=True,
    ),
    "task": Runner(
        "task",
        words("-d --dir"),
        words("-t --taskfile"),
        value_flags=words("-o --output -C --concurrency -I --interval --sort"),
        several=True,
    ),
    "poe": Runner("pyproject", words("-C --directory --root"), value_flags=words("-e --executor")),
    **dict.fromkeys(("gradle", "gradlew"), _GRADLE),
    **dict.fromkeys(("mvn", "mvnw"), _MAVEN),
    "rake": _RAKE,
    "rails": _RAKE._replace(several=False, builtins=words("test generate g server s console c runner routes new")),
    "mage": Runner("mage", words("-d -w"), value_flags=words("-t -h -compile")),
    "cargo": Runner(
        "cargo",
        package_flags=words("-p --package"),
        value_flags=words("--features -F --target --bin --test --example --profile"),
        builtins=words("test"),
    ),
    "composer": Runner("composer", words("-d --working-dir"), verbs=_RUN, builtins=_BUILTINS | {"require"}),
    "deno": Runner("deno", words("--cwd"), words("-c --config"), verbs=words("task"), shortcuts={}),
    "tox": Runner("tox", file_flags=words("-c"), task_flags=words("-e")),
    "nox": Runner("nox", file_flags=words("-f --noxfile"), task_flags=words("-s -e --session --sessions")),
    "mise": Runner(
        "mise",
        words("-C --cd"),
        value_flags=words("-E --env -j --jobs"),
        verbs=words("run r"),
        builtins=_BUILTINS | {"use", "trust"},
    ),
    "turbo": Runner(
        "turbo",
        words("--cwd"),
        package_flags=words("--filter -F"),
        value_flags=words("--concurrency --cache-dir --output-logs"),
        verbs=words("run watch"),
        builtins=_BUILTINS | {"gen"},
        several=True,
    ),
}
