"""Opens a memory file in the user's editor."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from stilltrue.edits import writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure

_KNOW_LINES = ("vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak")


def command() -> str:
    return os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"


def edit(draft: writer.OpenFile, line: int) -> None:
    """Lets the user edit a file.

    The editor gets a copy, so that the change goes through the writer and can be undone.
    """
    try:
        editor = shlex.split(command())
    except ValueError as error:
        raise Failure(f"the editor `{command()}` is not a command line ({error}); mend VISUAL or EDITOR") from None
    if shutil.which(editor[0]) is None:
        raise Failure(f"the editor {editor[0]} was not found; set VISUAL or EDITOR")
    if os.path.basename(editor[0]) in _KNOW_LINES:
        editor.append(f"+{line}")
    copy = Path(tempfile.mkdtemp(prefix="stilltrue-"), os.path.basename(draft.path))
    copy.write_bytes(draft.before or b"")
    if subprocess.run([*editor, copy], check=False).returncode == 0:
        try:
            writer.apply("edit", [FileChange(draft.path, draft.before, copy.read_bytes())])
        except Failure as error:
            raise Failure(f"{error}; your edit is in {copy}") from None
    shutil.rmtree(copy.parent)
