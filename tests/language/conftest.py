import functools
import os

import httpcore2
import pytest

from gridfound_agents.language import make_positions
from language.mock import KEY, MockServer

# Each new client would read the system's certificates again, which is slower than most tests.
shared_ssl_context = functools.cache(httpcore2.default_ssl_context)


@pytest.fixture(scope="session")
def lines():
    """Graded positions."""
    return list(make_positions(12))


@pytest.fixture
def new_server():
    servers = []
    yield lambda: servers.append(MockServer()) or servers[-1]
    for each in servers:
        each.stop()


@pytest.fixture
def server(new_server, tmp_path, monkeypatch):
    """A server on loopback that plays as `reader`, and an environment that names it."""
    for name in [name for name in os.environ if name.startswith("GRIDFOUND_LLM_")]:
        monkeypatch.delenv(name)
    mock = new_server()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRIDFOUND_LLM_URL", mock.url)
    monkeypatch.setenv("GRIDFOUND_LLM_KEY", KEY)
    # Not by its variable, which would move the compiled rules too.
    monkeypatch.setattr("gridfound_env.text.runs.cache_folder", lambda: tmp_path / "own")
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
    monkeypatch.setattr(httpcore2, "default_ssl_context", shared_ssl_context)
    return mock
