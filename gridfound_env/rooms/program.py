"""Any player in a room's seats, answering each question as it comes."""

import secrets

from ..core.board import SEATS
from ..core.turn import PASS
from ..game.game import Game
from ..game.moves import SAY, Event
from ..players.protocols import Player
from ..players.table import Table
from ..plumbing.notices import notice
from ..session.session import ANSWER, HASTY_ANSWER
from . import protocol
from .client import Client

_NOT_OF_THE_GAME = ("opening", "timeout", "refused", "knock")
_LATE = (
    f"seat {{seat}} answered too late, and so passed. A room waits {ANSWER:.0f} seconds, or "
    f"{HASTY_ANSWER:.0f} while a person's clock runs, unless its host gives --no-clock"
)


def rehearse(game: Game, player: Player) -> None:
    """Have all that a room needs compiled, before a clock runs. A user's own code is not asked."""
    copy = game.redeal(0, 0)
    while not copy.is_over and copy.view(0)["phase"] == "talk":
        copy.play(copy.to_act[0], PASS)
    seat = copy.to_act[0] if copy.to_act else 0
    copy.refusal(seat, "pass")
    copy.observe(seat)
    if player.pilot is not None or hasattr(player.policy or player.agent, "explain"):
        Table(copy, [player] * SEATS).ask(seat)


def play_on(client: Client, player: Player) -> None:
    """Until the game is over. A pass that the player did not choose is pointed out."""
    table: Table | None = None
    events: list[Event] = []
    told = 0
    while True:
        client.wait_until(lambda: client.asks or client.view()["result"])
        # A player that has fallen behind skips the questions that are closed by now.
        client.update(0)
        if client.view()["result"]:
            return
        if not client.asks:
            continue
        for event in client.news():
            if event["event"] == "timeout" and event["seat"] in client.seats:
                notice(_LATE.format(seat=event["seat"]))
            if event["event"] == "opening":
                events.clear()
            elif event["event"] not in _NOT_OF_THE_GAME:
                events.append(event)
        ask = client.asks.pop(0)
        # The room's redeal has a seed that rivals know, and with it a sampling player's dice.
        game = client.restored(ask.position).redeal(ask.seat, secrets.randbits(64))
        table = table or Table(game, [player] * SEATS)
        table.go_on_with(game, ask.seat)
        table.tell(events[told:])
        told = len(events)
        client.request(protocol.Answer, ask.seat, ask.number, *_answer(client, table, ask.seat))


def _answer(client: Client, table: Table, seat: int) -> tuple[int | str, protocol.Arguments | None]:
    """As at any table, what the rules refuse counts as `pass`."""
    while isinstance(answer := table.ask(seat), tuple) and answer[0] == SAY:
        if not table.play(seat, answer, skip=False):
            return _refused(seat)
        client.say(seat, answer[1]["text"], answer[1]["to"])
    if not table.play(seat, answer, skip=False):
        return _refused(seat)
    return answer if isinstance(answer, tuple) else (answer, None)


def _refused(seat: int) -> tuple[int, None]:
    notice(f"seat {seat} gave an answer that the rules refuse, and so passed")
    return PASS, None
