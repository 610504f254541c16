"""Hands git a list of blobs as an index file.

`git grep` searches such a list on all cores. Blobs on its command line it first reads and hashes one by one, which
takes up to six times as long.
"""

import contextlib
import hashlib
import struct
from collections.abc import Iterator, Sequence

_REGULAR_FILE = 0o100644


@contextlib.contextmanager
def as_index(blobs: Sequence[str]) -> Iterator[str]:
    """Yields the path of an index in which each blob is named by its number. The layout is gitformat-index(5)'s."""
    import tempfile  # late: few checks search history

    entries = (
        struct.pack(">24xI12x", _REGULAR_FILE) + bytes.fromhex(blob) + struct.pack(">H", 8) + b"%08d" % number
        for number, blob in enumerate(blobs)
    )
    body = b"DIRC" + struct.pack(">II", 2, len(blobs)) + b"".join(one + bytes(8 - len(one) % 8) for one in entries)
    with tempfile.NamedTemporaryFile(prefix="stilltrue-") as stream:
        stream.write(body + hashlib.new("sha1" if len(blobs[0]) == 40 else "sha256", body).digest())
        stream.flush()
        yield stream.name
