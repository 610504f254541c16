"""The daemon's log: JSON lines, in a file that rotates."""

import logging
import os
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler

import structlog

from stilltrue import homes
from stilltrue.service import log_lines
from stilltrue.system import program_files

KEPT_FILES = 3


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        return open(os.open(self.baseFilename, os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o600), "w", encoding="utf-8")


def start() -> None:
    program_files.private(homes.state())
    logging.raiseExceptions = False  # a full disk must not turn every line into a traceback
    shared: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    renderers = [structlog.stdlib.ProcessorFormatter.remove_processors_meta, structlog.processors.JSONRenderer()]
    handler = _PrivateFile(homes.log_file(), maxBytes=log_lines.LOG_BYTES, backupCount=KEPT_FILES)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processors=renderers, foreign_pre_chain=shared))  # type: ignore[arg-type]
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("stilltrue").setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
