"""The commands that a memory tells its reader to run. Whatever it only mentions, or warns of, is left out."""

import re
import textwrap

from stilltrue.language import names
from stilltrue.model import Claim, Passage
from stilltrue.notes.terms import drawn_trees, prose, shell, tone
from stilltrue.notes.terms.passages import PLAIN, SHELLS
from stilltrue.text.patterns import lazy

_CHECKS = lazy(r"#+\s*(?:checks?|检查|檢查|验证|驗證)\b", re.IGNORECASE)
_POSIX_SHELLS = SHELLS - {"fish", "powershell", "ps1", "cmd", "bat"}
_SETS_STATE = lazy(r"(?:cd|pushd|export|source|\.) [^;&|]*")
_PLACEHOLDER = lazy(r"(?<![<\w])<[A-Za-z][\w|./ -]{0,40}(?<! )>")


def scripts(claim: Claim) -> list[list[str]]:
    """Returns the lines of each script. One script is meant for one shell. Of a workflow, only its checks count."""
    found: list[list[str]] = []
    is_workflow, continues = claim.kind == "workflow", False
    for passage in claim.passages:
        headings = [text for text in passage.context if text.startswith("#")]
        if (is_workflow and not any(map(_CHECKS.match, headings))) or tone.forbids_running(passage):
            continue
        if passage.kind == "code":
            found += filter(None, [_block(passage, is_workflow)])
            continues = False
        elif not passage.text.startswith("#"):
            spans = prose.Reader(passage.text, passage.line).commands_to_run(is_workflow)
            for command in (span for span in spans if _is_command(span, is_workflow) and not _PLACEHOLDER.search(span)):
                found += [] if continues else [[]]
                found[-1].append(command)
                continues = _SETS_STATE.fullmatch(command) is not None
    return found


def _block(passage: Passage, is_check: bool) -> list[str]:
    lines = textwrap.dedent(passage.text).split("\n")
    if passage.language not in _POSIX_SHELLS | PLAIN or drawn_trees.is_tree(lines):
        return []
    if is_prompted := any(line.startswith("$ ") for line in lines):
        lines = [
            line.removeprefix("$ ")
            for at, line in enumerate(lines)
            if line.startswith("$ ") or lines[at - 1].endswith("\\")
        ]
    kept, is_warned = [], False
    for line in lines:
        if line.lstrip().startswith("#"):
            is_warned = is_warned or tone.warns(line)
        elif not line.strip():
            is_warned = False
        elif is_warned or tone.warns(line.partition(" #")[2]) or _PLACEHOLDER.search(line):
            # What follows may count on a change of folder or on the rest of a construct, so the block ends here.
            break
        else:
            kept.append(line)
    is_shell = is_check or is_prompted or passage.language in SHELLS or (kept and _is_command(kept[0], False))
    return kept if is_shell else []


def _is_command(text: str, is_check: bool) -> bool:
    program = re.sub(r"^(?:\w+=\S* +)+", "", text.strip()).partition(" ")[0]
    is_script = program.startswith("./") and names.extension(program) in ("", "sh")
    return (
        program in shell.KNOWN
        or is_script
        or (is_check and not (text == program and names.extension(text) not in ("", "sh")))
    )
