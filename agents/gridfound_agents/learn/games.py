"""The games in training. Every seat that Python plays moves in lockstep, in one batch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env.batch.kernel import HOLD, LEARNER, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import Floats, Indices
from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import RewardFunction, call_reward
from gridfound_env.game.rollouts import pilot_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import Player
from gridfound_env.plumbing.imports import blaming

from .league import League

# Evaluation keeps below this.
FIRST_TRAINING_SEED = 2**63
TURNS_BETWEEN_SAMPLES = 31


class Decisions(NamedTuple):
    """The learner's seats that must decide now, with a row for each."""

    streams: Indices  # one seat of one game each
    observations: Floats
    masks: NDArray[np.bool_]
    tables: Indices  # places in the league's `tables`
    places: list[tuple[SeatedBatch, Indices]]  # each charter's batch, and its rows

    def states(self) -> Floats:
        """The whole state of the game from each seat's side, for a central critic."""
        return _joined([batch.states(rows) for batch, rows in self.places])

    def advice(self, teacher: Player) -> Indices:
        """A player's actions. A masked-out one gives way to the first that is legal."""
        advice = _actions_of(teacher, self.places)
        return np.where(self.masks[np.arange(len(advice)), advice], advice, self.masks.argmax(1))


class Games:
    """`count` games of each charter, at tables that the league draws, dealt again as they end.

    Call `decisions`, then `step` with an action for each. `terms` are added to the reward. If
    there are `deals`, every game has one of those seeds.
    """

    def __init__(
        self,
        charters: Sequence[Settings],
        count: int,
        league: League,
        terms: Sequence[RewardFunction],
        rng: np.random.Generator,
        teacher: Player | None = None,
        deals: Sequence[int] = (),
    ) -> None:
        self._deals = np.array(deals, np.uint64)
        self.league, self.terms, self._teacher, self._rng = league, terms, teacher, rng
        self.batches = [SeatedBatch(each, count, [None] * SEATS, True) for each in charters]
        self._tables = np.zeros((len(charters), count), np.int64)
        # Rivals that play the learner's orders hold seats as it does, so that compiled code carries
        # their orders out too. Each such seat has its rival's place in this list, counted from 1.
        self._rivals: list[Player] = []
        self._holders = np.zeros((len(charters), count, SEATS), np.int64)
        self.streams = self._tables.size * SEATS
        self.charters_in_play = len(charters)  # the games of any later ones wait
        self._places: list[tuple[SeatedBatch, Indices]] = []
        self._tally = np.zeros((3, len(charters), len(league.tables)))
        for charter, batch in enumerate(self.batches):
            if teacher is not None:
                batch.admit(teacher)
            self._deal(charter, np.arange(count))

    def stagger(self, turns: int) -> tuple[Floats, NDArray[np.bool_]]:
        """Play each game a different way in, and return a sample of what was seen on the way.

        A teacher that is not scripted would be slow, so a founder or random orders stand in for it.
        """
        settings, guide = self.batches[0].settings, self._teacher
        if guide is None or guide.pilot is None:
            name = settings.ruleset.default_table[-1] if guide and not settings.orders else "random"
            guide = Player(name, pilot=pilot_of(settings.ruleset, name))
        ends, seen = self._rng.integers(turns, size=(*self._tables.shape, 1)), []
        for turn in range(turns):
            if turn % TURNS_BETWEEN_SAMPLES == 1:
                seen.append(self.decisions(self.streams))
            self._find(self.streams, ends > turn)
            self.step(_actions_of(guide, self._places))
        self.take_tally()
        return _joined([each.observations for each in seen]), _joined([each.masks for each in seen])

    def decisions(self, most: int) -> Decisions:
        """Seats past the `most` wait for the next call."""
        streams = self._find(most)
        seen = [batch.observe(rows) for batch, rows in self._places]
        observations, masks = map(_joined, zip(*seen, strict=True))
        tables = self._tables.ravel()[streams // SEATS]
        return Decisions(streams, observations, masks.view(bool), tables, self._places)

    def _find(self, most: int, among: Any = None) -> Indices:
        self._places, streams = [], []
        for charter, batch in enumerate(self.batches):
            deciding = batch.deciding & self._learners(charter) & (charter < self.charters_in_play)
            rows = np.flatnonzero(deciding if among is None else deciding & among[charter])[:most]
            self._places.append((batch, rows))
            streams.append(rows + charter * batch.chosen.size)
            most -= len(rows)
        return _joined(streams)

    def _learners(self, charter: int) -> NDArray[np.bool_]:
        return (self.batches[charter].lanes["pilots"] == LEARNER) & (self._holders[charter] == 0)

    def step(self, actions: Indices) -> tuple[Floats, NDArray[np.bool_]]:
        """Every stream's reward, and whether its game ended."""
        start = 0
        for charter, (batch, rows) in enumerate(self._places):
            batch.chosen[:] = HOLD
            if batch.players:
                batch.ask_players()
            for place, rival in enumerate(self._rivals, 1):
                theirs = np.flatnonzero(batch.deciding & (self._holders[charter] == place))
                if len(theirs):
                    batch.chosen.ravel()[theirs] = batch.advise(rival, theirs)
            batch.chosen.ravel()[rows] = actions[start : (start := start + len(rows))]
            if batch.run(batch.settings.reward, Autoreset.OFF.value):
                self._count(charter, lanes := np.flatnonzero(batch.ended))
                self._deal(charter, lanes)
        ended = _joined([batch.ended for batch in self.batches])
        return self._rewards().ravel(), ended.repeat(SEATS)

    def _rewards(self) -> Floats:
        rewards = np.concatenate([batch.rewards for batch in self.batches])
        if (own := self.batches[0].settings.reward_function) or self.terms:
            accounts = _joined([batch.lanes["account"] for batch in self.batches])
        if own:
            with blaming(f"the reward {own.__name__} failed"):
                rewards = call_reward(own, accounts)
        if self.terms:
            rewards += call_reward(lambda of: sum(np.asarray(f(of)) for f in self.terms), accounts)
        return rewards

    def _count(self, charter: int, lanes: Indices) -> None:
        standing = self.batches[charter].lanes["account"]["standing"][lanes]
        won = self._learners(charter)[lanes, standing["leader"]]
        for counts, amounts in zip(self._tally, (1, won, standing["certified"] != 0), strict=True):
            np.add.at(counts[charter], self._tables[charter, lanes], amounts)

    def take_tally(self) -> NDArray[np.float64]:
        """Games, wins and certified districts since the last call, each by charter and table."""
        tally, self._tally = self._tally, np.zeros_like(self._tally)
        return tally

    def _deal(self, charter: int, lanes: Indices) -> None:
        batch = self.batches[charter]
        self._tables[charter, lanes] = drawn = self.league.draw(len(lanes), self._rng)
        seeds: Any = self._rng.integers(FIRST_TRAINING_SEED, 2**64, len(lanes), np.uint64)
        if len(self._deals):
            seeds = self._rng.choice(self._deals, len(lanes))
        # The table's first place takes the seat that the seed gives it.
        places = (np.arange(SEATS) - seeds.view(np.int64)[:, None] % SEATS) % SEATS
        for table in set(drawn.tolist()):
            seats, at = self.league.tables[table].seats, drawn == table
            holders = np.array([self._holder(seat) for seat in seats])
            batch.seat([None if self._holder(seat) else seat for seat in seats], lanes[at])
            self._holders[charter, lanes[at]] = holders[places[at]]
        batch.queue(seeds, lanes)

    def _holder(self, player: Player | None) -> int:
        if not (player and player.policy and player.orders and self.batches[0].settings.orders):
            return 0
        if player not in self._rivals:
            self._rivals.append(player)
        return self._rivals.index(player) + 1

    def close(self) -> None:
        for batch in self.batches:
            batch.close()


def _actions_of(player: Player, places: list[tuple[SeatedBatch, Indices]]) -> Indices:
    if player.pilot is not None:
        return _joined([batch.suggest(rows, player.pilot) for batch, rows in places])
    return _joined([batch.advise(player, rows) for batch, rows in places if len(rows)])


def _joined(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
