"""A policy on arrays: pitch for cash whenever it can, and otherwise act at random.

python evaluate.py --policy examples/array_policy.py:policy
"""

import numpy as np

import gridfound_env

PITCH = gridfound_env.Game().action_names.index("pitch")


def policy(observations, masks, seeds):
    # `seeds` has a number for each row. Luck taken from it is the same on every run.
    nth = seeds % masks.sum(axis=1)
    at_random = (masks.cumsum(axis=1) > nth[:, None]).argmax(axis=1)
    return np.where(masks[:, PITCH], PITCH, at_random)
