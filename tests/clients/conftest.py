import os
import secrets
import tempfile

import pytest

from clients.chat import reading
from clients.loopback import is_isolated
from gridfound_agents.language import read_positions, write_positions
from language.mock import MockServer

# Ray reads these as it is imported. The second keeps every node on 127.0.0.1.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
# Ray lowers its workers' priority, and then they starve beside other tests.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
# No library reports its use, or looks anything up.
os.environ.update(
    DO_NOT_TRACK="1",
    GRADIO_ANALYTICS_ENABLED="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    PRIME_RUNS_MODE="disabled",
)

NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100 * 2**20}
ATTEMPTS = 3


@pytest.fixture
def new_model():
    """Makes servers on loopback, whose model plays as `reader`."""
    servers = []

    def new():
        servers.append(MockServer())
        servers[-1].usually = reading
        return servers[-1]

    yield new
    for each in servers:
        each.stop()


@pytest.fixture
def model(new_model):
    return new_model()


@pytest.fixture(scope="session")
def positions_file(tmp_path_factory):
    write_positions(path := tmp_path_factory.mktemp("positions") / "test.jsonl", 4, "test")
    return path


@pytest.fixture
def positions(positions_file):
    return read_positions(positions_file)


@pytest.fixture
def ray_cluster(monkeypatch):
    """Two nodes with one CPU each. Connect to `.address`; `.worker_nodes` holds the second."""
    if not is_isolated() and not os.environ.get("GRIDFOUND_RAY_OPEN_NETWORK"):
        pytest.skip(
            "Ray starts only under tests/clients/loopback.py, in a network namespace. "
            "Where there is none, GRIDFOUND_RAY_OPEN_NETWORK=1 starts it anyway"
        )
    import ray

    # Not under tmp_path, since a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        monkeypatch.setenv("RAY_TMPDIR", folder)
        # A token of its own, or Ray would leave one in the home folder.
        monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        cluster = _start_cluster()
        yield cluster
        ray.shutdown()
        cluster.shutdown()


def _start_cluster(attempts=ATTEMPTS):
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        cluster.add_node(**NODE, include_dashboard=False)
        cluster.add_node(**NODE)
    except Exception as error:
        cluster.shutdown()
        # Ray gives a node's agents a fixed 15 s to start, which a busy machine can miss.
        if attempts == 1 or "timed out" not in str(error).lower():
            raise
        return _start_cluster(attempts - 1)
    return cluster
