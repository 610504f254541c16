"""Changes the settings file, keeping its comments and layout."""

import os

from stilltrue import homes
from stilltrue.edits import toml_text, writer
from stilltrue.errors import Failure
from stilltrue.system import pathnames, program_files
from stilltrue.text import structured


def list_workspace(root: str, wanted: bool) -> None:
    """Puts a workspace in `[discovery] workspaces` or in `exclude`, and takes it out of the other."""
    with writer.locked():
        program_files.private(os.path.dirname(homes.settings_file()))
        draft = writer.OpenFile(homes.settings_file())
        try:
            document = structured.toml(text := draft.splice.text.plain())
        except ValueError as error:
            raise Failure(f"{draft.path} is not valid TOML, so it was not changed: {error}") from None
        table = document.setdefault("discovery", {})
        if not isinstance(table, dict) or not all(
            isinstance(table.get(key, []), list) for key in ("workspaces", "exclude")
        ):
            raise Failure(f"in {draft.path}, [discovery] workspaces and exclude must be lists")
        for key, keep in (("workspaces", wanted), ("exclude", not wanted)):
            same = [item for item in table.get(key, []) if os.path.realpath(pathnames.expand(str(item))) == root]
            if keep and not same:
                table.setdefault(key, []).append(pathnames.short(root))
            for item in same if not keep else ():
                table[key].remove(item)
        writer.apply("workspaces", [draft.replaced_by(toml_text.updated(draft.path, text, document))], automatic=True)
