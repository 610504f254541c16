"""The MCP server of an unattended audit: three tools that read one repository, with its secrets masked."""

import contextlib
import posixpath
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from stilltrue import __version__, config
from stilltrue.audit import citing, programs
from stilltrue.audit.checkout import WorkTree
from stilltrue.errors import Expected, cause
from stilltrue.index import disk
from stilltrue.index.view import RepositoryView

_LINES, _HITS, _HITS_A_FILE, _PATHS, _LINE_CHARS = 400, 60, 8, 300, 300


def build(root: str) -> MCPServer[Any]:
    def ask(question: Callable[[RepositoryView], Iterator[str]], most: int, more: str) -> str:
        try:
            with contextlib.closing(WorkTree(root, config.load())) as tree:
                lines = tree.ask(lambda view: list(islice(question(view), most + 1)))
        except (ValueError, Expected, OSError) as error:
            raise ToolError(str(error) if isinstance(error, ValueError) else cause(error)) from error
        return "\n".join([*lines[:most], *[f"[{more}]"] * (len(lines) > most)]) or "[nothing]"

    def files(pattern: str = "*") -> str:
        """List the files and folders that match a glob from the repository's root, such as `src/*` or `**/*.toml`."""
        return ask(lambda view: _paths(view, pattern), _PATHS, "more results were omitted; narrow the pattern")

    def read(file: str, line: int = 1) -> str:
        """Read a file from this line on. The numbers before the lines are not part of them."""
        return ask(
            lambda view: _lines(view, file, line), _LINES, "the output was truncated; continue from a later line"
        )

    def search(text: str, under: str = ".") -> str:
        """Find the lines that have this very text, in any letter case, in a folder or a file."""
        return ask(lambda view: _hits(view, text, under), _HITS, "more results were omitted; narrow the search")

    server: MCPServer[Any] = MCPServer(programs.SERVER, version=__version__, log_level="WARNING")
    for tool in (files, read, search):
        server.add_tool(
            tool, annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False), structured_output=False
        )
    return server


def _own(view: RepositoryView, pattern: str) -> Iterator[str]:
    return (path for path in view.files.matching(pattern) if view.files.is_tracked(path) or not view.head)


def _paths(view: RepositoryView, pattern: str) -> Iterator[str]:
    return (path + "/" * view.files.is_folder(path) for path in sorted(_own(view, pattern.removeprefix("./"))))


def _lines(view: RepositoryView, file: str, first: int) -> Iterator[str]:
    lines = citing.masked_text(view, citing.readable(view, file)).splitlines()
    return (f"{number} {line[:_LINE_CHARS]}" for number, line in enumerate(lines, 1) if number >= first)


def _hits(view: RepositoryView, text: str, under: str) -> Iterator[str]:
    folder, wanted = citing.readable(view, under), text.lower()
    for path in _own(view, posixpath.join(folder, "**")):
        if text.encode().lower() in (disk.read_within(view.root, path) or b"").lower():
            with contextlib.suppress(ValueError):  # it is no text, or a link to what may not be read
                rows = enumerate(citing.masked_text(view, citing.readable(view, path)).splitlines(), 1)
                hits = (f"{path}:{at} {line.strip()[:_LINE_CHARS]}" for at, line in rows if wanted in line.lower())
                yield from islice(hits, _HITS_A_FILE if path != folder else None)
