"""Opens memory files for editing, as long as they are still what the last check read."""

import os

from stilltrue.edits.writer import OpenFile
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.model import Workspace
from stilltrue.system import digests


def open_file(ledger: Ledger, workspace: Workspace, name: str) -> OpenFile:
    """Raises Failure unless the positions in the ledger are right for the file as it is now."""
    opened = OpenFile(os.path.join(workspace.path, name), workspace.path)
    digest = digests.digest(opened.before or b"")
    if not any(file.name == name and file.digest == digest for file in ledger.checks.files(workspace)):
        raise Failure(f"{opened.path} has changed since it was checked, so it was not changed; run the command again")
    return opened
