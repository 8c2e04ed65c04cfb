"""The peers' side of the comparison. It runs in their own environment."""

import os
import random
import time
from functools import partial
from typing import Any

from timing import Trial, aec_random_play, serve, timed

PGX_BATCH = 1024
os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"


def connect_four() -> Trial:
    from pettingzoo.classic.connect_four import connect_four

    return aec_random_play(connect_four.env())


def hanabi() -> Trial:
    import pyspiel

    game, rng = pyspiel.load_game("hanabi"), random.Random(0)

    def play() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, odds = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(rng.choices(outcomes, odds)[0])
                continue
            state.observation_tensor()
            legal = state.legal_actions()
            state.apply_action(legal[int(rng.random() * len(legal))])
            steps += 1
        return steps

    return timed(play)


def pgx_batch(name: str) -> Trial:
    """Only the step is timed, as on our side. Finished games are dealt again inside it."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(name)
    step, choose = jax.jit(jax.vmap(auto_reset(env.step, env.init))), jax.jit(act_randomly)
    key: Any = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, PGX_BATCH))

    def trial() -> tuple[int, float]:
        nonlocal key, state
        key, for_actions, for_dice = jax.random.split(key, 3)
        inputs = choose(for_actions, state.legal_action_mask), jax.random.split(for_dice, PGX_BATCH)
        jax.block_until_ready(inputs)
        start = time.perf_counter()
        state = jax.block_until_ready(step(state, *inputs))
        return PGX_BATCH, time.perf_counter() - start

    return trial


def envpool_batch(name: str) -> Trial:
    """Only the step is timed, as on our side. The step after a game's end only deals."""
    import envpool
    import numpy as np

    env, rng = envpool.make_gymnasium(name, num_envs=256, num_threads=1), np.random.default_rng(0)
    info, over = env.reset()[1], np.zeros(256, bool)

    def trial() -> tuple[int, float]:
        nonlocal info, over
        masks, steps = info["legal_action_mask"], int((~over).sum())
        actions = (rng.random(masks.shape) * masks).argmax(axis=1).astype(np.int32)
        start = time.perf_counter()
        _, _, over, _, info = env.step(actions, info["env_id"])
        return steps, time.perf_counter() - start

    return trial


def catanatron() -> Trial:
    from catanatron import Color, Game, RandomPlayer

    random.seed(0)

    def play() -> int:
        Game([RandomPlayer(colour) for colour in Color]).play()
        return 1

    return timed(play)


if __name__ == "__main__":
    serve(
        {
            "connect_four": connect_four,
            "hanabi": hanabi,
            "envpool_backgammon": partial(envpool_batch, "Backgammon-v1"),
            "envpool_connect_four": partial(envpool_batch, "ConnectFour-v1"),
            "pgx_backgammon": partial(pgx_batch, "backgammon"),
            "pgx_connect_four": partial(pgx_batch, "connect_four"),
            "catanatron": catanatron,
        }
    )
