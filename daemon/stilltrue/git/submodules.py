"""The submodules that a `.gitmodules` file lists."""

import configparser
import io

from stilltrue.errors import Unreadable


def paths(data: bytes) -> list[str]:
    stream = io.BytesIO(data)
    stream.name = ".gitmodules"
    try:
        from git.config import GitConfigParser  # which asks git for its version, and fails if there is no git

        parser = GitConfigParser(stream, read_only=True, merge_includes=False)
        found = [parser.get(section, "path", fallback="") for section in parser.sections()]
    except (ImportError, ValueError, configparser.Error) as error:
        raise Unreadable(f"its submodules were not looked for: {str(error).splitlines()[0]}") from None
    return [path for path in found if path and "\0" not in path]
