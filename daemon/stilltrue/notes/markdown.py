"""Splits Markdown into memories: a top-level bullet, a paragraph, a table row, a fenced block."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from stilltrue.model import Passage
from stilltrue.text.patterns import lazy

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_NESTING = 50
_LISTS = ("bullet_list_open", "ordered_list_open", "table_open")
_LEAVES = ("paragraph_open", "heading_open", "tr_open", "fence", "code_block")
_ONLY_TAGS = lazy(r"(?:\s*+</?[\w-]+[^<>`/]*+/?>)+\s*")
_QUOTE = lazy(r"(?m)^[ >]*>")
_CONTEXT_CHARS = 400


class Block(NamedTuple):
    kind: str  # bullet, paragraph, row, code or heading
    line: int
    end_line: int
    passages: tuple[Passage, ...]
    level: int = 0  # of a heading


class _Open(NamedTuple):
    """A list item or table that is being read."""

    group: int
    lead: list[str]


def blocks(lines: list[str], first: int = 1, last: int | None = None) -> Iterator[Block]:
    """Yields the blocks of lines `first` to `last`, in which comments are already blanked."""
    window = lines[first - 1 : last]
    headings: list[tuple[int, str]] = []
    groups: list[int] = []
    items: list[_Open] = []
    held: list[Passage] = []
    intro, header, item_span = "", "", (0, 0)
    parsed = tokens(window)
    for index, token in enumerate(parsed):
        start, end = token.map or (0, 0)
        if token.type in _LISTS:
            groups.append(start + first)
        elif token.type.replace("_close", "_open") in _LISTS:
            groups.pop()
            intro, header = (intro if groups else ""), ""
        elif token.type == "list_item_open":
            item_span = item_span if items else (start, end)
            items.append(_Open(groups[-1], []))
        elif token.type == "list_item_close":
            items.pop()
            if not items and held:
                yield Block("bullet", *_trimmed(window, *item_span, first), tuple(held))
                held = []
        elif token.type in _LEAVES:
            is_code = token.type in ("fence", "code_block")
            text_start = start + (token.type == "fence")
            text_end = min(end, text_start + len(token.content.removesuffix("\n").split("\n"))) if is_code else end
            text = "\n".join(window[text_start:text_end]).replace("\xa0", " ")
            if ">" in text:
                text = _QUOTE.sub(lambda found: " " * len(found[0]), text) if token.level else text
            if not text.strip() or (not is_code and _ONLY_TAGS.fullmatch(text)):
                continue
            level = int(token.tag[1]) if token.type == "heading_open" and not items else 0
            if level:
                headings, intro = [pair for pair in headings if pair[0] < level], ""
            leads = (lead for item in reversed(items) for lead in reversed(item.lead))
            context = (*leads, *filter(None, (header, intro)), *(title for _, title in reversed(headings)))
            kind: Literal["code", "prose"] = "code" if is_code else "prose"
            group = groups[-1] if groups and not (items and items[-1].lead) else 0
            language = token.info.strip().lower().partition(" ")[0]
            passage = Passage(kind, text_start + first, text, language, context, group)
            if items:
                held.append(passage)
                if not is_code:
                    items[-1].lead[1:] = [text[-_CONTEXT_CHARS:]]
                continue
            span = _trimmed(window, start, end, first)
            if level:
                headings.append((level, "#" * level + " " + parsed[index + 1].content[:_CONTEXT_CHARS]))
                yield Block("heading", *span, (passage,), level)
            elif token.type == "tr_open" and parsed[index - 1].type == "thead_open":
                header = text[:_CONTEXT_CHARS]
            elif token.type == "paragraph_open":
                yield Block("paragraph", *span, (passage._replace(context=context[bool(intro) :]),))
                intro = text[-_CONTEXT_CHARS:]
            else:
                yield Block("code" if is_code else "row", *span, (passage,))
                intro = "" if is_code else intro


def tokens(lines: list[str]) -> "list[Token]":
    """Returns the block tokens of lines in which comments are already blanked."""
    # Text pasted from a page often indents with no-break spaces.
    return _parser().parse("\n".join(lines).replace("\xa0", " "))


def _trimmed(window: list[str], start: int, end: int, first: int) -> tuple[int, int]:
    while end > start + 1 and not window[end - 1].strip(" \t>"):
        end -= 1
    return start + first, end + first - 1


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Inline markup is scanned elsewhere, with columns. Prompts wrap Markdown in tags, so those open no HTML block.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING + 10}).enable("table")
    return parser.disable(["inline", "text_join", "html_block", "reference"])
