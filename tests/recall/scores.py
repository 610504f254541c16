"""Recall and capture against the model-labelled sets in `data/`."""

import json
import tomllib
from pathlib import Path
from typing import NamedTuple

from stilltrue import config, ledger
from stilltrue.lessons import capture
from stilltrue.recall import lookup

DATA = Path(__file__).parent / "data"


class Score(NamedTuple):
    right: int
    given: int
    wanted: int
    mistakes: list[str]

    @property
    def precision(self) -> float:
        return self.right / self.given

    @property
    def recall(self) -> float:
        return self.right / self.wanted

    def __str__(self) -> str:
        return (
            f"{self.precision:.0%} precise ({self.right}/{self.given}), {self.recall:.0%} complete "
            f"({self.right}/{self.wanted})"
        )


def _score(cases: dict[str, tuple[set[str], set[str]]]) -> Score:
    pairs = cases.values()
    mistakes = [
        f"{text}: got {sorted(got)}, wanted {sorted(wanted)}" for text, (got, wanted) in cases.items() if got != wanted
    ]
    return Score(
        sum(len(got & wanted) for got, wanted in pairs),
        sum(len(got) for got, _ in pairs),
        sum(len(wanted) for _, wanted in pairs),
        mistakes,
    )


def recall_score(root: Path, tasks: str = "tasks") -> Score:
    data = tomllib.loads((DATA / "recall.toml").read_text())
    for folder in (".stilltrue/workflows", ".serena/memories"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for name, row in data["workflows"].items():
        front = f"cues = {json.dumps(row['cues'])}\nexclude = {json.dumps(row['exclude'])}"
        (root / f".stilltrue/workflows/{name}.md").write_text(f"+++\n{front}\n+++\n# {row['title']}\n")
    for name, text in data["notes"].items():
        (root / f".serena/memories/{name}.md").write_text(text + "\n")
    with ledger.opened(persistent=False) as opened:
        results = {task: lookup.for_task(opened, str(root), task, config.Settings()) for task in data[tasks]}
    return _score(
        {
            task: ({Path(hit.memory.file).stem for hit in result.recalled}, set(data[tasks][task]))
            for task, result in results.items()
        }
    )


def capture_score(file: str = "capture.toml") -> Score:
    data = tomllib.loads((DATA / file).read_text())
    return _score(
        {
            text: ({lesson.kind for lesson in capture.lessons_in(text)}, {kind} - {"nothing"})
            for kind, texts in data.items()
            for text in texts
        }
    )
