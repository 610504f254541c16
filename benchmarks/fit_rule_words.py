"""Fits the weights of the words that tell a rule from a request. It needs scikit-learn.

    python -m benchmarks.fit_rule_words SENTENCES

SENTENCES has JSON lines, each with `person`, `text`, `is_rule`, and `times`, which says how often the line counts.
docs/figures.md describes the sentences from which the present weights come.
"""

import json
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from stilltrue.language import rule_signs, rule_words

_PEOPLE = 8  # a term that fewer use is somebody's name for something
_FAINT = 0.2
# The fit would give the words about twice this say beside the signs. It would then learn how files are written,
# and miss more of the rules that are typed.
_POINTS = 2.5
_SIGNS = "the signs"


def main(sentences: Path) -> None:
    rows = [json.loads(line) for line in sentences.read_text(encoding="utf-8").splitlines()]
    said = [rule_signs.plain(row["text"]) for row in rows]
    people = defaultdict[str, set[str]](set)
    for row, text in zip(rows, said, strict=True):
        for term in rule_words.terms(text):
            people[term].add(row["person"])
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(
        {term: 1 for term in rule_words.terms(text) if len(people[term]) >= _PEOPLE} | {_SIGNS: rule_signs.signs(text)}
        for text in said
    )
    model = LogisticRegression(C=0.1, max_iter=2000)
    model.fit(table, [row["is_rule"] for row in rows], sample_weight=[row["times"] for row in rows])
    weighing = defaultdict[float, list[str]](list)
    for term, fitted in sorted(zip(vectorizer.feature_names_, model.coef_[0], strict=True)):
        if term != _SIGNS and abs(fitted) >= _FAINT:
            weighing[round(2 * _POINTS * fitted) / 2].append(term)
    lines = (
        f"{weight:+} {line}\n" for weight in sorted(weighing) for line in textwrap.wrap(" ".join(weighing[weight]), 110)
    )
    rule_words.TABLE.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
