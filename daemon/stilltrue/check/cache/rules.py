"""A digest of the code that parses and judges. Results that other code stored are not reused."""

import hashlib
import os
from functools import cache

import stilltrue

# The packages above `check` in the layers. Nothing in them can change a verdict.
CALLERS = frozenset(
    "agents audit cli install lessons mending notices recall review service workflows _templates __pycache__".split()
)


@cache
def digest(package: str = os.path.dirname(stilltrue.__file__)) -> str:
    total = hashlib.sha256()
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(name for name in folders if name not in (CALLERS if folder == package else ["__pycache__"]))
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(os.path.join(folder, name), "rb", buffering=0) as source:
                total.update(name.encode() + source.read())
    return total.hexdigest()[:32]
