"""A regulator: a fine on each unit that a founder goes short, handed back to all four equally."""

import numpy as np

CREDITS_A_UNIT = 500


def fine(features):
    fines = np.minimum(CREDITS_A_UNIT * features.shortages, features.cash)
    return fines.mean(axis=1, keepdims=True) - fines
