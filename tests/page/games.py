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


def play_on(game, until=lambda view: False):
    while not game.is_over and not until(game.view(None)):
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
