"""Playing a scored game again from what was answered, which its players might not repeat."""

from collections.abc import Sequence

from gridfound_env import Game
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import game_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import Player
from gridfound_env.players.table import Table

from .outcomes import Outcomes


def restarted(
    settings: Settings, entrants: Sequence[Player], outcomes: Outcomes, index: int
) -> Game:
    """The game of that row, listening, at its first decision."""
    pilots = [entrants[each].pilot for each in outcomes["seated"][index]]
    return game_of(Engine.dealt(settings.seated(pilots), int(outcomes["seed"][index]), True))


def replayed(
    settings: Settings, entrants: Sequence[Player], outcomes: Outcomes, index: int
) -> Game:
    """The game of that row at its end, with its moves and events."""
    if "transfers" in outcomes:
        settings = settings.changed(regulator=outcomes["transfers"][index])
    game = restarted(settings, entrants, outcomes, index)
    play_again(game, entrants, outcomes, index)
    return game


def play_again(game: Game, entrants: Sequence[Player], outcomes: Outcomes, index: int) -> None:
    players = [entrants[each] for each in outcomes["seated"][index]]
    table, answers = Table(game, players), [iter(each) for each in outcomes["answers"][index]]
    # A scripted player's answers are kept only where a control of talk may have changed them.
    scripts = [
        None if player.pilot is None or kept else player.name
        for player, kept in zip(players, outcomes["answers"][index], strict=True)
    ]
    while not game.is_over:
        taken = [
            (seat, game.suggest(seat, script) if (script := scripts[seat]) else next(answers[seat]))
            for seat in game.to_act
        ]
        for seat, answer in taken:
            table.play(seat, answer)
    if list(game.result().valuations) != outcomes["valuation"][index].tolist():
        raise RuntimeError(f"the game with seed {game.seed} did not replay as it was scored")
