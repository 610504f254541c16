"""Writes a reference's new path the way that its old one was written."""

import posixpath
from urllib.parse import quote

from stilltrue.index.view import RepositoryView
from stilltrue.language import names
from stilltrue.model import Reference
from stilltrue.system import pathnames
from stilltrue.text import globs
from stilltrue.text.splice import Edit


def edits(
    reference: Reference,
    view: RepositoryView,
    start: str | None,
    old: str,
    new: str,
    base: str = "",
    is_folder: bool | None = None,
) -> tuple[Edit, ...]:
    """Returns the edits that turn the old path into the new one.

    `start` is the folder that it was written from, or None if it was a tail. `is_folder` says what the new path
    is, where that may have changed. Empty when there is no safe way.
    """
    written = reference.text.removesuffix(names.suffix_of(reference.text))
    if reference.form == "module":
        text = _module(written, old, new)
    else:
        text = _path(reference, written, view, start, old, new, base)
        if text and is_folder is not None and is_folder == (names.extension(written) in names.EXTENSIONS):
            text = text if written.endswith("/...") else text.rstrip("/") + "/" * is_folder
    if text is None or text == written:
        return ()
    if "{" in written and not globs.is_glob(written):
        return _list_item(reference, written, text)
    found = [Edit(reference.line, reference.column, written, text)]
    if "label" in reference.details:  # a link's text, where it repeats the path
        line, column, label = reference.details["label"]
        renamed = text if label == written else _tail(old, label.strip("./"), new) + _slash(label)
        found += [Edit(line, column, label, renamed)] if renamed != label else []
    return tuple(found)


def _path(
    reference: Reference, written: str, view: RepositoryView, start: str | None, old: str, new: str, base: str
) -> str | None:
    plain = written.replace("\\", "/")
    if plain.startswith(("/", "~/", "$")):
        absolute = view.within(pathnames.expand(reference.target)) is not None
        text = posixpath.join(view.root if absolute else "/", new)
        text = text if plain[0] == "/" else pathnames.short(text)
    elif start is None:
        text = _tail(old, reference.target.strip("/"), new)
    else:
        text = posixpath.relpath(f"/{new}", f"/{start}")
        if text.startswith("../") and reference.form == "tree":
            return None  # it belongs on another branch of the drawing
        if text.startswith("../") and not (
            reference.form in ("link", "import") or reference.bases_only or plain[:3] == "../"
        ):
            text = posixpath.relpath(f"/{new}", f"/{base}") if pathnames.inside(f"/{new}", f"/{base}") else new
    if plain.startswith(("./", "@/")) and not text.startswith("../"):
        text = plain[:2] + text
    if not names.extension(plain) and plain.rpartition("/")[2] == posixpath.splitext(old)[0].rpartition("/")[
        2
    ] != posixpath.basename(old):
        text = posixpath.splitext(text)[0]  # written as an import, without its extension
    text += "/..." if plain.endswith("/...") else _slash(plain)
    if reference.form == "link" and " " not in written:
        return quote(text, safe="/[]@+,") if "%" in written or any(char in text for char in " ()<>") else text
    unsafe = "`\n\r|<>" + ("" if " " in written or reference.form in ("span", "tree") else " '\";&$")
    if any(char in text for char in unsafe):
        return None
    return text.replace("/", "\\") if "\\" in written and "/" not in written else text


def _slash(written: str) -> str:
    return "/" if written.endswith("/") else ""


def _tail(old: str, tail: str, new: str) -> str:
    if "/" not in tail and old.rpartition("/")[2] != (name := new.rpartition("/")[2]):
        return "/".join(new.split("/")[-2:]) if names.is_generic(name) else name
    above = old[: len(old) - len(tail)]
    return new.removeprefix(above) if "/" in tail else new.rpartition("/")[2]


def _module(written: str, old: str, new: str) -> str | None:
    parts, stem = written.split("."), posixpath.splitext(old)[0]
    depth = next((n for n in range(len(parts), 0, -1) if f"/{stem}".endswith("/" + "/".join(parts[:n]))), 0)
    above = stem[: len(stem) - len("/".join(parts[:depth]))]
    moved = posixpath.splitext(new)[0].removeprefix(above).removesuffix("/__init__").split("/")
    if not depth or not new.startswith(above) or not all(part.isidentifier() for part in moved):
        return None
    return ".".join([*moved, *parts[depth:]])


def _list_item(reference: Reference, written: str, text: str) -> tuple[Edit, ...]:
    """Renames one item of `a/{b,c}.py`, or else the folder before the list.

    The kind's review checks the other items.
    """
    before, _, rest = written.partition("{")
    items, _, after = rest.partition("}")
    if "{" in after or not text.endswith(after):
        return ()
    own = reference.target.rstrip("/").removeprefix(before.removeprefix("@/")) + _slash(written)
    if before and text.endswith(own) and (new := text.removesuffix(own)) != before and new[-1:] in ("", before[-1]):
        return (Edit(reference.line, reference.column, before, new),)
    if not text.startswith(before):
        return ()
    old, new = (path[len(before) : len(path) - len(after)] for path in (reference.target, text))
    at = f",{items.replace(' ', ',')},".find(f",{old},")
    return (Edit(reference.line, reference.column + len(before) + 1 + at, old, new),) if at >= 0 and new else ()
