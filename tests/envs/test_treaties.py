"""`treaties=True` appends to v0, and changes nothing for those who stay silent."""

import random

import gymnasium
import numpy as np
import pytest

import gridfound_env
from envs.helpers import any_legal, seeded
from gridfound_env import Game, Replay
from properties.helpers import meddle, play_on, record

PLAIN = Game(0)
WIDTH, ACTIONS = PLAIN.layout.size, len(PLAIN.action_names)


@pytest.mark.parametrize("charter", ["quick", "full"])
def test_with_everyone_silent_a_seed_and_its_moves_give_v0s_game(charter):
    plain, silent = Game(4, charter=charter), Game(4, charter=charter, treaties=True)
    assert silent.action_names[:ACTIONS] == plain.action_names
    for seat, action in play_on(Game(4, charter=charter)):
        while silent.view(None)["phase"] == "talk" if silent.to_act == (0, 1, 2, 3) else False:
            for each in range(4):
                silent.play(each, "pass")
        ours, theirs = silent.observe(seat), plain.observe(seat)
        assert (ours["observation"][:WIDTH] == theirs["observation"]).all()
        assert ours["action_mask"].tolist() == [*theirs["action_mask"], *[0] * 38]
        assert silent.play(seat, action) and plain.play(seat, action)
    assert (silent.result(), silent.moment) == (plain.result(), plain.moment)


def test_a_policy_made_for_v0_is_deaf_and_mute_and_plays_as_it_did():
    def valuations(**settings):
        widths = set()

        def policy(observations, masks, seeds):
            widths.add((observations.shape[1], masks.shape[1]))
            return seeded(observations, masks, seeds)

        policy.additions = ()
        env = gridfound_env.batch_env(4, [policy, policy, "broker", None], beat=10, **settings)
        output, rng = env.reset(seed=0), np.random.default_rng(0)
        games = {}
        while len(games) < 4:
            masks = output.masks.copy()
            masks[..., 1:ACTIONS] = 0  # the caller's seat only talks
            output = env.step(any_legal(masks, rng) * (masks.shape[-1] > ACTIONS))
            for index, result in output.results.items():
                games.setdefault(index, result.valuations)
        assert widths == {(WIDTH, ACTIONS)}
        return games

    assert valuations(treaties=True) == valuations()


def test_every_pledge_falls_due_and_a_saved_game_and_a_replay_hold_them(tmp_path):
    game = Game(2, treaties=True, beat=10)
    events, rng = game.listen(), random.Random(0)
    for step, _ in enumerate(meddle(game, rng)):
        if step % 40 == 0:
            game.save(tmp_path / "game.json")
            assert record(Game.load(tmp_path / "game.json")) == record(game)
    said = {
        name: sorted(
            (e["quarter"], e["seat"], e["kind"], str(e["good"]), str(e["rival"]))
            for e in events
            if e["event"] == name
        )
        for name in ("pledge", "pledge_due")
    }
    assert said["pledge"] and said["pledge"] == said["pledge_due"]
    Replay.of(game).save(tmp_path / "replay.json")
    assert record(Replay.load(tmp_path / "replay.json").game()) == record(game)


def test_the_id_has_pledges_on_and_they_follow_the_rules_in_force():
    env = gymnasium.make("GridfoundTreaties-v0", observe_rules=True).unwrapped
    observation, _ = env.reset(seed=0)
    ruled = Game(0, observe_rules=True).layout.size
    assert len(observation["observation"]) == ruled + Game(0, treaties=True).layout.size - WIDTH
    assert observation["action_mask"][env.game.action_names.index("pledge:grid")]


def test_a_classic_charter_has_no_pledges():
    with pytest.raises(ValueError, match="treaties"):
        Game(0, charter="classic-standard", treaties=True)
