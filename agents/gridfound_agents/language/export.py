"""Players' games as prompts and orders, for training language models."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from gridfound_env import TextPlayer
from gridfound_env.core.board import SEATS
from gridfound_env.envs.common import following_seed
from gridfound_env.envs.learner import rivals_of
from gridfound_env.game.game import engine_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import as_player
from gridfound_env.players.protocols import Player, PlayerLike
from gridfound_env.players.table import Table
from gridfound_env.plumbing.checks import MAX_SEED, flag, whole
from gridfound_env.plumbing.files import PathLike
from gridfound_env.plumbing.outputs import check_outputs
from gridfound_env.text.orders import require_words
from gridfound_env.text.player import text_players
from gridfound_env.text.runs import ResumableRun
from gridfound_env.text.transcripts import lines_of, rewarded

from ..arena.entrants import Entrants
from ..results.conditions import conditions_of, described
from .lines import write_lines
from .scribe import Scribe
from .translator import Translator

MAX_GAMES = 10**6


def export_games(
    out: PathLike,
    policy: PlayerLike,
    opponents: Sequence[PlayerLike] | PlayerLike | None = None,
    *,
    games: int = 100,
    seed: int = 0,
    all_seats: bool = False,
    progress: Callable[[int], None] | None = None,
    trust_pickle: bool = False,
    trust_code: bool = False,
    **settings: Any,
) -> int:
    """Write a line for each of the policy's turns, or everyone's, and return how many there are.

    After a stop or a failure, `out` holds the games that were finished, if any were.
    """
    checked, finder = Settings(**settings), Entrants(trust_pickle, trust_code)
    require_words(checked.ruleset)
    games, seed = whole(games, "games", 1, MAX_GAMES), whole(seed, "seed", 0, MAX_SEED)
    recorded = SEATS if flag(all_seats, "all_seats") else 1
    with contextlib.closing(finder):
        specs = policy, *rivals_of(opponents, checked.ruleset)
        players = [finder.find(each, checked).player for each in specs]
        players[:recorded] = [in_words(each, checked) for each in players[:recorded]]
        check_outputs([out], finder.files())
        plan = ["export", [e.name for e in players], conditions_of(checked), games, seed]
        run = ResumableRun(players, plan)
        played = (
            list(_play(checked, players, recorded, each, number % SEATS))
            for number, each in enumerate(_seeds(seed, games))
        )
        written = write_lines(out, played, "games", progress)
    run.finish()
    return written


def _seeds(seed: int, games: int) -> Iterator[int]:
    """Those that autoresets would deal, which no evaluation plays."""
    for _ in range(games):
        yield (seed := following_seed(None, seed))


def in_words(player: Player, settings: Settings) -> Player:
    """The player as it is recorded: one that reads prompts and writes replies."""
    if isinstance(player.agent, TextPlayer):
        return player
    writer = Scribe(player) if player.orders else Translator(player)
    return as_player(writer, player.name, settings.ruleset)


def _play(
    settings: Settings, players: list[Player], recorded: int, seed: int, first: int
) -> Iterator[str]:
    """The policy takes the seat `first`, and the others follow it."""
    places = [(seat - first) % SEATS for seat in range(SEATS)]
    seated = [players[place] for place in places]
    agents = {
        seat: agent.afresh()
        for seat, place in enumerate(places)
        for agent in text_players([seated[seat]])
        if place < recorded
    }
    for seat, agent in agents.items():
        seated[seat] = as_player(agent, seated[seat].name, settings.ruleset)
    game = Table.dealt(settings, seed, seated).play_out()
    result, standing = game.result(), engine_of(game).accounts["standing"][0]
    for seat, agent in agents.items():
        yield from lines_of(
            rewarded(agent.clerks[seat].transcript, settings, seed, seat, standing),
            player=seated[seat].name,
            settings=described(conditions_of(settings)),
            seed=seed,
            seat=seat,
            won=result.winner == seat,
            valuation=result.valuations[seat],
            certified=result.certified,
        )
