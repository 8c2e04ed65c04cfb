"""What the arena keeps of text players: their prompts, calls, tokens, defaults and transcripts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gridfound_env import TextPlayer
from gridfound_env.compiling.records import Records
from gridfound_env.core.board import SEATS
from gridfound_env.players.parts import PARTS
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
    if player.parts:
        members = {each.name: for_one_chunk(each, aside) for each in player.members}
        return replace(player, parts=tuple((part, members[e.name]) for part, e in player.parts))
    if not isinstance(player.agent, TextPlayer):
        return player
    agent = player.agent.afresh()
    if aside is not None and agent.waits:
        agent.respond = aside(agent.respond)
    return replace(player, agent=agent, concurrency=1)


def text_columns(chunk: Chunk, players: Sequence[Player], standings: Records) -> Outcomes:
    """Each "text.NAME" is `[game, seat, member]`. "transcript", if asked for, is `[game, seat]`."""
    if not text_players(players):
        return {}
    shape = *chunk.seated.shape, len(PARTS) + 1
    columns = {name: np.zeros(shape, np.int64) for name in TALLIES}
    transcripts = np.empty(chunk.seated.shape, object)
    for (game, seat), index in np.ndenumerate(chunk.seated):
        turns = []
        for place, _, agent in _speakers(players[int(index)]):
            if clerk := agent.clerks.get(game * SEATS + seat):
                turns += clerk.transcript
                for name, column in columns.items():
                    column[game, seat, place] = clerk.tally[name]
        if turns and chunk.transcribed:
            turns.sort(key=lambda turn: (turn.moment, turn.prompt.question != "talk"))
            where = chunk.settings, int(chunk.seeds[game]), seat
            transcripts[game, seat] = rewarded(turns, *where, standings[game])
    kept = {"transcript": transcripts} if chunk.transcribed else {}
    return {f"text.{name}": column for name, column in columns.items()} | kept


def _speakers(player: Player) -> Iterator[tuple[int, str, TextPlayer]]:
    """Those of its members that play in words, each with its place among them and its name."""
    for place, member in enumerate(player.members):
        if isinstance(member.agent, TextPlayer):
            yield place, member.name, member.agent


def text_usage(played: Mapping[Match, Outcomes]) -> dict[str, dict[str, Any]]:
    """Each text player's tallies over the finished games, and the cost of all its calls."""
    totals: dict[str, Counter[str]] = {}
    costs: dict[str, dict[str, Any]] = {}
    for match, outcomes in played.items():
        for index, entrant in enumerate(match.entrants):
            mine, columns = outcomes["seated"] == index, group(outcomes, "text")
            for place, name, agent in _speakers(entrant.player) if mine.any() else ():
                sums = {tally: int(each[mine, place].sum()) for tally, each in columns.items()}
                totals.setdefault(name, Counter()).update(sums, seats=int(mine.sum()))
                costs[name] = agent.report()
    return {name: _usage(name, total) | costs[name] for name, total in totals.items()}


def _usage(player: str, total: Counter[str]) -> dict[str, Any]:
    point_out_unfinished(player, total)
    defaults = {cause: total[f"defaults.{cause}"] for cause in CAUSES}
    return {
        **{name: total[name] for name in ("seats", "prompts", "second_tries", *ENDINGS)},
        "defaults": defaults,
        "default_share": sum(defaults.values()) / max(total["prompts"] - total["second_tries"], 1),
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
