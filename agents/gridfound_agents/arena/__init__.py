"""How good is a policy? Duplicate play, suites, studies and tournaments, with honest intervals."""

from .api import evaluate, mix, tournament

__all__ = ["evaluate", "mix", "tournament"]
