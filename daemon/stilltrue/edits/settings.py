"""Changes the settings file, keeping its comments and layout."""

import os

from stilltrue import places
from stilltrue.edits import writer
from stilltrue.errors import Failure


def list_workspace(root: str, wanted: bool) -> None:
    """Puts a workspace in `[discovery] workspaces` or in `exclude`, and takes it out of the other."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    with writer.locked():
        places.private(os.path.dirname(places.settings_file()))
        draft = writer.OpenFile(places.settings_file())
        try:
            document = tomlkit.parse(draft.splice.text.plain())
        except TOMLKitError as error:
            raise Failure(f"{draft.path} is not valid TOML, so it was left alone: {error}") from None
        table = document.setdefault("discovery", tomlkit.table())
        if not isinstance(table, dict) or not all(
            isinstance(table.get(key, []), list) for key in ("workspaces", "exclude")
        ):
            raise Failure(f"in {draft.path}, [discovery] workspaces and exclude must be lists")
        for key, keep in (("workspaces", wanted), ("exclude", not wanted)):
            same = [item for item in table.get(key, []) if os.path.realpath(places.expand(str(item))) == root]
            if keep and not same:
                table.setdefault(key, tomlkit.array()).append(places.short(root))
            for item in same if not keep else ():
                table[key].remove(item)
        writer.apply("workspaces", [draft.replaced_by(tomlkit.dumps(document))], automatic=True)
