import itertools

import numpy as np
import pytest

import gridfound_env
from gridfound_agents.algorithms import ppo
from gridfound_agents.learn import (
    Decisions,
    entropy_and_log_probs,
)
from gridfound_agents.shaping import Shaper
from runs.helpers import (
    NETWORKS,
    SHORT,
    run_of,
)


@pytest.mark.parametrize("network", ["", f"{NETWORKS}:Remembering"])
def test_self_play_learns_from_every_decision_exactly_once(network):
    run = run_of(opponents=["self"], network=network, **SHORT)
    experience, numbers, used = run.experience(), itertools.count(), []
    numbering = {"number": lambda decisions: [next(numbers) for _ in decisions.streams]}
    for _ in range(8):
        rollout = experience.collect(512, numbering)
        for batch in experience.minibatches(256, sequence=3):
            used += batch["number"].tolist()
            # With the weights unchanged, replaying a sequence must give what was seen in play.
            logits, values = batch.replay(run.model)
            _, taken = entropy_and_log_probs(logits, batch["mask"], batch["action"])
            np.testing.assert_allclose(taken.detach(), batch["log_prob"], atol=0.05)
            np.testing.assert_allclose(values.detach(), batch["value"], atol=0.05)
    waiting = np.delete(rollout["number"], rollout.complete)
    assert 0 < len(waiting) <= 16 * 4
    assert sorted([*used, *waiting]) == list(range(8 * 512))
    assert rollout["reward"].any()


def taught(**keys):
    """A long rollout of a scripted founder's play, which no key changes."""
    game = {"rules": {"quarters": 2}}
    run = run_of(opponents=["self"], width=2, games=4, rollout=4096, game=game, **keys)
    teacher = run.player("frontier")
    columns = {"advice": lambda decisions: decisions.advice(teacher), "state": Decisions.states}
    return run.experience(teacher).collect(4096, columns, follow=1)


def test_the_trainer_pays_what_a_shaper_adds_for_any_other_library():
    shaping = {"shaping": 0.8, "nudge": 1.5, "nudge_steps": 10**12}
    plain, shaped = taught(), taught(**shaping)
    rows = np.flatnonzero(shaped["stream"] == 0)
    ended, seen = shaped["next"][rows] == -1, shaped["observation"][rows]
    shaper = Shaper(**shaping)
    shaper.reset(gridfound_env.Game().layout, seen[0])
    extras = [shaper(seen[place + 1], ended[place])[0] for place in range(len(rows) - 1)]
    assert ended.any() and shaped["nudge"][rows].any()
    np.testing.assert_allclose((shaped["reward"] - plain["reward"])[rows[:-1]], extras, atol=1e-4)


def test_each_decision_in_a_shift_is_charged_for():
    plain, charged = taught(), taught(shift_charge=0.25)
    in_shift = gridfound_env.Game().layout.feature(plain["observation"], "district", "phase")[:, 2]
    assert 0 < in_shift.mean() < 1
    assert plain["reward"] - charged["reward"] == pytest.approx(0.25 * in_shift, abs=1e-6)


def test_a_column_can_hold_the_state():
    rollout, space = taught(), gridfound_env.batch_env(1).state_space
    assert rollout["state"].shape == (4096, *space.shape)
    assert all(map(space.contains, rollout["state"][::100]))


def quick_flag():
    layout = gridfound_env.Game().layout
    return layout.blocks["district"].start + layout.columns["district"]["quick"].start


def test_a_recurrent_opponent_has_its_own_id_in_each_charter_and_in_evaluation(tmp_path):
    (tmp_path / "rival.py").write_text(
        "SEEN = {}\n"
        "def rival(observations, masks, game_ids, episode_starts):\n"
        "    for each in game_ids[episode_starts].tolist():\n"
        "        SEEN.pop(each, None)\n"
        "    for row, each in zip(observations, game_ids.tolist()):\n"
        f"        assert SEEN.setdefault(each, row[{quick_flag()}]) == row[{quick_flag()}]\n"
        "    return masks.argmax(axis=1)\n"
    )
    rival = f"{tmp_path}/rival.py:rival"
    run = run_of(
        charters=["quick", "full"], opponents=[rival], steps=512, evaluation_games=4, **SHORT
    )
    ppo.learn(run)
    seen = run.league.fixed[0].seats[1].policy.__globals__["SEEN"]
    assert set(seen.values()) == {0, 1}


def test_the_later_charters_wait_for_their_step():
    both = {"charters": ["quick", "full"], "charters_start": 1024, "steps": 2048}
    run = run_of(opponents=["self"], imitation_steps=0, evaluation_games=4, **SHORT | both)
    experience, played = run.experience(), []
    while steps := run.next_rollout():
        streams = experience.collect(steps)["stream"]
        played.append(set((streams // (8 * 4)).tolist()))
        run.progress.steps += steps
    assert played == [{0}, {0}, {0, 1}, {0, 1}]
