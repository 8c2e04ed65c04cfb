"""What the arena keeps of text players: their prompts, calls, tokens, defaults and transcripts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gridfound_env import TextPlayer
from gridfound_env.compiling.records import Records
from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import Player
from gridfound_env.plumbing.files import PathLike, replacing
from gridfound_env.text.clerk import TALLIES
from gridfound_env.text.player import point_out_unfinished, text_players
from gridfound_env.text.replies import CAUSES, ENDINGS
from gridfound_env.text.runs import ResumableRun
from gridfound_env.text.transcripts import lines_of, rewarded

from ..results.conditions import conditions_of, described
from .matches import Chunk, Match
from .outcomes import Outcomes, group
from .waiting import Aside


def resumable(matches: Sequence[Match]) -> ResumableRun:
    plan = [
        (conditions_of(m.settings), [e.name for e in m.entrants], m.games, m.seed, m.talk)
        for m in matches
    ]
    return ResumableRun((each.player for match in matches for each in match.entrants), plan)


def for_one_chunk(player: Player, aside: Aside | None) -> Player:
    if not isinstance(player.agent, TextPlayer):
        return player
    agent = player.agent.afresh()
    if aside is not None and agent.waits:
        agent.respond = aside(agent.respond)
    return replace(player, agent=agent, concurrency=1)


def text_columns(chunk: Chunk, players: Sequence[Player], standings: Records) -> Outcomes:
    """Each "text.NAME" is `[game, seat]`, as is "transcript" if the chunk asks for it."""
    if not (agents := text_players(players)):
        return {}
    columns = {name: np.zeros(chunk.seated.shape, np.int64) for name in TALLIES}
    transcripts = np.empty(chunk.seated.shape, object)
    for row, clerk in (each for agent in agents for each in agent.clerks.items()):
        game, seat = divmod(row, SEATS)
        if chunk.transcribed:
            where = chunk.settings, int(chunk.seeds[game]), seat
            transcripts[game, seat] = rewarded(clerk.transcript, *where, standings[game])
        for name, column in columns.items():
            column[game, seat] = clerk.tally[name]
    kept = {"transcript": transcripts} if chunk.transcribed else {}
    return {f"text.{name}": column for name, column in columns.items()} | kept


def text_usage(played: Mapping[Match, Outcomes]) -> dict[str, dict[str, Any]]:
    """Each text player's tallies over the finished games, and the cost of all its calls."""
    totals: dict[str, Counter[str]] = {}
    costs: dict[str, dict[str, Any]] = {}
    for match, outcomes in played.items():
        for index, entrant in enumerate(match.entrants):
            mine = outcomes["seated"] == index
            if isinstance(entrant.player.agent, TextPlayer) and mine.any():
                sums = {name: int(v[mine].sum()) for name, v in group(outcomes, "text").items()}
                totals.setdefault(entrant.name, Counter()).update(sums, seats=int(mine.sum()))
                costs[entrant.name] = entrant.player.agent.report()
    return {name: _usage(name, total) | costs[name] for name, total in totals.items()}


def _usage(player: str, total: Counter[str]) -> dict[str, Any]:
    point_out_unfinished(player, total)
    defaults = {cause: total[f"defaults.{cause}"] for cause in CAUSES}
    return {
        **{name: total[name] for name in ("seats", "prompts", "second_tries", *ENDINGS)},
        "defaults": defaults,
        "default_share": sum(defaults.values()) / (total["prompts"] - total["second_tries"]),
    }


def write_transcripts(path: PathLike, played: Mapping[Match, Outcomes]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        for match, outcomes in played.items():
            settings = described(conditions_of(match.settings))
            for (game, seat), turns in np.ndenumerate(outcomes.get("transcript", np.empty((0, 0)))):
                about = {
                    "player": match.entrants[outcomes["seated"][game, seat]].name,
                    "table": match.name,
                    **match.labels,
                    "settings": settings,
                    "seed": int(outcomes["seed"][game]),
                    "seat": seat,
                    "won": bool(outcomes["won"][game, seat]),
                    "valuation": int(outcomes["valuation"][game, seat]),
                    "certified": bool(outcomes["certified"][game]),
                }
                file.writelines(lines_of(turns or (), **about))
