"""The only SQL. One `Ledger` is one connection, so each thread opens its own."""

import contextlib
from collections.abc import Iterator

from stilltrue.errors import Failure
from stilltrue.ledger import database
from stilltrue.ledger.captures import Captures
from stilltrue.ledger.checks import Checks
from stilltrue.ledger.database import Database, TooNew
from stilltrue.ledger.memories import Memories
from stilltrue.ledger.notices import Notices
from stilltrue.ledger.readings import Readings
from stilltrue.ledger.reviews import Reviews
from stilltrue.ledger.usage import Usage
from stilltrue.ledger.workspaces import Workspaces

__all__ = ["Ledger", "TooNew", "connect", "opened"]


class Ledger:
    def __init__(self, db: Database) -> None:
        self.transaction, self.close = db.transaction, db.close
        self.give_back = db.give_back
        self.is_current, self.persistent = db.is_current, db.persistent
        self.require_known_format = db.version
        self.workspaces = Workspaces(db)
        self.captures = Captures(db)
        self.memories = Memories(db)
        self.checks = Checks(db)
        self.notices = Notices(db)
        self.readings = Readings(db)
        self.reviews = Reviews(db)
        self.usage = Usage(db)


def connect(timeout: float = 30) -> Ledger:
    return Ledger(database.open_file(timeout))


@contextlib.contextmanager
def opened(*, optional: bool = False, persistent: bool = True, timeout: float = 30) -> Iterator[Ledger]:
    """Opens the ledger. With `optional`, one that cannot be written is replaced by a copy in memory."""
    try:
        ledger = connect(timeout) if persistent else Ledger(database.open_in_memory())
    except (OSError, Failure) as error:
        if not optional or isinstance(error, TooNew):
            raise
        ledger = Ledger(database.open_copy())
    try:
        yield ledger
    finally:
        ledger.close()
