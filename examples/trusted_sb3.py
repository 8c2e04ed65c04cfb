"""Save a Stable-Baselines3 model and score it. A .zip can run code, so it must be trusted.

python examples/trusted_sb3.py
python evaluate.py --policy model.zip --trust-pickle
"""

import gymnasium
from sb3_contrib import MaskablePPO

from gridfound_agents.arena import evaluate

env = gymnasium.make("gridfound_env:Gridfound-v0", mask_in="info")
# Far too few steps to learn the game: `train.py` is for that.
MaskablePPO("MlpPolicy", env, n_steps=256, seed=0).learn(256).save("model.zip")

results = evaluate("model.zip", games=16, trust_pickle=True)
print(f"win rate {results['win_rate']:.0%}, illegal actions {results['illegal_actions']}")
