"""A reading as a line of JSON, which is how the ledger and a team's file keep it."""

import json
import posixpath
from datetime import UTC, datetime
from typing import Any, TypeVar, cast, get_args

from stilltrue.model import Answer, Citation, Reading

T = TypeVar("T")
MAX_CITATIONS, MAX_QUOTE_CHARS, MAX_REMARK_CHARS = 12, 1000, 2000
_EXTRAS = ("within", "times", "ends_line", "in_comment", "names", "is_path")


def dumped(reading: Reading) -> str:
    values = {
        "file": reading.file,
        "words": reading.words,
        "folder": reading.folder,
        "heading": reading.heading,
        "verdict": reading.verdict,
        "evidence": list(map(as_json, reading.evidence)),
        "why": reading.why,
        "correction": reading.correction,
        "reader": reading.reader,
        "at": datetime.fromtimestamp(reading.at, UTC).isoformat(),
        "commit": reading.commit,
    }
    return json.dumps({key: value for key, value in values.items() if value})


def as_json(citation: Citation) -> dict[str, Any]:
    shapes = {
        "quote": {"file": citation.path, "quote": citation.text},
        "file": {"file": citation.path},
        "members": {"members": citation.path or "."},
        "absent": {"absent": citation.text, "under": citation.path or "."},
    }
    extras = {name: getattr(citation, name) for name in _EXTRAS}
    return shapes[citation.sort] | {name: one for name, one in extras.items() if one != Citation._field_defaults[name]}


def loaded(line: str, memory: str = "") -> Reading:
    """Raises ValueError, with the cause, for a line that is no reading. Without a memory's id it is someone else's."""
    row = json.loads(line)
    if not isinstance(row, dict) or not field(row, "words", ""):
        raise ValueError("it has no `words`")
    verdict, evidence = verdict_of(row), tuple(map(_stored, items_of(row)))
    if verdict in ("true", "false") and not evidence:
        raise ValueError("it has no `evidence`")
    texts = (field(row, name, "")[:MAX_REMARK_CHARS] for name in ("words", "file", "folder", "heading"))
    remarks = (field(row, name, "")[:MAX_REMARK_CHARS] for name in ("why", "correction", "reader"))
    at, commit = datetime.fromisoformat(field(row, "at", "")).timestamp(), field(row, "commit", "") or None
    return Reading._make((memory, *texts, verdict, evidence, *remarks, at, commit))


def field(row: dict[str, Any], name: str, default: T) -> T:
    """Returns a value of the default's type. Null stands for none."""
    value = row.get(name)
    if value is not None and type(value) is not type(default):
        kinds = {str: "a string", int: "a whole number", bool: "true or false", list: "a list"}
        raise ValueError(f"`{name}` must be {kinds[type(default)]}")
    return default if value is None else value


def verdict_of(row: dict[str, Any]) -> Answer:
    verdict = str(row.get("verdict")).strip().lower()  # JSON's own true and false will do
    if verdict not in get_args(Answer):
        raise ValueError(f"`verdict` must be one of {', '.join(get_args(Answer))}")
    return cast(Answer, verdict)


def items_of(row: dict[str, Any]) -> list[Any]:
    items = [row["evidence"]] if isinstance(row.get("evidence"), dict) else field(row, "evidence", list[Any]())
    if len(items) > MAX_CITATIONS:
        raise ValueError(f"`evidence` has more than {MAX_CITATIONS} items; answer line by line, or cite fewer")
    return items


def citation_of(item: Any) -> Citation:
    """Returns what an item of `evidence` asks for, with its path as it was written."""
    if isinstance(item, dict) and (quote := field(item, "quote", "")).strip() and (file := field(item, "file", "")):
        if len(quote) > MAX_QUOTE_CHARS:
            raise ValueError(f"a quote may have {MAX_QUOTE_CHARS:,} characters; quote only the lines that matter")
        return Citation("quote", file, quote.strip(), field(item, "within", ""))
    if isinstance(item, dict) and (absent := field(item, "absent", "").strip()):
        return Citation("absent", field(item, "under", "") or field(item, "file", ""), absent[:MAX_QUOTE_CHARS])
    if isinstance(item, dict) and isinstance(item.get("members"), str):
        return Citation("members", item["members"])
    if isinstance(item, dict) and item.get("quote") is None and "members" not in item and field(item, "file", ""):
        return Citation("file", item["file"])
    raise ValueError('an item of `evidence` is {"file", "quote"}, {"file"}, {"members": FOLDER} or {"absent", "under"}')


def within_root(path: str) -> str:
    """Returns the path in its plain form. The root is the empty one."""
    plain = posixpath.normpath(path or ".")
    if f"{plain}/".startswith(("/", "../")) or ".git" in plain.lower().split("/") or not plain.isprintable():
        raise ValueError(f"{path} is outside the repository")
    return "" if plain == "." else plain


def _stored(item: Any) -> Citation:
    asked = citation_of(item)
    return asked._replace(
        path=within_root(asked.path),
        times=max(1, field(item, "times", 1)),
        ends_line=field(item, "ends_line", False),
        in_comment=field(item, "in_comment", False),
        is_path=field(item, "is_path", False),
        names=tuple(map(str, field(item, "names", list[Any]()))),
    )
