"""Opens a memory file in the user's editor."""

import os
import shlex
import shutil
import subprocess

from stilltrue.edits import staging, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure

# How each editor is told to open a file at a line. Any other gets the file alone.
_AT_LINE = {
    "+{line} {path}": "vi vim view nvim gvim mvim nano pico emacs emacsclient micro kak joe mg ne gedit bbedit",
    "--goto {path}:{line}": "code code-insiders codium cursor windsurf",
    "{path}:{line}": "subl zed hx helix",
    "--line {line} {path}": "idea pycharm webstorm goland rubymine kate mate",
}


def command() -> str:
    return os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"


def edit(path: str, before: bytes | None, line: int) -> None:
    """Lets the user edit a file that had these bytes, and records what they did so that it can be undone."""
    try:
        editor = shlex.split(command())
    except ValueError as error:
        raise Failure(f"the editor `{command()}` is not a command line ({error}); check VISUAL or EDITOR") from None
    if (program := shutil.which(editor[0])) is None:
        raise Failure(f"the editor {editor[0]} was not found; set VISUAL or EDITOR")
    # Debian's `editor` is a link to the real one, such as `vim.basic`.
    called = {os.path.basename(name).partition(".")[0] for name in (program, os.path.realpath(program))}
    form = next((form for form, editors in _AT_LINE.items() if not called.isdisjoint(editors.split())), "{path}")
    subprocess.run([*editor, *(word.format(path=path, line=line) for word in form.split())], check=False)
    writer.record("edit", FileChange(path, before, staging.current(path)))
