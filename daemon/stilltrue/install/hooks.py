"""Git hooks, installed as a guest: what was there keeps running, and comes back on uninstall."""

import contextlib
import json
import os
import shlex
import shutil
from typing import Literal, NamedTuple

from stilltrue import places, templates, textfile
from stilltrue.errors import Failure, cause
from stilltrue.git import layout
from stilltrue.install import hook_managers
from stilltrue.workspaces.hook_list import shared_script

NAMES = ("post-commit", "post-merge", "post-checkout", "post-rewrite")
_MARK = "# Installed by stilltrue."
# An existing hook moves to this sibling of `hooks`, beside links to its old neighbours. So it keeps its name and its
# depth, and whatever it finds by `basename $0` or `dirname $0` is still there.
_KEPT = "hooks.stilltrue"
_MADE_FOLDER = ".made-hooks-folder"


class HookStatus(NamedTuple):
    root: str
    state: Literal["installed", "missing", "manual", "failed"]
    detail: str = ""


def write_shared_script() -> None:
    text = templates.render(
        "hooks/stilltrue.sh", program=shlex.quote(templates.program()), state=shlex.quote(places.state())
    )
    if textfile.read_or_empty(shared_script()) != text:
        places.save(shared_script(), text)


def status(root: str) -> HookStatus:
    try:
        folder = _folder(root)
        manager = hook_managers.find(root, folder)
    except Failure as error:
        return HookStatus(root, "failed", str(error))
    if manager and not manager.runs_us():
        return HookStatus(root, "manual", manager.advice)
    if not os.path.exists(shared_script()) or not (manager or all(_ours(folder, name) for name in NAMES)):
        return HookStatus(root, "missing")
    return HookStatus(root, "installed", f"through the line that you added for {manager.name}" if manager else "")


def install(root: str) -> HookStatus:
    write_shared_script()
    found = status(root)
    if found.detail:  # the hooks' folder is not ours to write in
        return found
    folder = _folder(root)
    try:
        if not os.stat(folder if os.path.isdir(folder) else os.path.dirname(folder)).st_mode & 0o222:
            raise Failure(f"{folder} is read-only")
        if not os.path.isdir(folder):
            os.makedirs(_kept(folder, _MADE_FOLDER), exist_ok=True)
            os.mkdir(folder)
        for name in NAMES:
            _install_one(folder, name)
        _link_neighbours(folder)
    except (Failure, OSError) as error:
        _remember(root, cause(error))
        return HookStatus(root, "failed", cause(error))
    _remember(root, "")
    return HookStatus(root, "installed")


def uninstall(root: str) -> HookStatus:
    try:
        folder = _folder(root)
        for name in NAMES:
            path = _ours(folder, name)
            if path and os.path.lexists(_kept(folder, name)):
                os.replace(_kept(folder, name), path)
            elif path:
                os.unlink(path)
        _clear_kept(folder)
    except (Failure, OSError) as error:
        return HookStatus(root, "failed", cause(error))
    _remember(root, None)
    return HookStatus(root, "missing")


def recorded() -> dict[str, str]:
    """Returns every workspace in which hooks were asked for, with the reason if they could not be installed."""
    try:
        return dict(json.loads(textfile.read_or_empty(places.data("hooks", "installed.json")))["workspaces"])
    except (ValueError, KeyError, TypeError):
        return {}


def is_intact(root: str) -> bool:
    """Returns True if the hooks are in place. Unlike `status`, it does not ask git whether they are bypassed."""
    return all(_ours(_folder(root), name) for name in NAMES) and os.path.exists(shared_script())


def set_automatic() -> None:
    places.save(places.data("hooks", "automatic"), "New workspaces get the hooks too.\n")


def install_if_automatic(root: str) -> None:
    if os.path.exists(places.data("hooks", "automatic")) and layout.is_root(root):
        install(root)


def remove_shared() -> None:
    shutil.rmtree(places.data("hooks"), ignore_errors=True)
    shutil.rmtree(places.state("watched"), ignore_errors=True)


def _remember(root: str, failure: str | None) -> None:
    known = recorded()
    if known.get(root) != failure:
        known = {path: why for path, why in {**known, root: failure}.items() if why is not None}
        places.save(places.data("hooks", "installed.json"), json.dumps({"format": 1, "workspaces": known}))


def _folder(root: str) -> str:
    if (repository := layout.of(root)) is None:
        raise Failure(f"{root} is not a git repository")
    if os.stat(repository.common_dir).st_uid != os.getuid():
        raise Failure(f"{root} belongs to another user")
    return os.path.join(repository.common_dir, "hooks")


def _kept(folder: str, *parts: str) -> str:
    return os.path.join(os.path.dirname(folder), _KEPT, *parts)


def _ours(folder: str, name: str) -> str | None:
    """Returns the path of our hook, which pre-commit may have renamed to NAME.legacy."""
    paths = (f"{folder}/{name}", f"{folder}/{name}.legacy")
    return next((path for path in paths if _MARK in textfile.read_or_empty(path)[:200]), None)


def _install_one(folder: str, name: str) -> None:
    path = _ours(folder, name)
    if path is None:
        path = f"{folder}/{name}"
        if "File generated by pre-commit" in textfile.read_or_empty(path):
            path += ".legacy"
        if os.path.lexists(path):
            os.makedirs(_kept(folder), exist_ok=True)
            if os.path.lexists(_kept(folder, name)):  # another installer replaced ours, and so that older hook too
                os.replace(_kept(folder, name), _kept(folder, f"{name}.replaced-{os.urandom(3).hex()}"))
            os.replace(path, _kept(folder, name))
    draft = f"{path}.stilltrue-tmp"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o755), "wb") as stream:
        stream.write(os.fsencode(templates.render(f"hooks/{name}", shared=shlex.quote(shared_script()))))
    os.replace(draft, path)


def _link_neighbours(folder: str) -> None:
    if os.path.isdir(_kept(folder)):
        for name in os.listdir(folder):
            if (
                name.removesuffix(".legacy") not in NAMES
                and not name.endswith(".sample")
                and not os.path.lexists(_kept(folder, name))
            ):
                os.symlink(f"../hooks/{name}", _kept(folder, name))


def _clear_kept(folder: str) -> None:
    for name in os.listdir(_kept(folder)) if os.path.isdir(_kept(folder)) else ():
        path = _kept(folder, name)
        if name == _MADE_FOLDER:
            os.rmdir(path)
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        elif os.path.islink(path) and os.readlink(path) == f"../hooks/{name}":
            os.unlink(path)
        elif not os.path.lexists(f"{folder}/{name}"):  # such as a file that a kept hook wrote beside itself
            os.replace(path, f"{folder}/{name}")
    with contextlib.suppress(OSError):
        os.rmdir(_kept(folder))
