"""Errors that are expected, and so are shown as a sentence and never as a traceback."""


class Expected(Exception):
    """An error whose message names the cause and, where there is one, the next step."""


class Damaged(Expected):
    """The ledger was corrupt and has been set aside. No work can go on until it is opened again, as a new one."""


class Failure(Expected):
    """One piece of work cannot be done. Other work can continue."""


class Unreadable(Failure):
    """One file cannot be read."""


class GitFailure(Failure):
    """A git command failed. A simpler command may still work."""


class GitUnavailable(Failure):
    """Git is missing, hung or was stopped, so no other question would help."""


def too_many(limit: int, things: str) -> Unreadable:
    return Unreadable(f"it exceeds the limit of {limit:,} {things}")


def cause(error: BaseException) -> str:
    """Returns one line about any error, without Python's decoration."""
    if isinstance(error, Expected):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        reason = error.strerror[0].lower() + error.strerror[1:]
        return f"{error.filename}: {reason}" if error.filename else reason
    return f"{type(error).__name__}: {error}"
