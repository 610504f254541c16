"""A subcommand or a flag of a program that this repository builds."""

import re
from collections.abc import Iterator
from functools import partial

from stilltrue.index.batch import gather
from stilltrue.index.file_roles import COMMAND_LINE, is_command_line, role_of
from stilltrue.index.readers.comments import is_live
from stilltrue.index.readers.manifests.declaration import key_of
from stilltrue.index.source_text import source_text
from stilltrue.index.view import RepositoryView, shared
from stilltrue.index.words import Accept, Occurrence, Scope
from stilltrue.judge import near_names, swaps, tracer
from stilltrue.judge.case import SILENT, Case, Verdict, silent
from stilltrue.judge.kinds import declared
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.path import within
from stilltrue.language import names
from stilltrue.model import Details, Reference
from stilltrue.notes.terms import shell
from stilltrue.notes.terms.mention import Mention
from stilltrue.text.patterns import lazy

_FLAG = lazy(r"--([a-z][a-z0-9]*(?:-[a-z0-9]+)*)(?=$|[= ])")
_WORD = lazy(r"[a-z][a-z0-9]+(?:[-:][a-z0-9]+)*")
_DATA = names.DATA - {""}
_SCOPE = Scope(("code",), lambda path: not path.startswith(".") and names.extension(path) not in _DATA, 40)
_CLI_SCOPE = _SCOPE._replace(paths=lambda path: is_command_line(path) and _SCOPE.paths(path), area=COMMAND_LINE)
_RUST_CLI_SCOPE = _CLI_SCOPE._replace(paths=lambda path: path.endswith(".rs") and _CLI_SCOPE.paths(path))

_TAKES_FLAG = lazy(
    r"""(?i)(?:add_?argument|option|flag|\.on|\.arg|\bcase|===?|long|flags:|includes|in argv)"""
    r"""[\w<>?]*\s*[(=]?\s*(?:\[?\s*["']-\w["'],\s*)?["'`](?:-\w,? )?$"""
)
_NAMES_FLAG = lazy(
    r"""(?i)(?:flags?(?:\(\))?\.\w+\((?:&[\w.]+,\s*)?|\blong\s*[=(]\s*|\.option\(\s*|customLong\(|addOption\(\s*)"""
    r"""["']$|\b(?:method_)?option :$"""
)
_OPENS_VALUE = lazy(r"[ \t]*[:=]")
_FLAG_MARK = lazy(r"#\[(?:arg|clap|structopt)\([^\]]*\blong\b|@(?:Option|Flag)\b|typer\.Option\(")
_NAMES_COMMAND = lazy(
    r"""(?:add_parser|\.command|\.group|Command(?:::new)?|subcommand\w*|add_typer|add_command|\bdesc|Use:|commandName:|signature\s*=|\bcommand:)"""
    r"""\s*\(?\s*(?:[\w.]+,\s*)?(?:name\s*[=:]\s*)?["'`]$"""
)
_DECORATED = lazy(
    r"@[\w.]*(?:command|group)(?:\((?![\"']|name)[^\n]*)?[ \t]*\n(?:[ \t]*+(?:@|[\"')]|\w+=)"
    r"[^\n]*+\n)*+[ \t]*(?:async )?def $"
)
_HAS_COMMANDS = ("add_subparsers", "AddCommand", "Subcommand", "subcommands", "command")


def extract(mention: Mention) -> Iterator[Reference]:
    if mention.form == "inline":
        if flag := _FLAG.match(mention.text):
            yield mention.part("option", flag.span(), flag[0], generic=True, details={"program": ""})
        return
    program, *rest = mention.words
    if program.text in shell.KNOWN or not re.fullmatch(r"[\w./-]+", program.text):
        return
    details: Details = {"program": program.text}
    is_leading = True
    for number, word in enumerate(rest):
        if word.text == "--":
            break
        if flag := _FLAG.match(word.text):
            yield mention.word(
                "option", word._replace(text=flag[0]), flag[0], dated_by=(flag[0], program.text), details=details
            )
        elif is_leading and number < 3 and _WORD.fullmatch(word.text):
            yield mention.word(
                "option",
                word,
                word.text,
                dated_by=(word.text, program.text),
                details=details | {"parent": rest[number - 1].text if number else ""},
            )
            continue
        is_leading = False


def judge(case: Case, view: RepositoryView) -> Verdict:
    reference = case.reference
    if (
        view.head is None
        or reference.target in ("--help", "--version", "help")
        or (scope := _scope(view, case)) is None
    ):
        return SILENT
    words, is_flag = _spellings(reference.target), reference.target.startswith("--")
    defines = partial(_defines_flag if is_flag else _defines_command, reference.target)
    view.words.expect(*words)
    if (parent := reference.details.get("parent")) and scope is _SCOPE:
        # `cloud sync` is not kept alive by `project sync`, if each group has files of its own.
        group = _group(view, parent)
        if not _definition(view, reference.target, group):
            for anchors in gather(lambda word: tracer.grounded(view, case, word, defines, group), words):
                if anchors:
                    return _lost(view, case, anchors[0], defines, group)
    if found := _definition(view, reference.target, scope):
        return Verdict("holds", found.path, word=found.word)
    for anchors in gather(lambda word: tracer.grounded(view, case, word, defines, _narrowed(scope, word)), words):
        if anchors:
            return _lost(view, case, anchors[0], defines, _narrowed(scope, anchors[0].word))
    is_claim = (
        reference.details.get("parent") == ""
        and case.file.role != "procedure"
        and not names.is_placeholder(reference.target)
    )
    if (
        not is_claim
        or not (home := _has_commands(view, scope))
        or any(
            view.words.find(word, is_live, Scope(("code", "test"), _is_program, most=1, is_sample=True))
            for word in words
        )
    ):
        return SILENT
    message = f"{reference.details['program']} has no subcommand {reference.target}"
    near = near_names.closest(reference.target, _offered(home, view.files.read(home), reference.target))
    return Verdict("unknown", home, message, word=reference.target, suggestions=near)


@shared
def _definition(view: RepositoryView, name: str, scope: Scope) -> Occurrence | None:
    defines = partial(_defines_flag if name.startswith("--") else _defines_command, name)
    return next(
        filter(None, (view.words.find(word, defines, _narrowed(scope, word)) for word in _spellings(name))), None
    )


def _narrowed(scope: Scope, word: str) -> Scope:
    """Limits the search for a common word, such as `sync`, to the files that seem to define the command line."""
    if word.startswith("--") or scope is not _SCOPE:
        return scope
    return _RUST_CLI_SCOPE if word[0].isupper() else _CLI_SCOPE


@shared
def _group(_view: RepositoryView, parent: str) -> Scope:
    """Returns the files that are named after a group of subcommands."""
    return _CLI_SCOPE._replace(
        paths=lambda path: parent in path and parent in re.split(r"[/._]", path) and _CLI_SCOPE.paths(path)
    )


def _scope(view: RepositoryView, case: Case) -> Scope | None:
    """Returns the files that may define the program's options, or None if the repository does not build it."""
    program = case.reference.details["program"]
    if names.extension(program) in ("py", "sh", "js", "ts", "mjs", "rb"):
        script = within.resolve(view, case, program.removeprefix("./"), form="argument")
        return _only(view, script) if script else None
    name = program.rpartition("/")[2]
    if not program or any(one.declaration.subject == "program" for one in declared.now(view, key_of(name))):
        return _SCOPE
    return _SCOPE if view.files.ending_in(f"cmd/{name}") or view.files.ending_in(f"exe/{name}") else None


@shared
def _only(_view: RepositoryView, path: str) -> Scope:
    """Returns the same scope each time, so that what is found in it can be shared."""
    return Scope(paths=path.__eq__)


def _lost(view: RepositoryView, case: Case, anchor: Occurrence, defines: Accept, scope: Scope) -> Verdict:
    name, program = case.reference.target, case.reference.details["program"]
    is_flag = name.startswith("--")
    if view.words.find_committed(anchor.word, defines, scope):
        return SILENT
    change = tracer.last_loss(view, [anchor.path], anchor.word, f"defines {name}", defines, scope)
    home = Scope(paths=lambda path: path == tracer.current_name(view, anchor.path))
    # It may be defined in some way that is not recognised here, such as a table or an alias.
    if change is None or view.words.find(name, _is_quoted, scope if is_flag else home):
        return SILENT
    if any(view.words.find(word, _may_define, home) for word in _spellings(name)):
        return SILENT
    if view.words.find(name, _is_given_as_name, scope):
        return silent("other-reading")
    is_moved = partial(_is_still_named, name)
    if any(tracer.arrives_elsewhere(view, change, word, is_moved) for word in _spellings(name)):
        return SILENT
    noun = "option" if is_flag else "subcommand"
    what = f"{program or 'the program'} has no {noun} {name} any more (it was in {anchor.path})"
    verdict = Verdict(
        "removed", anchor.path, what, change.commit, word=name, line=anchor.line, basis="named" if program else "flag"
    )
    found = swaps.swaps(
        view.past.blob(change.old_blob), tracer.new_side(view, change), anchor.word, re.compile(r"[\w-]+")
    )
    texts = [("--" if is_flag else "") + "-".join(swaps.split(swap.word)).lower() for swap in found]
    if found and found[0].is_sure and view.words.find(found[0].word, is_live, scope):
        return verdict._replace(
            status="moved", message=f"{name} is now {texts[0]} (in {anchor.path})", replacement=texts[0]
        )
    now = tracer.current_name(view, anchor.path)
    gained = set(_offered(change.path, tracer.new_side(view, change), name)).difference(
        _offered(change.path, view.past.blob(change.old_blob), name)
    )
    present = _offered(now, view.files.read(now), name) if now else []
    related = near_names.closest(name, gained.intersection(present), 0 if len(gained) == 1 else near_names.RELATED)
    return verdict._replace(suggestions=[*texts[:2], *related[:2], *near_names.closest(name, present)[:2]])


def _offered(path: str, data: bytes | None, like: str) -> list[str]:
    """Returns the flags that a file spells out in its definitions, or its subcommands if `like` is one."""
    text, is_flag = source_text(data or b""), like.startswith("--")
    defines = _defines_flag if is_flag else _defines_command
    found = re.finditer(r"--[a-z][\w-]*" if is_flag else r"""(?<=["'`])[a-z][\w:-]+(?=["'` ])""", text)
    return [one[0] for one in found if defines(one[0], Occurrence(path, text, one.start(), one[0]))]


def _spellings(name: str) -> list[str]:
    """Returns the option as typed, and as the libraries that derive it from a name would have it."""
    words = name.removeprefix("--").removeprefix("no-").split("-")
    pascal = "".join(map(str.capitalize, words))
    derived = [words[0] + pascal[len(words[0]) :]] if name.startswith("--") else [pascal]
    return list(dict.fromkeys([name, "-".join(words), "_".join(words), *derived]))


def _defines_flag(name: str, found: Occurrence) -> bool:
    is_likely = found.word == name or found.source.endswith(('"', "'", ":"), 0, found.offset)
    if not is_likely and not _OPENS_VALUE.match(found.source, found.offset + len(found.word)):
        return False
    return not found.after.startswith("-") and _is_flag_definition(name, found) and is_live(found)


def _is_flag_definition(name: str, found: Occurrence) -> bool:
    before, after = found.before, found.after
    if found.word == name:
        return bool(
            _TAKES_FLAG.search(_lead(found))
            or (re.fullmatch(r"\s*(?:-\w\s*\|\s*)?", before) and re.match(r"(?:=\*)?\s*[|)]", after))
        )
    if before.endswith("-"):
        return False
    if before.endswith(('"', "'", ":")) and _NAMES_FLAG.search(_lead(found)):
        return True
    is_field = re.fullmatch(r"\s*(?:pub |(?:@.*\s)?var )?", before) and re.match(r"\s*[:=]", after)
    above = found.source[max(0, found.offset - 200) : found.offset].split("\n")[-2:]
    return bool(is_field and _FLAG_MARK.search(" ".join([*above, after])))


def _defines_command(name: str, found: Occurrence) -> bool:
    is_likely = found.source.endswith(("def ", '"', "'", "`"), 0, found.offset) or found.word[0].isupper()
    return (
        is_likely and not found.after.startswith(("-", ":")) and _is_command_definition(name, found) and is_live(found)
    )


def _is_command_definition(name: str, found: Occurrence) -> bool:
    if found.word == name and found.after[:1] in (" ", '"', "'", "`") and _NAMES_COMMAND.search(_lead(found)):
        return True
    if found.path.endswith(".rs"):  # a variant of an enum that clap reads
        enum = found.source.rfind("enum ", 0, found.offset)
        return bool(
            _is_variant(found)
            and "Subcommand" in found.source[max(0, enum - 200) : max(0, enum)]
            and "\n}" not in found.source[enum : found.offset]
        )
    above = found.source[max(0, found.offset - 1500) : found.offset]
    return above.endswith("def ") and bool(_DECORATED.search(above))


def _lead(found: Occurrence) -> str:
    """Returns the code before the word, with the line above if the word opens its own."""
    return re.sub(r"\s*\n\s*", "", found.source[max(0, found.offset - 120) : found.offset])


def _is_quoted(found: Occurrence) -> bool:
    return found.before[-1:] in ("'", '"', "`") and found.after[:1] in ("'", '"', "`", "=") and is_live(found)


def _is_variant(found: Occurrence) -> bool:
    return not found.before.strip() and found.word[0].isupper() and re.match(r"\s*[({,]", found.after) is not None


def _may_define(found: Occurrence) -> bool:
    """Returns True for a constant that holds the name, or a variant of an enum."""
    return _is_variant(found) or (_is_quoted(found) and found.before[:-1].rstrip().endswith("="))


def _is_given_as_name(found: Occurrence) -> bool:
    return _is_quoted(found) and re.search(r"(?i)\bname\s*[=:]\s*.$", found.before) is not None


def _is_program(path: str) -> bool:
    """Returns True for a file that may define the program. A helper program can be among the tests."""
    return role_of(path) == "code" or re.search(r"(?:^|/)(?:main|cli)\.\w+$", path) is not None


def _is_still_named(name: str, found: Occurrence) -> bool:
    return _SCOPE.has(found.path) and (_is_quoted(found) or (name.startswith("--") and found.after.startswith(":")))


@shared
def _has_commands(view: RepositoryView, scope: Scope) -> str | None:
    """Returns a file that gives the program subcommands, if there is one."""
    view.words.expect(*_HAS_COMMANDS)

    def is_setup(found: Occurrence) -> bool:
        return is_live(found) and (
            found.word != "command" or (found.before.endswith(".") and found.after.startswith("("))
        )

    sample = _narrowed(scope, "command")._replace(most=20, is_sample=True)
    return next((found.path for word in _HAS_COMMANDS if (found := view.words.find(word, is_setup, sample))), None)


KIND = Kind(
    "option",
    ("command", "inline"),
    extract,
    judge,
    Sample(
        "Run `python tidy.py --force`.",
        {"tidy.py": 'parser.add_argument("--force")\n'},
        {"tidy.py": "pass\n"},
        "removed",
    ),
)
