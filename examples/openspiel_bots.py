"""OpenSpiel's IS-MCTS as one of our players, and its uniform bot to measure that against.

gridfound evaluate --policy examples/openspiel_bots.py:searcher:30 --games 8
"""

import numpy as np
import pyspiel
from open_spiel.python.algorithms.ismcts import ISMCTSBot, ISMCTSFinalPolicyType

from gridfound_agents.integrations.openspiel import BotPlayer, ScriptedEvaluator

uniform = BotPlayer(lambda game, seat, seed: pyspiel.make_uniform_random_bot(seat, seed))


def searcher(text):
    """The player `searcher:SIMULATIONS`, which runs that many for each decision."""
    simulations = int(text)

    def make_bot(game, seat, seed):
        rng = np.random.RandomState(seed)
        bot = ISMCTSBot(
            game,
            ScriptedEvaluator("frontier"),
            uct_c=1.0,
            max_simulations=simulations,
            random_state=rng,
            # With about as many orders as simulations, counts of visits say little.
            final_policy_type=ISMCTSFinalPolicyType.MAX_VALUE,
        )
        # Left alone, the bot resamples from an unseeded generator.
        bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, rng.uniform))
        return bot

    return BotPlayer(make_bot, reward="lead")
