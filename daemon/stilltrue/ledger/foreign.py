"""Another program's database, opened read-only."""

import contextlib
import os
import sqlite3

from stilltrue.errors import Failure
from stilltrue.ledger.database import uri


def workbuddy_workspaces(path: str) -> list[str]:
    if not os.path.isfile(path):
        raise Failure("it is not a regular file")
    try:
        with contextlib.closing(sqlite3.connect(uri(path, "ro"), uri=True, timeout=0.5)) as connection:
            rows = connection.execute("SELECT path FROM workspaces ORDER BY last_opened_at DESC").fetchall()
    except sqlite3.Error as error:
        raise Failure(f"it cannot be read ({error})") from None
    return [row[0] for row in rows if isinstance(row[0], str)]
