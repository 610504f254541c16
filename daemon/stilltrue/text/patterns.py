"""Regular expressions that are compiled at their first use.

Compiling all of a check's at import would add a fifth to its start-up, and a check after a commit uses few of them.
"""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Runs once for each name, which is an ordinary attribute from then on."""
        setattr(self, name, value := getattr(re.compile(self.pattern, self._flags), name))
        return value


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Works as `re.compile`. Call the result's methods; the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Lazy(pattern, flags))
