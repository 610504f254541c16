from pathlib import Path

import pytest

from tests.cases import case_files, player

CASES = [case for path in sorted(Path(__file__).parent.glob("*.test")) for case in case_files.read(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.path.stem}: {case.name}")
def test_case(case, request):
    check(case, update=request.config.getoption("--update-cases"))


def check(case, update=False):
    outputs = player.play(case)
    if update:
        case_files.rewrite(case, outputs)
        return
    expectations = [step for step in case.steps if step.word in case_files.EXPECTATIONS]
    for step, output in zip(expectations, outputs, strict=True):
        assert "\n".join(output) == "\n".join(step.body), f"{case.path.name}:{step.line}"
