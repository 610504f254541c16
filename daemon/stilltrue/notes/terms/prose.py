"""Mentions in running text: code spans, links, imports and bare paths."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from stilltrue.language import names
from stilltrue.language.chinese import HAN
from stilltrue.model import Tone
from stilltrue.notes.terms import shell, tone
from stilltrue.notes.terms.mention import Mention, Word, weaker
from stilltrue.text.patterns import lazy

_WIDE = f"{HAN}\u3040-\u30ff\uac00-\ud7af"  # scripts that put no space around a path
_LINK = lazy(
    r"\]\(\s{0,9}(?:<(?P<a>[^<>\n]{1,400})>|(?P<b>(?:[^\s()]|\([^\s()]{0,99}\)){1,400}+))[^()\n]{0,200}\)"
    r"|^ {0,3}\[[^\]\n^]{1,99}\]: +(?P<c>\S*[./]\S+)|\b(?:src|href)=\"(?P<d>[^\"\n]{1,400})\"|"
    r"#\[\[file:(?P<e>[^\]\n]{1,400})\]\]",
    re.MULTILINE,
)
_URL = lazy(r"\b[a-z]{2,12}://[^\s<>)\]\x01]*|</?[a-zA-Z][\w-]{0,40}/?>")
_RUN = lazy(r"(?:[\w./\\~@*+-]|\{[\w.,-]{1,200}\}|(?<=/)[\[(][\w.]{1,40}[\])]|::?(?=\w)|#(?=L\d))++")
_IN_WIDE_TEXT = rf"[^{_WIDE}]*/[\w/-]*?[{_WIDE}][\w/-]*?\.[A-Za-z]\w*?(?![A-Za-z0-9])|[^{_WIDE}]+"
_FOLDER_AFTER = lazy(r" ?(?:sub)?(?:folder|director|dir\b|目录|目錄|文件夹|資料夾)")
_FOLDER_BEFORE = lazy(r"(?:\b(?:folder|directory|under)|目录|目錄) ?$")
_HTTP_METHODS = names.words("GET POST PUT PATCH DELETE HEAD OPTIONS")
_LEADING = lazy(r"[\s|]*(?:(?:[-*+]|\d+[.)])\s+)?[*_]{0,2}")


class Span(NamedTuple):
    start: int  # with its backticks
    end: int
    at: int  # where its content starts
    content: str


class Reader:
    """One passage. Each thing that is found is masked, so that the next pass and `tone` see past it."""

    def __init__(self, text: str, first_line: int) -> None:
        self._text, self._first_line = text, first_line
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._masked = list(text)
        self._found: list[tuple[int, int, Mention]] = []
        self._spans = {span.start: span for span in _spans(text)}
        for span in self._spans.values():
            self._mask(span.start, span.end)

    def mentions(self, imports: bool, among_paths: bool = False, only_paths: bool = False) -> Iterator[Mention]:
        """Yields the passage's mentions in their order.

        `among_paths`: the other items of its list start with a path. `only_paths`: it is a list of files.
        """
        self._links()
        for url in _URL.finditer("".join(self._masked)):
            self._mask(*url.span(), " ")
        for span in self._spans.values():
            self._found += ((span.start, span.end, found) for found in self._in_span(span, among_paths))
        self._bare(imports, only_paths)
        masked = "".join(self._masked)
        for start, end, mention in sorted(self._found, key=lambda row: row[0]):
            own, sends_reader = tone.around(masked, start, end)
            own = "plain" if mention.form == "import" else own  # the agent loads it whatever the words say
            sends_reader = mention.sends_reader if mention.form == "target" else sends_reader
            is_rule, is_blamed = tone.of_name(masked, start, end) if mention.form != "import" else (False, False)
            yield mention._replace(
                tone=weaker(mention.tone, own), sends_reader=sends_reader, is_rule=is_rule, is_blamed=is_blamed
            )

    def tone_at(self, line: int, start: int, end: int) -> tuple[Tone, bool]:
        """Returns what `tone.of_phrase` does for the text between two offsets of a line."""
        at = self._starts[line - self._first_line]
        window = max(0, at + start - 300)
        return tone.of_phrase("".join(self._masked[window : at + end + 160]), at + start - window, at + end - window)

    def commands_to_run(self, is_check_list: bool) -> Iterator[str]:
        """Yields the code spans that the text tells its reader to run. In a list of checks, the first one is."""
        masked = "".join(self._masked)
        for number, span in enumerate(self._spans.values()):
            if tone.says_to_run(masked, span.start, span.end, is_listed=is_check_list and number == 0):
                yield " ".join(span.content.split("\n")).removeprefix("$ ")

    def _mask(self, start: int, end: int, char: str = tone.MASK) -> None:
        self._masked[start:end] = char * (end - start)

    def _word(self, at: int, text: str) -> Word:
        row = bisect_right(self._starts, at) - 1
        return Word(text, self._first_line + row, at - self._starts[row] + 1)

    def _links(self) -> None:
        masked = "".join(self._masked)
        for link in _LINK.finditer(masked):
            group = link.lastgroup or "b"
            at, written = link.start(group), self._text[link.start(group) : link.end(group)]
            opening = masked.rfind("[", max(0, link.start() - 300), link.start()) if group in "ab" else -1
            start = link.start() if opening < 0 else opening
            if rooted := re.match(r"mdc:|@(?=\w)", written):  # as Cursor and Windsurf write a path from the root
                at, written = at + rooted.end(), written[rooted.end() :]
            fragment = "#" + written.partition("#")[2] if "#" in written else ""
            written = re.split(r"[#?]", written)[0]
            spelling = names.as_path(unquote(written), certain=True)
            label = self._label(opening, link.start(), spelling.target if spelling else None)
            self._mask(start, link.end())
            if fragment and not written:  # a heading of the memory's own file
                self._found.append((start, link.end(), Mention("link", *self._word(at, ""), fragment=fragment)))
            if spelling:
                word = self._word(at, written)
                found = Mention(
                    "link",
                    *word,
                    spelling.target,
                    fragment=fragment or spelling.fragment,
                    details={"label": label} if label else {},
                )
                self._found.append((start, link.end(), found._replace(bases=("/",)) if rooted else found))

    def _label(self, opening: int, closing: int, target: str | None) -> tuple[int, int, str] | None:
        """Returns the place of a link's label if it repeats the path. A label under a URL names nothing here."""
        if opening < 0:
            return None
        label = self._text[opening + 1 : closing]
        text = label.strip("`*")
        repeats = (
            target is not None
            and bool(text)
            and f"/{target.rstrip('/')}".endswith(f"/{text.removeprefix('./').rstrip('/')}")
        )
        if repeats or target is None:
            for start in range(opening, closing):
                self._spans.pop(start, None)
        word = self._word(opening + 1 + label.find(text), text)
        return (word.line, word.column, text) if repeats and re.search(r"[./]", text) else None

    def _in_span(self, span: Span, among_paths: bool) -> Iterator[Mention]:
        word = self._word(span.at, span.content)
        if "\n" in word.text:  # a command that was wrapped: read it as one line, then find each place again
            for found in shell.Session().read(word.text.replace("\n", " "), 0, span.at, "plain"):
                if found.form == "command":
                    continue
                text = self._text[found.column : found.column + len(found.text)]
                last = text.rpartition("\n")[2].lstrip()
                place = self._word(found.column + len(text) - len(last), last)
                yield found._replace(text=last, line=place.line, column=place.column)
            return
        yield Mention("inline", *word)
        if " " in word.text:
            yield from () if names.as_symbol(word.text) else _spaced(word)
        elif names.as_path(word.text):
            yield from shell.path_mentions(word, "span", "plain")
        elif word.text.startswith("@") and names.extension(word.text) in names.EXTENSIONS:
            yield from shell.path_mentions(self._word(span.at + 1, word.text[1:]), "span", "plain")
        elif self._is_folder(span, among_paths):
            yield Mention("span" if word.text.startswith("__") else "word", *word, word.text + "/")
        elif module := names.as_module(word.text):
            yield Mention("module", *word, module)

    def _is_folder(self, span: Span, among_paths: bool) -> bool:
        if not re.fullmatch(r"\w[\w-]+", span.content):
            return False
        before = self._text[max(0, span.start - 20) : span.start]
        leads = among_paths and span.start < 20 and _LEADING.fullmatch(before) is not None
        dunder = span.content.startswith("__") and before.endswith(" in ")
        return leads or dunder or bool(_FOLDER_AFTER.match(self._text, span.end) or _FOLDER_BEFORE.search(before))

    def _bare(self, imports: bool, only_paths: bool) -> None:
        for run in _RUN.finditer("".join(self._masked)):
            if len(run[0]) > names.MAX_REFERENCE_CHARS or not re.search(r"[./\\@]", run[0]):
                continue
            pieces = (
                [(0, run[0])] if run[0].isascii() else [(p.start(), p[0]) for p in re.finditer(_IN_WIDE_TEXT, run[0])]
            )
            for offset, piece in pieces:
                named = piece.lstrip("/") if offset else piece  # the rest of a path that began in another script
                at, text = _trim(run.start() + offset + len(piece) - len(named), named)
                self._take_bare(at, text, imports, only_paths)

    def _take_bare(self, at: int, text: str, imports: bool, only_paths: bool) -> None:
        found: list[Mention] = []
        if text.startswith("@") and not text.startswith("@/"):
            word = self._word(at + 1, text[1:])
            is_path = names.extension(text) in names.EXTENSIONS or text.startswith(("@.", "@~/"))
            if imports and (is_path or re.fullmatch("@[A-Z]+", text)):
                found += shell.path_mentions(word, "import", "plain" if is_path else "example", certain=True)
            elif is_path:
                found += shell.path_mentions(word, "prose", "plain")
        elif text.lower() not in ("n/a", "e.g", "i.e"):
            found += shell.path_mentions(self._word(at, text), "span" if only_paths else "prose", "plain")
        if found:
            self._mask(at, at + len(text))
            self._found += ((at, at + len(text), mention) for mention in found)


def leads_with_path(text: str) -> bool:
    start = _LEADING.match(text)
    return start is not None and re.match(r"`[^`\s]*/[^`\s]*`", text[start.end() : start.end() + 200]) is not None


def _trim(at: int, text: str) -> tuple[int, str]:
    """Takes off the full stop and the emphasis that a run of path characters picked up."""
    text = text.rstrip(".~")
    stars = len(text) - len(text.lstrip("*"))
    if text.startswith("~~"):
        at, text = at + 2, text[2:]
    elif stars and text[stars : stars + 1] not in ("/", "."):
        at, text = at + stars, text[stars:]
        text = text.removesuffix("*" * stars)
    elif text.endswith("*") and not text.rstrip("*").endswith(("/", ".", "_", "-")):
        text = text.rstrip("*")
    elif len(text) > 2 and text[0] == text[-1] == "_" and "." in text:
        at, text = at + 1, text[1:-1]
    return at, text.rstrip(".")


def _spaced(word: Word) -> Iterator[Mention]:
    """Reads a code span with spaces as a command, a request, or a path with a space in it."""
    first = word.text.partition(" ")[0]
    if first in _HTTP_METHODS:
        return
    whole = (names.extension(word.text) in names.EXTENSIONS or word.text.endswith("/")) and " -" not in word.text
    if whole and first not in shell.KNOWN and not names.extension(first) and not first.startswith("./"):
        yield from shell.path_mentions(word, "span", "example")
        if first[:1].isupper():
            return
    if ", " in word.text and "{" in word.text and "/" in first:
        yield from shell.path_mentions(word, "span", "plain")
        return
    yield from shell.Session().read(word.text, word.line, word.column, "plain")


def _spans(text: str) -> Iterator[Span]:
    runs = [run.span() for run in re.finditer("`+", text)]
    following: dict[int, int] = {}
    closers = [-1] * len(runs)
    for index in reversed(range(len(runs))):
        width = runs[index][1] - runs[index][0]
        closers[index], following[width] = following.get(width, -1), index
    index = 0
    while index < len(runs):
        if closers[index] < 0:
            index += 1
            continue
        (start, at), (stop, end) = runs[index], runs[closers[index]]
        content = text[at:stop]
        yield Span(start, end, at + len(content) - len(content.lstrip()), content.strip())
        index = closers[index] + 1
