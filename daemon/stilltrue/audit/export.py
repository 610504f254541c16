"""Writes the readings of a repository's shared notes to a file that goes with it."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from stilltrue.audit.checkout import Checkout
from stilltrue.check import watching
from stilltrue.edits import team_files, writer
from stilltrue.errors import Failure
from stilltrue.git import content
from stilltrue.index import shared
from stilltrue.index.view import RepositoryView
from stilltrue.model import TEAM_READINGS
from stilltrue.readings import rows, standing


class Exported(NamedTuple):
    readings: int
    is_changed: bool


def write(checkout: Checkout, now: float) -> Exported:
    """Exports the current reading of each memory in a tracked file. Readings of private notes are not exported."""
    root = checkout.root
    if checkout.workspace.head is None:
        raise Failure(f"readings are shared through git, and {root} has no commit")
    readings, _ = watching.known(checkout.ledger, checkout.workspace, checkout.files, now)
    tracked = content.index(root)
    claims = ((one, checkout.claim(one)) for one in checkout.memories if one.read and one.file in tracked)
    read = [readings.of(one.id, checkout.files[one.file], claim) for one, claim in claims if claim]
    with ThreadPoolExecutor(2, "git") as pool, contextlib.closing(shared.opened(root)) as repository:
        view = RepositoryView(repository)
        followed = repository.answer_each(pool, lambda own: standing.follow(view, own), read)
    chosen = (one.reading for own in followed for one in own)
    # A reading that a copy in a private file shares must not give that file's name away.
    lines = sorted({rows.dumped(one if one.file in tracked else one._replace(file="")) for one in chosen})
    with writer.locked():
        changes = team_files.changes(root, TEAM_READINGS, lines, " linguist-generated")
        return Exported(len(lines), writer.apply("audit --export", changes) is not None)
