"""What changes as a run goes on. It depends on the step count alone."""

from typing import NamedTuple

from .config import Config

# The share of the learning rate and the entropy bonus that is left at the last step.
FINAL_SHARE = 0.03


class Plan(NamedTuple):
    imitating: bool
    rate: float
    pull: float  # the weight of the teacher's loss
    teacher_moves: float = 0.0  # the share of moves that the teacher makes
    entropy: float = 0.0
    nudge: float = 0.0


def plan_at(config: Config, steps: int) -> Plan:
    if steps < config.imitation_steps:
        done = steps / config.imitation_steps
        # As in DAgger, the learner takes over the moves while the teacher goes on labelling.
        return Plan(True, config.imitation_rate * (1 - 0.8 * done), 1.0, max(1 - 2 * done, 0))
    since = steps - config.imitation_steps
    left = max(_fading(since, config.steps - config.imitation_steps), FINAL_SHARE)
    return Plan(
        imitating=False,
        rate=config.learning_rate * left,
        pull=config.pull * _fading(since, config.pull_steps),
        entropy=max(config.entropy * left, config.entropy_floor),
        nudge=config.nudge * _fading(since, config.nudge_steps),
    )


def _fading(since: int, steps: int) -> float:
    return 1 - since / steps if since < steps else 0
