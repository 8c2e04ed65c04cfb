"""The game in OpenSpiel, and its bots as our players. Importing this registers `gridfound`."""

from gridfound_env.plumbing.extras import needs

with needs("openspiel"):
    from .bots import BotPlayer, ScriptedEvaluator

__all__ = ["BotPlayer", "ScriptedEvaluator"]
