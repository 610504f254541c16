"""Generated memory files, and a reading of them that shares no code with the writers'."""

import re

from hypothesis import strategies as st
from markdown_it import MarkdownIt

PARSER = MarkdownIt("commonmark").enable("table")
# Each N becomes a number of its own. PATH becomes a path in a code span.
BLOCKS = [
    "# Title N",
    "## Staging",
    "## Production",
    "### Part N",
    "Setext N\n---",
    "Words N about PATH.",
    "Words N\nover two lines with PATH\\",
    "Lead N:",
    "**Bold N**",
    "- Item N PATH",
    "* Star N",
    "- Staging\n  - child N\n  - safe to drop",
    "- Parent N\n  - child PATH\n    - grandchild N\n  - other N",
    "1. First N PATH\n2. Second N",
    "- Item N PATH\n  ```sh\n  make N\n  ```",
    "- Item N PATH\n\n      indented N",
    "> Quote N PATH\n> more",
    "> ```sh\n> cat BARE # N\n> ```\n> after",
    "| Head N | b |\n| - | - |\n| PATH | N |\n| c N | d \\|",
    "```sh\n# not a heading N\ncat BARE\n```",
    "~~~\n## Learned rules\n~~~",
    "[plan N]: BARE",
    "See [plan N], PATH.",
    "<details>\nHidden N PATH\n</details>",
    "<rules>\n```sh\ncat BARE # N\n```\n</rules>",
    "<!-- remark N -->",
    "---",
]
ENTRIES = [
    "- **ID**: LRN-20200101-N\n  **Content**: Lesson N\n  **Date**: 2020-01-01\n  **Status**: resolved",
    "## [LRN-20200102-N] correction\n\n**Status**: pending\n\n### Summary\nLesson N\n\n### Suggested Fix\n\n---",
    "## [LRN-20200103-N] insight\nProse N\n\n```bash\n# run N\n```",
    "## Build failed\n\nBody N\n\n---",
    "## Build failed\n\nOther body N",
    "## 2020-01-04\n\n- A bullet lesson N\n- Another bullet N",
    "---\n\n- A loose bullet N",
]


@st.composite
def _joined(draw, blocks, fronts, gaps):
    parts = draw(st.lists(st.tuples(st.sampled_from(blocks), st.sampled_from(gaps)), min_size=1, max_size=8))
    numbers = iter(range(draw(st.sampled_from([100, 500])), 1000))
    text = re.sub(r"\bN\b", lambda _: str(next(numbers)), "".join(block + gap for block, gap in parts))
    text = draw(st.sampled_from(fronts)) + text.replace("PATH", "`BARE`").replace("BARE", "src/auth.py")
    return text.rstrip("\n") + draw(st.sampled_from(["\n", "\n", "", "\n\n"]))


NOTES = _joined(BLOCKS, ["", "", "---\ndescription: mine\n---\n"], ["\n\n", "\n\n", "\n\n", "\n"])
LOGS = _joined(ENTRIES, ["", "# Learnings\n\n"], ["\n\n"])


def body(text):
    return re.sub(r"\A---\ndescription: mine\n---\n", "", text)


def html(text):
    """What a viewer shows."""
    shown = re.sub(r"<!--.*?-->", "", PARSER.render(body(text).rstrip("\n") + "\n"))
    return re.sub(r"\s*(</?\w+)", r"\1", " ".join(shown.split()))


def statements(text):
    """Returns each block's words, with those of its headings and of the list items above it."""
    plain = re.sub(r"<!--.*?-->", "", body(text))
    tokens = MarkdownIt("commonmark").enable("table").disable(["html_block", "reference"]).parse(plain + "\n")
    found, headings, items = [], [], []
    for before, token in zip([None, *tokens], tokens, strict=False):
        words = " ".join(token.content.split())
        if token.type == "list_item_open":
            items.append(None)
        elif token.type == "list_item_close":
            items.pop()
        elif token.type == "inline" and before.type == "heading_open" and not items:
            headings = [*(one for one in headings if one[0] < before.tag), (before.tag, words)]
        elif token.type in ("inline", "fence", "code_block"):
            found.append((words, tuple(title for _, title in headings), tuple(filter(None, items))))
            if items and items[-1] is None:
                items[-1] = words
    return found
