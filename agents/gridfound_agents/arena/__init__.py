"""How good is a policy? Duplicate play, suites and tournaments, with honest intervals."""

from .api import evaluate, tournament

__all__ = ["evaluate", "tournament"]
