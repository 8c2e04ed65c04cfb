"""Self-play MaskablePPO through SuperSuit, on the Parallel environment in orders.

pip install supersuit
python examples/supersuit_sb3.py --steps 500000
python evaluate.py --policy supersuit_sb3.zip --trust-pickle --opponents random random random
"""

import argparse

import supersuit
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnvWrapper, VecMonitor

import gridfound_env


class Masked(VecEnvWrapper):
    """Shows the network only the vector, and gives MaskablePPO the mask when it asks."""

    def __init__(self, venv):
        super().__init__(venv, venv.observation_space["observation"])

    def reset(self):
        return self._split(self.venv.reset())

    def step_wait(self):
        seen, rewards, dones, infos = self.venv.step_wait()
        for info in infos:
            if "terminal_observation" in info:
                info["terminal_observation"] = info["terminal_observation"]["observation"]
        return self._split(seen), rewards, dones, infos

    def _split(self, seen):
        self._masks = seen["action_mask"]
        return seen["observation"]

    def get_attr(self, attr_name, indices=None):
        return [getattr(self.venv, attr_name)] * self.num_envs

    def has_attr(self, attr_name):
        return attr_name == "action_masks"

    def env_method(self, method_name, *args, **kwargs):
        return {"action_masks": self._masks}[method_name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500_000, help="counting all four seats")
    parser.add_argument("--games", type=int, default=8, help="played at once")
    arguments = parser.parse_args()

    # Do not reset it first: copies of an environment that has a seed all deal the same games.
    env = supersuit.pettingzoo_env_to_vec_env_v1(
        gridfound_env.parallel_env(orders=True, strict=True)
    )
    env = supersuit.concat_vec_envs_v1(env, arguments.games, base_class="stable_baselines3")
    env = VecMonitor(Masked(env))
    model = MaskablePPO("MlpPolicy", env, 1e-3, n_steps=256, batch_size=512, n_epochs=2, gamma=1.0)
    model.learn(arguments.steps)
    model.save("supersuit_sb3.zip")
    returns = [episode["r"] for episode in model.ep_info_buffer]
    print(f"last {len(returns) // 4} games, mean return {sum(returns) / max(len(returns), 1):.2f}")


if __name__ == "__main__":
    main()
