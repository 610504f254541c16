import pytest

from tests.references.changes import after, fenced, swapped


@pytest.mark.parametrize(
    ("note", "path", "code", "old", "new"),
    [
        ("`retry_limit` (default: 5)", "a.py", "class A:\n    retry_limit: int = 5\n", "5", "3"),
        ("- `retry_limit`: how often to try. Defaults to `5`.", "a.py", "def get(url, retry_limit=5): ...\n", "5", "3"),
        ('`use_vision` (default: `"auto"`)', "a.py", "use_vision = 'auto'\n", "auto", "never"),
        ("| Key | Default |\n| - | - |\n| `POOL_SIZE` | `20` |", "a.ts", "const n = env.POOL_SIZE ?? 20\n", "20", "40"),
        ("`POOL_SIZE` defaults to 20", "a.py", 'n = int(os.getenv("POOL_SIZE", "20"))\n', "20", "40"),
        ("`MAX_BATCH = 500` bounds it.", "a.rs", "pub const MAX_BATCH: usize = 500;\n", "500", "200"),
        ("Batches are `MaxBatch` (500).", "A.cs", "  private const int MaxBatch = 500;\n", "500", "200"),
        ("- Line length: 88 characters", "pyproject.toml", "[tool.ruff]\nline-length = 88\n", "88", "120"),
        ("It serves on port 3000.", "server.js", "app.listen(3000)\n", "3000", "8080"),
        ("Open http://localhost:5173 then.", "vite.config.ts", "  port: 5173,\n", "5173", "4000"),
    ],
)
def test_a_value_follows_its_assignment(note, path, code, old, new):
    assert swapped(note, path, code, old, new) == [("value", old, "outdated", "error", new)]


@pytest.mark.parametrize(
    ("note", "code", "old", "new"),
    [
        (fenced("sh", "CHAT_MODEL=small-3b"), "m = process.env.CHAT_MODEL || 'small-3b'\n", "small-3b", "big-9b"),
        ("A summary has at most 250 characters.", "const SUMMARY_MAX = 250;\n", "250", "350"),
    ],
)
def test_a_value_that_may_only_show_the_way_is_a_warning(note, code, old, new):
    assert swapped(note, "a.js", code, old, new) == [("value", old, "outdated", "warning", new)]


@pytest.mark.parametrize(
    ("note", "code", "old", "new"),
    [
        ("About 5 retries is polite.", "retry_limit = 5\n", "5", "3"),
        ("`retry_limit` (default: 7)", "retry_limit = 5\n", "5", "3"),
        ("`retry_limit` (default: 5)", "retry_limit = 5\n", "5", "5.0"),
        ("`retry_limit` (default: 5)", "retry_limit = 5\n", "5", "DEFAULT_RETRIES"),
        ("`retry_limit` (default: 5)", "retry_limit = 5\nget(retry_limit=5)\n", "=5", "=9"),
        ("Set `DEBUG_SQL=true` to see queries.", "DEBUG_SQL = True\n", "True", "False"),
        ("It serves on port 3000.", "timeout = 3000\n", "3000", "5000"),
    ],
)
def test_what_was_copied_from_nowhere_or_still_holds(note, code, old, new):
    assert swapped(note, "a.py", code, old, new) == []


LOCALES = {f"locales/{name}.json": "{}\n" for name in ("de", "en", "es")}


@pytest.mark.parametrize(
    ("note", "before", "change", "old", "new"),
    [
        ("There are 3 locale files in `locales/`", LOCALES, {"locales/fr.json": "{}"}, "3", "4"),
        (fenced("", "locales/  # 3 files\n└── de.json"), LOCALES, {"locales/en.json": None}, "3", "2"),
        ("`events.ts` (100 lines)", {"src/events.ts": "a\n" * 100}, {"src/events.ts": "a\n" * 1200}, "100", "1200"),
        ("Update all 6 parties.", {"data/parties.json": "[1,2,3,4,5,6]"}, {"data/parties.json": "[1,2]"}, "6", "2"),
    ],
)
def test_a_count_is_a_warning(note, before, change, old, new):
    assert after(note, before, change) == [("count", old, "outdated", "warning", new)]


@pytest.mark.parametrize("number", ["3+", "over 3", "7", "at most 3"])
def test_a_count_that_allows_for_it_or_never_held(number):
    assert after(f"There are {number} locale files in `locales/`", LOCALES, {"locales/fr.json": "{}"}) == []


def test_a_rough_count_of_lines():
    assert after("`a.py` (~100 lines)", {"a.py": "a\n" * 104}, {"a.py": "a\n" * 120}) == []
