"""One game as readable text. `make golden` runs this file to rewrite tests/golden/."""

import hashlib
import itertools
from pathlib import Path

from gridfound_env import Game
from gridfound_env.game.game import engine_of
from gridfound_env.game.rulesets import CHARTERS
from properties.helpers import mixed_action

GOLDEN = Path(__file__).parents[1] / "golden"
SEED = 1983


def playthrough(observe_every=1, **settings):
    """Each choice other than `pass`, each event, and every so often the whole position.

    The digests cover all that learners were shown since the deal.
    """
    game = Game(SEED, **settings)
    events, shown = game.listen(), hashlib.sha256()
    for instant in itertools.count():
        if instant % 150 == 0 or game.is_over:
            shown.update(game.state().tobytes())
            yield f"\n{game.text()}Observations and masks so far: {shown.hexdigest()[:16]}\n"
        if game.is_over:
            return
        moment, choices = game.moment, []
        for seat in game.to_act:
            for array in game.observe(seat).values() if instant % observe_every == 0 else ():
                shown.update(array.tobytes())
            action = mixed_action(game, seat)
            choices += [f"{seat} {game.action_names[action]}"] if action else []
            game.play(seat, action)
        if choices:
            yield f"{moment}: {', '.join(choices)}"
        for line, run in itertools.groupby(map(describe, events)):
            times = len(list(run))
            yield f"    {line}" + (f" ×{times}" if times > 1 else "")
        events.clear()


def describe(event):
    obvious = ("event", "seen_by") + ("quarter",) * (event["event"] not in ("quarter", "account"))
    values = [f"{key}={value}" for key, value in event.items() if key not in obvious]
    return " ".join([event["event"], *values])


def golden(charter):
    """The playthrough, then whole games that pin each scripted profile's play."""
    lines = list(playthrough(charter=charter))
    for profile in ("random", *engine_of(Game(charter=charter)).ruleset.profiles):
        for seed in range(2):
            lines.append(f"Seed {seed}, {profile}: {Game(seed, charter=charter).rollout(profile)}")
    return "\n".join(lines).lstrip() + "\n"


if __name__ == "__main__":
    for name in CHARTERS:
        (GOLDEN / f"{name}.txt").write_text(golden(name), "utf-8", newline="\n")
