"""Players that the tests name as `arena.players:object`, so that any process can find them."""

import os
import random
import signal
import sys
import time
from pathlib import Path

import numpy as np

SHORT = {"rules": {"quarters": 1}}


def passer(observations, masks):
    return masks.argmax(axis=1)


def seeded(observations, masks, seeds):
    return (masks.cumsum(axis=1) > (seeds % masks.sum(axis=1))[:, None]).argmax(axis=1)


def careless(observations, masks):
    """Takes its luck from the global generators."""
    return (masks * (1 + np.random.random(masks.shape) + random.random())).argmax(axis=1)


class Recurrent:
    """Counts each game's decisions, and lets the count choose."""

    def __init__(self):
        self.counts = {}

    def __call__(self, observations, masks, game_ids, episode_starts):
        for game, starts in zip(game_ids, episode_starts, strict=True):
            self.counts[game] = 0 if starts else self.counts[game] + 1
        return seeded(observations, masks, np.array([self.counts[game] for game in game_ids]))


class Adviser:
    def act(self, game, seat):
        return game.suggest(seat, "broker")


def raises(observations, masks):
    raise KeyError("no such layer")


def misshapen(observations, masks):
    return masks


def crashes(observations, masks):
    os.kill(os.getpid(), signal.SIGKILL)


class FailsLate(Adviser):
    """Plays two seeds in each process, and then fails as $FAILURE says."""

    def __init__(self):
        self.deals = 0

    def act(self, game, seat):
        self.deals += game.moment == 1
        if self.deals > 2:
            {"raise": raises, "crash": crashes, "exit": exits}[os.environ["FAILURE"]](None, None)
        return super().act(game, seat)


def exits(observations, masks):
    sys.exit()


def fine(features):
    """A regulator: 50 credits for each unit short, handed back equally."""
    fines = 50 * features.shortages
    return fines.mean(axis=1, keepdims=True) - fines


def lottery(features):
    """A regulator that would never repeat itself."""
    return np.random.default_rng().integers(-2000, 500, features.cash.shape)


class Stalls(Adviser):
    """Plays two seeds in each process, then leaves a file in $STALLED and waits for Ctrl-C."""

    def __init__(self):
        self.deals = 0

    def act(self, game, seat):
        self.deals += game.moment == 1
        if self.deals > 2:
            Path(os.environ["STALLED"], str(os.getpid())).touch()
            time.sleep(600)
        return super().act(game, seat)
