"""Failures that are expected, and so are shown as a sentence and never as a traceback."""


class Failure(Exception):
    """Its message names the cause and, where there is one, the next step."""


class Unreadable(Failure):
    """One file cannot be read. The files beside it go on."""


class GitFailure(Failure):
    """Git refused, failed or did not answer."""


class GitUnavailable(GitFailure):
    """Git is missing, hung or was stopped, so asking it something simpler would not help."""


def cause(error: BaseException) -> str:
    """One line about any error, without Python's decoration."""
    if isinstance(error, Failure):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        reason = error.strerror[0].lower() + error.strerror[1:]
        return f"{error.filename}: {reason}" if error.filename else reason
    return f"{type(error).__name__}: {error}"
