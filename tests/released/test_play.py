"""Released environments play as they did, and what was trained on them still loads."""

import json
from pathlib import Path

import numpy as np
import pytest
from sb3_contrib import MaskablePPO

from gridfound_agents import shipped
from gridfound_env import Game
from released.play import CASES, hashes, opinions

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(
    ("release", "api", "charter", "options"),
    [(release, *case) for release, cases in CASES.items() for case in cases],
)
def test_observations_masks_and_rewards_are_as_released(release, api, charter, options):
    pinned = json.loads((FIXTURES / f"play-{release}.json").read_text())
    assert hashes(api, charter, options) == pinned[f"{api.__name__} {charter}"]


def test_an_archive_of_the_first_release_gives_the_same_actions_and_values():
    model = MaskablePPO.load(FIXTURES / "parcel-policy-1.0.zip", device="cpu")
    game = Game(3)
    for pinned in json.loads((FIXTURES / "parcel-policy-1.0.values.json").read_text()):
        seat = game.to_act[0]
        vector, mask = game.observe(seat).values()
        action, _ = model.predict(vector, action_masks=mask != 0, deterministic=True)
        value = model.policy.predict_values(model.policy.obs_to_tensor(vector)[0]).item()
        assert (action, value) == (pinned["action"], pytest.approx(pinned["value"], abs=1e-4))
        game.play(seat, game.suggest(seat, "frontier"))


@pytest.mark.parametrize("name", ["pioneer", "governor"])
def test_a_network_for_orders_thinks_as_released(name):
    pinned = json.loads((FIXTURES / "networks-1.2.values.json").read_text())
    np.testing.assert_allclose(opinions(getattr(shipped, name)()), pinned[name], atol=1e-3)
