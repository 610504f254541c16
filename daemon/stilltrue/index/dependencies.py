"""The dependencies of a verdict. After a change, only the memories that depend on it are judged again."""

from typing import Literal

Topic = Literal[
    "path",  # whether this path, in lower case, is there or ever was
    "name",  # the same, for any path with this `path_index.key_of`
    "pattern",  # the same, for any path that matches this glob
    "content",  # what this file holds, and held
    "word",  # every line that has a word, in the whole code or in one area of it, as `word_subject` names them
    "lines",  # the lines of one file that have one word, as `lines_subject` names them
    "disk",  # a `disk.fact`
    "checkout",  # the workspace's own path, and whether it is on the default branch
    "refs",  # the branches and tags, while `Layout.state_of_refs` is this
    "always",  # something that cannot be watched, such as git's index
]
Dependency = tuple[Topic, str]


def lines_subject(path: str, word: str) -> str:
    return f"{word} {path}"


def word_subject(word: str, area: str) -> str:
    """Returns the dependency key for a word in an area, which is one of `file_roles.areas_of`."""
    return f"{word} {area}" if area else word
