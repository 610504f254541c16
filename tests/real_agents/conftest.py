import pytest

from tests.real_agents.harness import AGENTS


@pytest.fixture(params=AGENTS)
def agent(request, home):
    return AGENTS[request.param]()
