"""`evaluate.py --ray` on a two-node cluster of the test's own."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from gridfound_agents.arena import evaluate, mix, tournament
from gridfound_env import PlayerError
from waiting import wait_until

ROOT = Path(__file__).parents[2]
SHORT = {"rules": {"quarters": 1}}
# Stochastic. On a node that has a file named after it, it leaves a sign and waits to be killed.
# The other node waits for that sign, or it might play every game before its neighbour is up.
POLICY = """
import pathlib, sys, time

def policy(observations, masks, seeds):
    ray, here = sys.modules.get("ray"), pathlib.Path(__file__).parent
    if ray and ray.is_initialized():
        if (here / ray.get_runtime_context().get_node_id()).exists():
            (here / "caught").touch()
            time.sleep(600)
        while not (here / "caught").exists():
            time.sleep(0.1)
    return (masks.cumsum(axis=1) > (seeds % masks.sum(axis=1))[:, None]).argmax(axis=1)
"""


def numbers(results):
    return {name: value for name, value in results.items() if name != "versions"}


def test_a_suite_gives_the_local_numbers_though_a_node_dies_midway(ray_cluster, tmp_path):
    (tmp_path / "mine.py").write_text(POLICY)
    policy = f"{tmp_path / 'mine.py'}:policy"
    # Paths are stored from the folder of the results.
    local = evaluate(policy, suite="heldout", games=70, json=tmp_path / "local.json", **SHORT)

    (doomed,) = ray_cluster.worker_nodes
    (tmp_path / doomed.node_id).touch()
    command = [sys.executable, ROOT / "evaluate.py", "--policy", policy, "--suite", "heldout"]
    command += ["--games", "70", "--rule", "quarters=1", "--json", tmp_path / "out.json"]
    process = subprocess.Popen([*command, "--ray", ray_cluster.address])
    try:
        wait_until((tmp_path / "caught").exists, process, "the second node got a game")
        ray_cluster.remove_node(doomed, allow_graceful=False)
        assert process.wait(timeout=300) == 0
    finally:
        process.kill()
    assert numbers(json.loads((tmp_path / "out.json").read_text())) == numbers(local)


def test_tournaments_and_errors_come_back_from_a_cluster(ray_cluster):
    def passer(observations, masks):
        return masks.argmax(axis=1)

    def broken(observations, masks):
        raise KeyError("no such layer")

    field = ["broker", passer, "random", "planner:4", "systems"]
    spread = tournament(field, games=24, ray=ray_cluster.address, **SHORT)
    assert numbers(spread) == numbers(tournament(field, games=24, **SHORT))
    with pytest.raises(PlayerError, match=r"^broken failed in the game with seed \d+, at seat \d"):
        evaluate(broken, games=4, ray=ray_cluster.address)


def test_studies_give_the_local_numbers_on_a_cluster(ray_cluster, tmp_path):
    def studies(ray):
        given = {"games": 6, "ray": ray, "by_quarter": tmp_path / f"{bool(ray)}.csv", **SHORT}
        sweep = {"regulator": [None, lambda features: -features.cash // 10]}
        found = (
            mix("broker", "random", **given),
            evaluate(["broker", "random"], sweep=sweep, **given),
        )
        return list(map(numbers, found)), given["by_quarter"].read_text()

    assert studies(ray_cluster.address) == studies(None)


def test_a_wrong_address_fails_at_once():
    with pytest.raises(ValueError, match="HOST:PORT"):
        evaluate("broker", ray="127.0.0.1")
    with socket.socket() as closed, pytest.raises(ConnectionError, match="no Ray cluster answers"):
        closed.bind(("127.0.0.1", 0))
        evaluate("broker", ray=f"127.0.0.1:{closed.getsockname()[1]}")
