"""An agent that searches: it plays out each profile's pick at a grant, and takes the best.

python evaluate.py --policy examples/search_agent.py:GrantSearcher --games 40
"""

PROFILES = ("cooperative", "systems", "broker", "frontier")


class GrantSearcher:
    def act(self, game, seat):
        if game.view(seat)["phase"] != "grant":
            return game.suggest(seat, "frontier")
        picks = sorted({game.suggest(seat, profile) for profile in PROFILES})
        return max(picks, key=lambda pick: sum(worth(game, seat, pick, n) for n in range(16)))


def worth(game, seat, action, seed):
    world = game.redeal(seat, seed)  # one guess at all that this seat cannot see
    world.play(seat, action)
    return world.rollout("frontier").valuations[seat]
