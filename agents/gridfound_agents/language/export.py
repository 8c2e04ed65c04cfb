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
from gridfound_env.players.lookup import as_player, find_player
from gridfound_env.players.protocols import Player, PlayerLike
from gridfound_env.players.table import Table
from gridfound_env.plumbing.checks import MAX_SEED, flag, whole
from gridfound_env.plumbing.files import PathLike, replacing
from gridfound_env.plumbing.outputs import check_outputs
from gridfound_env.plumbing.stopping import uninterrupted
from gridfound_env.text.orders import require_words
from gridfound_env.text.player import text_players
from gridfound_env.text.runs import ResumableRun
from gridfound_env.text.transcripts import lines_of, rewarded

from ..arena.entrants import Entrants
from ..results.conditions import conditions_of, described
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
        players[:recorded] = [_in_words(each, checked) for each in players[:recorded]]
        check_outputs([out], finder.files())
        plan = ["export", [e.name for e in players], conditions_of(checked), games, seed]
        run = ResumableRun(players, plan)
        written, done, failure = 0, 0, None
        with replacing(out) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
            try:
                while done < games:
                    # The games that autoresets would deal, which no evaluation plays.
                    seed = following_seed(None, seed)
                    lines = list(_play(checked, players, recorded, seed, done % SEATS))
                    with uninterrupted():
                        file.writelines(lines)
                        written, done = written + len(lines), done + 1
                    if progress is not None:
                        progress(1)
            except BaseException as error:
                if isinstance(error, OSError) or not done:
                    raise
                failure = error
    if failure is not None:
        failure.add_note(f"The {done:,} finished games are in {out}")
        raise failure
    run.finish()
    return written


def _in_words(player: Player, settings: Settings) -> Player:
    if isinstance(player.agent, TextPlayer):
        return player
    ruleset = settings.ruleset
    rivals = [find_player(name, ruleset) for name in ruleset.default_opponents]
    return as_player(Translator(player, rivals), player.name, ruleset)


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
