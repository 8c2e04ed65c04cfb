"""`text_env` as a PettingZoo env, `TextPlayer` as an agent, and the fairness of the two."""

import asyncio
import copy
import pickle

import pytest
from pettingzoo.test import api_test, seed_test

import gridfound_env
from gridfound_agents.arena import evaluate
from gridfound_agents.language.reader import read
from gridfound_env import PlayerError, Replay, TextPlayer, text_env
from text.helpers import MIXED, play

SHORT = {"rules": {"quarters": 2}}
# 1,250 credits, 5 coolant at 30 and 4 power at 25.
OPENING_VALUATION = 1500


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_own_checks_pass():
    api_test(text_env(rules={"quarters": 1}), num_cycles=50)
    seed_test(lambda: text_env(seats=MIXED, rules={"quarters": 1}), num_cycles=20)


@pytest.mark.parametrize("reward", ["wealth", lambda features: features.valuation_change / 1000])
def test_only_the_open_seats_are_agents_and_each_is_paid_its_whole_return(reward):
    env = text_env(seats=["reader", None, "champion", None], reward=reward, **SHORT)
    env.reset(seed=1)
    assert env.agents == ["founder_1", "founder_3"]
    returns, worth = play(env, read)[1], env.game.result().valuations
    expected = {f"founder_{seat}": (worth[seat] - OPENING_VALUATION) / 1000 for seat in (1, 3)}
    assert returns == pytest.approx(expected, abs=1e-4)
    assert "# The game is over" in env.observe("founder_1")


def test_a_text_player_is_asked_the_same_and_plays_the_same_game():
    env, asked = text_env(seats=MIXED, **SHORT), []
    env.reset(seed=6)
    prompts = play(env, read)[0]["founder_0"]
    player = TextPlayer(lambda prompt: asked.append(prompt) or read(prompt))
    replay = Replay.record([player, *MIXED[1:]], 6, **SHORT)
    assert asked == prompts and replay.result == env.game.result()
    assert Replay.of(env.game).game().result() == replay.result


@pytest.mark.parametrize("concurrency", [1, 2])
def test_an_async_function_is_awaited_on_one_loop_even_from_within_another(concurrency):
    loops = set()

    async def respond(prompt):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return read(prompt)

    async def notebook():
        return evaluate(TextPlayer(respond, concurrency), games=2, **SHORT)

    expected = evaluate("reader", games=2, **SHORT)["mean_valuation"]
    assert asyncio.run(notebook())["mean_valuation"] == expected and len(loops) == 1


@pytest.mark.parametrize("reply", [{"claim": "A1"}, b'{"claim": "A1"}', ["a"], iter("a"), 0])
def test_a_reply_that_is_not_text_is_the_programs_mistake_and_no_default(reply):
    with pytest.raises(PlayerError, match="a reply is a str"):
        Replay.record([TextPlayer(lambda prompt: reply), *MIXED[1:]], **SHORT)
    env = text_env(seats=MIXED, **SHORT)
    env.reset(seed=0)
    with pytest.raises(ValueError, match="a reply is a str"):
        env.step(reply)
    assert env.last()[4]["prompts"] == 1
    env.step(None)
    assert env.last()[4]["problem"] == "it held no text"


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_env_does(duplicate):
    env = text_env(seats=[None, None, "broker", "reader"], **SHORT)
    env.reset(seed=2)
    for _ in range(7):
        env.step(read(env.last()[0]))
    assert play(duplicate(env), read) == play(env, read)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"charter": "classic-standard"}, "quick and full"),
        ({"seats": ["broker"] * 4}, "must be None"),
        ({"seats": "broker"}, "list of 4"),
        ({"seat": 1}, "unknown setting"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(ValueError, match=words):
        text_env(**settings)


def test_it_must_be_reset_first():
    env = text_env()
    for use in (env.last, env.agent_iter, lambda: env.step(""), lambda: env.observe("founder_0")):
        with pytest.raises(RuntimeError, match="reset"):
            use()


def test_the_prompts_are_enough_to_win_from_and_defaults_are_not():
    # `str` leaves it the text alone.
    reader = evaluate(TextPlayer(lambda prompt: read(str(prompt))), games=24)
    assert reader["win_rate"] >= 0.2 and reader["illegal_actions"] == 0
    assert reader["text_players"]["TextPlayer"]["second_tries"] == 0
    mute = evaluate(gridfound_env.TextPlayer(lambda prompt: ""), games=8)
    assert mute["win_rate"] == 0 and mute["text_players"]["TextPlayer"]["default_share"] == 1
