"""An agent that searches: at the last beat of a land auction, it plays out every possible bid.

python evaluate.py --policy examples/search_agent.py:Sniper --compare frontier --games 40
"""


class Sniper:
    def act(self, game, seat):
        view = game.view(seat)
        if view["phase"] != "land_auction" or view["seconds_left"] > game.settings["beat"]:
            return game.suggest(seat, "frontier")
        bids = game.legal_actions(seat)
        return max(bids, key=lambda bid: sum(worth(game, seat, bid, seed) for seed in range(16)))


def worth(game, seat, action, seed):
    world = game.redeal(seat, seed)  # one guess at all that this seat cannot see
    world.play(seat, action)
    return world.rollout("frontier").valuations[seat]
