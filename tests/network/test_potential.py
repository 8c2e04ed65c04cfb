import numpy as np
import pytest

import gridfound_env
from gridfound_agents.network.nudge import building_progress
from gridfound_agents.network.potential import Potential

LAYOUT = gridfound_env.Game().layout


@pytest.mark.parametrize(("phase", "productions"), [(2, 4), (4, 3)])
def test_shaping_credits_each_production_to_come(phase, productions):
    seen = np.zeros((1, LAYOUT.size), np.float32)
    LAYOUT.feature(seen, "founders", "usual_output")[0, :2] = [[0, 3, 0, 2], [9, 9, 9, 9]]
    LAYOUT.feature(seen, "district", "price")[0] = [30, 40, 50, 100]
    LAYOUT.feature(seen, "district", "quarters_left")[0] = 3
    LAYOUT.feature(seen, "district", "phase")[0, phase] = 1
    own, rival = 3 * 40 + 2 * 100, 9 * 220
    for reward, worth in {
        "wealth": own,
        "lead": own - rival / 3,
    }.items():
        credit = Potential(0.5, reward)(LAYOUT, seen / LAYOUT.scale)
        assert credit[0] == pytest.approx(0.5 * worth * productions / 1000)


def test_the_district_values_utilities_only_up_to_its_needs():
    def credit(power, reliability=0):
        seen = np.zeros((1, LAYOUT.size), np.float32)
        LAYOUT.feature(seen, "founders", "usual_output")[0, 2, 1] = power
        for name, value in {"power_use": 6, "quarters_left": 1, "reliability": reliability}.items():
            LAYOUT.feature(seen, "district", name)[0] = value
        return Potential(1, "district")(LAYOUT, seen / LAYOUT.scale)[0]

    assert credit(8) == pytest.approx(8 * 130 / 4000)
    assert credit(30) - credit(11) == pytest.approx(19 * 10 / 4000)
    assert credit(0, reliability=100) == pytest.approx(5)


def test_the_trend_takes_each_stages_mean_from_the_critic():
    potential, returns = Potential(1, "district"), np.array([10, 14, 3.0])
    targets = potential.absorb(np.array([7, 7, 2]), np.array([1, 1, 1.0]), returns)
    assert targets.tolist() == [-2, 2, 0]
    assert potential.trend[[7, 2, 0]].tolist() == [11 / 2, 2 / 2, 0]


def test_building_progress_grows_from_the_hub_to_the_deployment():
    game = gridfound_env.Game(0)

    def progress_after(*actions):
        for action in actions:
            game.play(0, action)
            while 0 not in game.to_act:
                game.play(game.to_act[0], "pass")
        return building_progress(LAYOUT, game.observe(0)["observation"][None])[0]

    while 0 not in game.to_act:
        game.play(game.to_act[0], f"parcel:E{game.to_act[0]}")
    progress_after("parcel:C7")
    while game.action_names.index("pitch") not in game.legal_actions(0):
        assert progress_after("pass") == 0
    assert progress_after("pod:power") == pytest.approx(np.log2(1 + 0.8 * (1 - 2 / 12)))
    assert progress_after("parcel:C7") == pytest.approx(np.log2(1.8))
    assert progress_after("deploy") == 1


def test_a_new_service_is_more_progress_than_another_pod_of_an_old_one():
    seen = np.zeros((2, LAYOUT.size), np.float32)
    scale = LAYOUT.feature(LAYOUT.scale, "founders", "sites")[0]
    LAYOUT.feature(seen, "founders", "sites")[:, 0] = np.array([[3, 0, 0, 0], [1, 1, 0, 1]]) / scale
    assert building_progress(LAYOUT, seen) == pytest.approx([2, 3])
