import os
import pickle
import signal
import subprocess
import sys

import gymnasium
import numpy as np
import pygame
import pytest

import gridfound_env
from gridfound_env.compiling.records import to_data
from gridfound_env.envs.multi_agent import AGENTS
from gridfound_env.game.game import engine_of

MAKERS = {
    "aec": (gridfound_env.env, 0),
    "parallel": (gridfound_env.parallel_env, dict.fromkeys(AGENTS, 0)),
    "single": (lambda **given: gymnasium.make("Gridfound-v0", **given).unwrapped, 0),
    "vector": (lambda **given: gymnasium.make_vec("Gridfound-v0", 2, **given), [0, 0]),
    "batch": (lambda **given: gridfound_env.batch_env(2, **given), np.zeros((2, 4), int)),
}


def first_frame(env):
    frame = env.render()
    return frame[0] if isinstance(frame, tuple) else frame


def record(env):
    game = env.game(0) if callable(env.game) else env.game
    return to_data(engine_of(game).ruleset.record, engine_of(game).games[0])


@pytest.mark.parametrize("kind", MAKERS)
def test_rgb_array_draws_fresh_frames_and_changes_nothing(kind):
    pygame.display.quit()  # an earlier test may have opened it
    make, action = MAKERS[kind]
    env, undrawn = make(render_mode="rgb_array"), make()
    env.reset(seed=1), undrawn.reset(seed=1)
    opening = first_frame(env)
    kept = opening.copy()
    for _ in range(8):
        env.step(action), undrawn.step(action)
        frame = first_frame(env)
    assert (frame.shape, frame.dtype) == ((720, 1280, 3), np.uint8)
    assert np.array_equal(opening, kept)
    assert not np.array_equal(opening, frame)
    assert record(env) == record(undrawn)
    assert not pygame.display.get_init()


@pytest.mark.parametrize("kind", MAKERS)
def test_human_draws_by_itself_and_the_env_still_pickles(kind):
    make, action = MAKERS[kind]
    env = make(render_mode="human")
    env.reset(seed=1)
    opening = pygame.image.tobytes(pygame.display.get_surface(), "RGB")
    env.step(action)
    assert pygame.image.tobytes(pygame.display.get_surface(), "RGB") != opening
    assert env.render() is None
    copy = pickle.loads(pickle.dumps(env))
    env.close()
    assert pygame.display.get_surface() is None
    assert record(copy) == record(env)
    copy.step(action)
    assert pygame.display.get_surface() is not None
    copy.close()


def test_drawing_survives_another_library_quitting_pygame():
    env = gridfound_env.env(render_mode="rgb_array")
    env.reset(seed=2)
    env.render()
    pygame.quit()
    env.reset(seed=77)
    env.step(0)
    assert env.render().any()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_human_mode_works_and_play_says_why_it_cannot(tmp_path):
    hidden = ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")
    code = (
        "import signal, gridfound_env, gridfound_agents.cli as cli\n"
        "print(cli.main(['play']), flush=True)\n"
        "env = gridfound_env.env(render_mode='human'); env.reset(); env.step(0)\n"
        "signal.raise_signal(signal.SIGTERM)"
    )
    variables = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(
        [sys.executable, "-c", code], env=variables, cwd=tmp_path, capture_output=True, text=True
    )
    # The window must not make the process deaf to a scheduler's SIGTERM.
    assert (done.returncode, done.stdout) == (-signal.SIGTERM, "2\n")
    assert "there is no display" in done.stderr
    assert not list(tmp_path.iterdir())
