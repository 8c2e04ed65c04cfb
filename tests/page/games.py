import base64
import functools
import gzip
import json
import re

from gridfound_agents.language.reader import read
from gridfound_env import Game, Replay, TextPlayer
from gridfound_env.page import prompts_of

TABLE = ("cooperative", "systems", "broker", "frontier")
SEED = 918_273_645
MARKUP = "</script><img src=x onerror=alert(1)><!-- $title &amp;"


def story_in(path):
    packed = re.search(r'id="story"[^>]*>([^<]*)<', path.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def play_on(game, until=None):
    while not game.is_over and not (until and until(game.view(None))):
        seat = game.to_act[0]
        game.play(seat, game.suggest(seat, TABLE[seat]))
    return game


def events_of(replay):
    game = Game(replay.seed, **replay.settings)
    events = game.listen()
    for move in replay.moves:
        game.play(move.seat, move.name)
    assert game.result() == replay.result
    return events


@functools.cache
def talkative():
    """A game and its prompts. Seat 0 is a model that first answers badly, and then chats."""
    said = [{"text": MARKUP}, {"text": "Between us: I will not bid", "to": "founder_2"}]
    replies = iter([lambda orders: MARKUP, lambda orders: json.dumps(orders | {"say": said})])
    model = TextPlayer(lambda prompt: next(replies, json.dumps)(json.loads(read(prompt))))
    replay = Replay.record([model, *TABLE[1:]], SEED, chat=True, rules={"quarters": 2})
    names = ("<b>Ada</b> Ray", "", "", "\u202eZo\0ë")
    return Replay.of(replay.game(), (MARKUP, *TABLE[1:]), names, chat=True), prompts_of(model)


def review_of(replay):
    """A made-up review of seat 0, with three mistakes and one decision that is none."""

    def graded(moment, quarter, kind, subject, regret):
        place = {"moment": moment, "quarter": quarter, "kind": kind, "subject": subject}
        words = {"played": "Offer seat 1 2 power", "best": MARKUP, "reason": "Why not"}
        if kind == "shift":
            effects = [{"when": "Right away", "what": "3 more compute", "gain": True}]
            words |= {"played": "Survey A1", "best": "Build compute on E9", "effects": effects}
        cost = {"regret": regret, "regret_ci": [regret - 50, regret + 50], "mistake": regret > 50}
        return place | words | cost

    return {
        "seat": 0,
        "reviewer": "pioneer",
        "moment": replay.moment,
        "valuations": list(replay.result.valuations),
        "decisions": [
            graded(300, 1, "lot", "B3", 300),
            graded(900, 1, "shift", "", 200),
            graded(950, 1, "shift", "", 20),
            graded(4000, 2, "market", "power", 900),
        ],
        "luck": [{"moment": 2000, "what": "Production", "credits": -400}],
        "chances": [
            {"moment": 1, "chances": [0.25] * 4},
            {"moment": 3000, "chances": [0.1, 0.6, 0.2, 0.1]},
        ],
    }
