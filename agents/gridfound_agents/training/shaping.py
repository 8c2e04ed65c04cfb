"""Credit for the output that a founder's pods have yet to make.

A pod costs more than it books at, so a learner without a teacher is punished for building long
before it is paid. As a potential, the credit adds nothing to a whole game's reward.
"""

from gridfound_env import Layout
from gridfound_env.core.records import Floats
from gridfound_env.core.rewards import CREDITS_PER_POINT

# Grant, land auction and shift.
PHASES_BEFORE_PRODUCTION = 3


def coming_output(layout: Layout, observations: Floats) -> Floats:
    """The observer's usual output at today's prices, for every production to come."""

    def read(block: str, name: str) -> Floats:
        return layout.feature(observations, block, name) * layout.feature(layout.scale, block, name)

    quarterly = (read("founders", "usual_output")[:, 0] * read("district", "price")).sum(axis=1)
    this_quarter = read("district", "phase")[:, :PHASES_BEFORE_PRODUCTION].sum(axis=1)
    productions = read("district", "quarters_left")[:, 0] + this_quarter
    return quarterly * productions / CREDITS_PER_POINT
