"""The log, for hooks and commands, which are too short-lived to load structlog."""

import json
import os
import time

from stilltrue import homes
from stilltrue.system import program_files

LOG_BYTES = 2 * 1024 * 1024


def log_line(event: str, **facts: str) -> None:
    """Appends to the log, and rotates it if need be."""
    program_files.private(homes.state())
    if os.path.exists(homes.log_file()) and os.path.getsize(homes.log_file()) > 2 * LOG_BYTES:
        os.replace(homes.log_file(), f"{homes.log_file()}.1")
    record = {
        "event": event,
        **facts,
        "level": "warning",
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
    }
    with open(os.open(homes.log_file(), os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o600), "w", encoding="ascii") as log:
        log.write(json.dumps(record) + "\n")
