"""The parts of learning that know no algorithm. `docs/algorithms.md` describes them."""

from gridfound_env.plumbing.extras import needs

with needs("train"):
    from .actions import entropy_and_log_probs
    from .experience import Batch, Experience
    from .games import Decisions
    from .group import ProcessGroup
    from .league import League
    from .optimiser import Optimiser
    from .rollout import Rollout

__all__ = [
    "Batch",
    "Decisions",
    "Experience",
    "League",
    "Optimiser",
    "ProcessGroup",
    "Rollout",
    "entropy_and_log_probs",
]
