import numpy as np
import pytest

from gridfound_agents.learn import Rollout

VALUES = [5, 50, 7, 1000, 100, 3, 4]


def add_turn(rollout, first, streams, rewards, ended=False):
    """Decisions are numbered from `first`. `ended` is of stream 0."""
    numbers = np.arange(len(streams)) + first
    rollout.add(
        np.array(streams, int), {"number": numbers, "value": np.array(VALUES, float)[numbers]}
    )
    rollout.pay(np.array(rewards, "f4"))
    rollout.end([0] if ended else [])


def filled():
    """Stream 0 makes decisions 0, 2 and 3, its game ending after 2. Stream 1 makes 1 and 4."""
    rollout = Rollout(8, 2)
    add_turn(rollout, 0, [0, 1], [1, 10])
    add_turn(rollout, 2, [0], [2, 20])
    add_turn(rollout, 3, [], [4, 40], True)
    add_turn(rollout, 3, [0, 1], [8, 80])
    return rollout


def returns(rollout, discount=1):
    found = rollout.advantages(rollout["value"], discount, 1) + rollout["value"]
    return dict(zip(rollout["number"][rollout.complete], found[rollout.complete], strict=True))


def test_a_decision_earns_its_own_seats_rewards_until_its_next():
    rollout, last = filled(), 2 + 4 - 7
    assert rollout.complete.tolist() == [0, 1, 2]
    expected = [1 + 0.5 * 7 - 5 + 0.5 * 0.8 * last, 10 + 20 + 40 + 0.5 * 100 - 50, last]
    assert rollout.advantages(rollout["value"], 0.5, 0.8)[:3] == pytest.approx(expected)
    assert returns(rollout, 0.5) == {0: 1 + 0.5 * 6, 1: 70 + 0.5 * 100, 2: 6}


def test_an_unfinished_decision_is_carried_over_with_its_earnings():
    rollout = filled()
    rollout.begin()
    add_turn(rollout, 5, [], [16, 160])
    add_turn(rollout, 5, [0], [0, 0])
    assert returns(rollout) == {3: 8 + 16 + VALUES[5]}
    rollout.begin()
    add_turn(rollout, 6, [1], [0, 0])
    assert returns(rollout) == {4: 80 + 160 + VALUES[6]}


def test_a_column_that_is_no_longer_written_is_no_longer_there():
    rollout = filled()
    rollout["advice"] = np.arange(5)
    rollout.begin()
    add_turn(rollout, 5, [0], [0, 0])
    assert set(rollout) == {"next", "stream", "reward", "number", "value"}
    assert rollout.get("advice") is None


def test_groups_are_evened_out_by_their_own_spread():
    rollout, streams = Rollout(2000, 2000), np.arange(2000)
    rollout.add(streams, {"stage": streams % 2, "advantage": np.resize([2.0, -6, -2, 6], 2000)})
    rollout.end(streams)
    rollout.even_out("advantage", by="stage")
    assert rollout["advantage"][:4] == pytest.approx([1, -1, -1, 1], abs=0.02)


def test_a_sequence_is_one_seats_successive_decisions_in_one_game():
    assert filled().sequences(3).tolist() == [[0, 2, -1], [1, -1, -1]]
