"""Writes log entries in the language and style of the file that they go into."""

import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date

from stilltrue.errors import Failure
from stilltrue.language.chinese import is_chinese
from stilltrue.notes import logs
from stilltrue.notes.logs import LogEntry
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit, Splice

_PREFIXES = {"LEARNINGS.md": "LRN", "ERRORS.md": "ERR", "FEATURE_REQUESTS.md": "FRQ"}
_TITLES = {
    "LEARNINGS.md": ("Learnings", "学习记录"),
    "ERRORS.md": ("Errors", "错误记录"),
    "FEATURE_REQUESTS.md": ("Feature requests", "功能需求"),
}
_METADATA = {"occurrences": "Recurrence-Count", "first_seen": "First-Seen", "last_seen": "Last-Seen"}
_NAME = lazy(r"[^\W\d_][\w -]*?(?=\s?(?:\*\*|__)?\s?[:：])")
_OPENS_A_BLOCK = lazy(r"^(?:(?:#+|[-*+]|\d+[.)]|[-*_=]{3,})(?: |$)|~{3,} ?)+")


def template(name: str, chinese: bool) -> str:
    sample = {"id": f"{_PREFIXES[name]}-YYYYMMDD-001", "content": "…", "source": "…", "date": "YYYY-MM-DD"}
    sample |= {
        "priority": "low | medium | high | critical",
        "status": "pending | in_progress | resolved | wont_fix",
        "tags": "[]",
    }
    lines = (
        f"{'-' if key == 'id' else ' '} **{logs.NAMES[key][chinese]}**: {value}\n" for key, value in sample.items()
    )
    return f"# {_TITLES[name][chinese]}\n\n<!--\n{''.join(lines)}-->\n"


class Log:
    """One log that is being changed."""

    def __init__(self, name: str, splice: Splice, learnings_dialect: bool = False) -> None:
        self.name, self.splice = name, splice
        self.entries = logs.entries(splice.text.plain())
        self._ids = {entry.id for entry in self.entries}
        self._model = next(
            (
                entry
                for entry in reversed(self.entries)
                if entry.id and not entry.complaints and entry.dialect != "bullet"
            ),
            None,
        )
        self._headed = (
            self._model.dialect == "learnings"
            if self._model
            else learnings_dialect or bool(self.entries and self.entries[-1].dialect != "workbuddy")
        )
        self._chinese: bool | None = None

    def add(self, fields: Mapping[str, str], today: date, taken: Collection[str] = (), first: int = 1) -> str:
        """Returns the new entry's ID. Its number is `first` or higher, and it is none of those that are `taken`."""
        prefix = "FEAT" if self._headed and self.name == "FEATURE_REQUESTS.md" else _PREFIXES[self.name]
        ids = (f"{prefix}-{today:%Y%m%d}-{serial:03d}" for serial in itertools.count(first))
        entry_id = next(name for name in ids if name not in self._ids and name not in taken)
        self._ids.add(entry_id)
        if self._chinese is None:
            own = self.splice.text.content
            named = self._prefix(self._model, "content") if self._model else own if own.strip() else fields["content"]
            self._chinese = is_chinese(named)
            if not own.strip() and not self._headed:
                self.splice.append(template(self.name, self._chinese))
        values = {key: one_line(value) for key, value in {"id": entry_id, **fields}.items() if value}
        if self._headed:
            self.splice.append(_headed_entry(values))
        else:
            self.splice.append(
                "\n".join(self._start(self._model, key, self._chinese) + value for key, value in values.items())
            )
        if not any(entry.id == entry_id for entry in logs.entries(self.splice.applied().text.plain())[-1:]):
            raise Failure(f"a new entry at the end of {self.name} would not be read; close the open code fence there")
        return entry_id

    def set(self, entry: LogEntry, key: str, value: str) -> None:
        field = entry.fields.get(key)
        if field and not self.splice.line(field.line)[field.column :].strip() and field.value:  # it is on a later line
            number = next(at for at in range(field.line + 1, field.end_line + 1) if self.splice.line(at).strip())
            old = self.splice.line(number).strip()
            self.splice.replace(Edit(number, self.splice.line(number).index(old) + 1, old, inert(value)))
        elif field and self.splice.line(field.line).lstrip().startswith("#") and not field.value:
            self.splice.insert_after(field.line, _as_prose(value))
        elif field:
            old = field.value.partition("\n")[0]
            self.splice.replace(Edit(field.line, field.column + 1, old, one_line(value)))
        elif entry.dialect == "bullet":
            self.splice.insert_after(entry.end_line, f"  **{logs.NAMES[key][0]}**: {one_line(value)}")
        elif entry.dialect == "learnings":
            tail = [
                entry.fields[name].end_line
                for name in ("source", "tags", "files", "occurrences")
                if name in entry.fields
            ]
            self.splice.insert_after(
                max(tail, default=entry.end_line), f"- {_METADATA.get(key, logs.NAMES[key][0])}: {one_line(value)}"
            )
        else:
            chinese = is_chinese(self._prefix(entry, "content"))
            self.splice.insert_after(entry.end_line, self._start(entry, key, chinese) + one_line(value))

    def extend(self, entry: LogEntry, key: str, items: Sequence[str]) -> None:
        if new := [item for item in items if item not in entry.listed(key)]:
            old = entry.get(key).partition("\n")[0]
            inner = ", ".join(filter(None, [old.removeprefix("[").removesuffix("]") if old[:1] == "[" else old, *new]))
            self.set(entry, key, f"[{inner}]" if old.startswith("[") else inner)

    def mark_promoted(self, entry: LogEntry, level: str, target: str, today: date) -> None:
        self.set(entry, "status", "promoted")
        marker = f"promoted: {today} to {'user-level' if level == 'user' else 'global'}"
        if entry.dialect == "learnings":
            after = entry.fields["status"].end_line if "status" in entry.fields else entry.end_line
            self.splice.insert_after(after, f"**Promoted**: {target}\n{marker}")
        else:
            lead = re.match(r"\s*(?:[-*+] )?", self._prefix(entry, "content") if entry.dialect != "bullet" else "  ")
            self.splice.insert_after(entry.end_line, (lead[0] if lead else "") + marker)

    def _prefix(self, entry: LogEntry, key: str) -> str:
        field = entry.fields.get(key)
        return self.splice.line(field.line)[: field.column] if field else ""

    def _start(self, model: LogEntry | None, key: str, chinese: bool) -> str:
        """Returns what stands before a field's value, copied from the model entry where it has one."""
        name = logs.NAMES[key][chinese]
        if model is None:
            return f"{'-' if key == 'id' else ' '} **{name}**: "
        start = self._prefix(model, key) or _NAME.sub(name, self._prefix(model, "content"), count=1)
        return start if start.endswith((" ", "：", "：**")) else start + " "


def one_line(value: str) -> str:
    """Returns a value in a form that can neither start another field nor open a comment."""
    return " ".join(value.replace("<!--", "<! --").replace("```", "`").split())


def inert(value: str) -> str:
    """Works as `one_line`, for text that begins a line or a list item. There it could open a heading or a fence."""
    return _OPENS_A_BLOCK.sub("", one_line(value)) or value.strip()[:1]


def _as_prose(value: str) -> str:
    """Returns a section's text, so that a label at its start, such as `Status:`, is not taken for a field."""
    return f"> {text}" if logs.opens_field(text := inert(value)) else text


def _headed_entry(values: dict[str, str]) -> str:
    top = {"Logged": "date", "Priority": "priority", "Status": "status"}
    lines = [f"## [{values['id']}] {values.get('type', '')}".rstrip(), ""]
    lines += (f"**{name}**: {values[key]}" for name, key in top.items() if key in values)
    lines += ["", "### Summary", _as_prose(values["content"]), ""]
    lines += ["### Suggested Fix", _as_prose(values["fix"]), ""] if "fix" in values else []
    rest = (key for key in values if key not in ("id", "type", "content", "fix", *top.values()))
    lines += [
        "### Metadata",
        *(f"- {_METADATA.get(key, logs.NAMES[key][0])}: {values[key].strip('[]')}" for key in rest),
    ]
    return "\n".join([*lines, "", "---"])
