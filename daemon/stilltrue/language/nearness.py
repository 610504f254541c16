"""Whether two texts are near enough to ask the user if they teach the same lesson."""

import math

from stilltrue.language import words
from stilltrue.language.likeness import EMPTY, Gist

_NEAR = 0.19
# The more rules have a term, the less it says about one of them. Any other term weighs 1.
_WEIGHTS = dict.fromkeys(EMPTY, 0.3) | dict.fromkeys(words.terms("test check error doc function type implement"), 0.7)
# The words of a row speak of one matter, for it or against it. That is enough to ask, and too little to join.
KINDRED = (
    "small smaller smallest minimal minimum minimize tiny focused narrow narrowest surgical atomic incremental",
    "simple simpler simplest simplicity simplify complex complicated overcomplicate overengineer engineering clever",
    "short shorter brevity succinct compact dense verbose verbosity wordy lengthy",
    "filler preamble pleasantry praise flattery fluff greeting compliment sycophantic sycophancy",
    "honest honesty truth truthful candid blunt frank sugarcoat",
    "challenge disagree pushback flaw critique",
    "invent fabricate hallucinate fake",
    "readable readability clarity understandable legible",
    "descriptive meaningful",
    "summary summarize recap",
    "explain explanation rationale",
    "unclear ambiguous clarify clarification unsure uncertain uncertainty doubt assume assumption guess",
    "ask request permission approval approve consent told",
    "complete completion finish finished success declare claim",
    "check verification prove proof evidence",
    "unrelated adjacent scope creep",
    "speculative premature yagni hypothetical",
    "duplicate duplication deduplicate dry repetition reuse reinvent",
    "existing established surrounding",
    "convention pattern style idiom",
    "dead unused unreachable orphan obsolete",
    "legacy backward compatibility compatible shim",
    "workaround hack bandaid symptom",
    "swallow silent silently suppress ignore",
    "error exception throw catch",
    "feature functionality",
    "dependency library package",
    "doc docstring jsdoc readme",
    "type annotation hint",
    "secret key token password sensitive",
    "destructive dangerous irreversible risky",
    "sanitize untrusted input",
    "mock stub",
    "edge corner",
    "parallel parallelize parallelizable concurrent concurrently simultaneously",
    "subagent delegate",
    "main master trunk",
    "immutable immutability readonly mutable mutation mutate",
    "temporary temp tmp scratch",
    "large big huge long",
    "emoji emoticon",
    "attribution trailer coauthor authored",
)
_MATTER = {term: row[0] for row in map(words.terms, KINDRED) for term in row}


def nearness(one: Gist, other: Gist) -> float:
    """Returns the weighted cosine of the two texts' terms, or 0 if they share too little to ask about."""
    ours, theirs = ({_MATTER.get(term, term) for term in own.terms} for own in (one, other))
    if not (shared := ours & theirs):
        return 0
    cosine = _weight(shared) / math.sqrt(_weight(ours) * _weight(theirs))
    return cosine if cosine >= _NEAR else 0


def _weight(terms: set[str]) -> float:
    return math.fsum(_WEIGHTS.get(term, 1) for term in terms)
