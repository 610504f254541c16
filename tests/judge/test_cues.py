"""Every cue's example has its effect because of that cue, and its counterexample does not have it."""

import pytest

from stilltrue.judge import kinds
from stilltrue.model import MemoryFile
from stilltrue.notes import claims
from stilltrue.notes.terms import cues, passages, runnable, tone

FILE = MemoryFile("AGENTS.md", "/AGENTS.md", "codex", "instructions")


def has_effect(cue, note):
    for cached in (tone._pattern, tone._of_clause, tone.of_context):
        cached.cache_clear()
    if cue.effect in ("run", "warning"):
        parsed = claims.parse(FILE, note.replace("X", "`make it`")).claims
        return (runnable.scripts(parsed[-1]) == [["make it"]]) == (cue.effect == "run")
    if cue.position == "phrase" or cue.effect == "rule":
        parsed = claims.parse(FILE, note.replace("X", "React 18")).claims
        [found] = (one for one in kinds.references(FILE, parsed)[-1] if one.kind == "version")
        return found.is_rule if cue.effect == "rule" else found.tone == cue.effect
    parsed = claims.parse(FILE, note.replace("X", "src/a.py" if "```" in note else "`src/a.py`")).claims
    [mention] = (one for own in passages.mentions(FILE, parsed) for one in own if one.value == "src/a.py")
    flags = {"pointer": mention.sends_reader, "placement": mention.is_rule, "blame": mention.is_blamed}
    return flags.get(cue.effect, mention.tone == cue.effect.replace("reminder", "plain"))


@pytest.mark.parametrize("cue", cues.CUES, ids=lambda cue: cue.example)
def test_a_cue(cue, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cues, "CUES", [other for other in cues.CUES if other != cue])
        assert not has_effect(cue, cue.example)
    assert has_effect(cue, cue.example)
    assert not has_effect(cue, cue.counterexample)
