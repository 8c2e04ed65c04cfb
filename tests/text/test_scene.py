"""What a scene reads from the record is what the seat's view says."""

from collections import Counter

from gridfound_env import Game
from gridfound_env.text.scene import Scene


def test_a_scene_agrees_with_its_view():
    game, seen = Game(3, treaties=True, rules={"quarters": 2}), Counter()
    while not game.is_over:
        scene = Scene(game, seat := game.to_act[0])
        view, me, private = scene.view, scene.me, scene.me["private"]
        assert (scene.phase, scene.quarter) == (view["phase"], view["quarter"])
        assert (scene.seconds, scene.seconds_left) == (view["seconds"], view["seconds_left"])
        assert scene.lot == (view["lot"] and view["lot"]["parcel"])
        assert scene.quote == (me["quote"] and (me["quote"]["side"], *private["order"].values()))
        assert scene.offers == [(e["seller"], e["quantity"], e["price"]) for e in private["offers"]]
        assert scene.is_offering == bool(private["proposal"])
        if view["lot"]:
            quoting = (each for each in view["founders"] if each["quote"])
            assert scene.bids == {each["seat"]: each["quote"]["price"] for each in quoting}
        if rover := view["rover"]:
            place = [rover[key] for key in ("x", "y", "at", "destination")]
            assert scene.rover == (*place, bool(rover["towing"]))
            assert scene.packet._asdict() == view["packet"]
        if view["market"]:
            assert (scene.good, scene.stock) == (view["market"]["good"], me["stock"][scene.good])
        seen.update({scene.phase: 1, "offers": len(scene.offers), "quotes": bool(scene.quote)})
        game.play(seat, game.suggest(seat, "random" if seat % 2 else "systems"))
    assert len(+seen) == 8
