"""Regret and luck, each measured by playing two starts out in the same worlds."""

from collections.abc import Iterator, Sequence

import numpy as np

from gridfound_env.batch.kernel import HOLD, LEARNER
from gridfound_env.compiling.records import Indices, Records, blank
from gridfound_env.core.interface import observe_rows
from gridfound_env.core.rewards import CREDITS_PER_POINT, Account
from gridfound_env.core.ruleset import Ruleset
from gridfound_env.core.turn import ACCEPTED, PASS, SILENT_LOG
from gridfound_env.district.encoding.actions import ACTION_NAMES, PROPOSE
from gridfound_env.district.orders.bids import auction_action
from gridfound_env.district.orders.names import ORDER_NAMES
from gridfound_env.district.words import Phase
from gridfound_env.game.game import engine_of
from gridfound_env.game.moves import Move, exact_command
from gridfound_env.game.rollouts import pilot_of
from gridfound_env.game.settings import Settings

from ..network.potential import SHARES
from ..quantiles import student_quantile
from ..search.guide import Guide
from ..search.playouts import STAGES, Playouts
from ..search.race import best_orders
from ..search.worlds import deal_worlds, joined
from .decisions import Decision, stand, trial_of
from .document import Effect, Graded, Luck
from .reasons import AT_THE_END, LATER, Outlook, consequences, effects_of, holdings, reason
from .steps import Fortune
from .words import ENDINGS, fortune_in_words, job_of, quotes_in_words

# A smaller regret is no mistake, however sure.
LEAST_MISTAKE = 100
FEWEST_WORLDS, GLANCE = 16, 6
LUCK_WORLDS, LUCK_STAGES = 32, 2
# With no more quarters left than this, a world is played to its end, and no critic is asked.
PLAYED_OUT = 6
STRANGER = "veteran"
_WORKS = "build", "refit", "move", "scrap"


class Grader:
    """One seat's reviewer. It draws its worlds in turn from one stream, so no two are alike."""

    def __init__(
        self, guide: Guide, settings: Settings, players: Sequence[str], seat: int, worlds: int
    ) -> None:
        self._guide, self._settings, self._seat, self._worlds = guide, settings, seat, worlds
        self._luck = np.random.default_rng(0)
        self._tables = np.array([self._stand_ins(each) for each in players]).T
        self._tables[:, seat] = LEARNER

    def _stand_ins(self, player: str) -> list[int]:
        """Who plays a rival in even worlds, and in odd ones. A script plays itself.

        Were every stranger played by the reviewer, its quirks would be blamed on the seat.
        """
        ruleset = self._settings.ruleset
        if player in ("random", *ruleset.scripted):
            return [pilot_of(ruleset, player)] * 2
        return [LEARNER, LEARNER if player == self._guide.name else pilot_of(ruleset, STRANGER)]

    def _pilots(self, seeds: Indices) -> Indices:
        return self._tables[np.arange(seeds.shape[1]) % len(self._tables)]

    def _seeds(self, *shape: int) -> Indices:
        return self._luck.integers(2**63, size=shape)

    def grades(self, decisions: Sequence[Decision]) -> Iterator[Graded]:
        """Of one quarter's decisions."""
        positions = joined([each.position for each in decisions])
        seeds = self._seeds(len(decisions), max(self._worlds // 8, 4))
        seats = np.full(len(decisions), self._seat)
        pilots = self._pilots(seeds)
        orders = best_orders(self._guide, self._settings, positions, seats, seeds, pilots)
        bests = [self._ordered(*each) for each in zip(decisions, orders.tolist(), strict=True)]
        for played, best, later in zip(decisions, bests, [*bests[1:], None], strict=True):
            # The network may go on worse than the seat did, or overlook a chance that stays open.
            sequels = [played._replace(orders=(), beats=played.rest)] * bool(played.rest)
            if later is not None and later.position[0].district.tick > 0:
                sequels.append(played._replace(then=later.orders))
            yield self._grade(played, sequels, best)

    def _ordered(self, decision: Decision, order: int) -> Decision:
        """The network names the parcel or the reserve of a job that needs one."""
        position, seat, orders = decision.position, self._seat, [ORDER_NAMES[order]]
        if decision.kind in ("lot", "market"):
            action = auction_action(position[0].district, seat, order)
            move = Move(0, seat, ACTION_NAMES[action], None)
            return Decision(position, quotes_in_words([(position, move)]), orders)
        if orders[0] in ENDINGS:
            return Decision(position, ENDINGS[orders[0]], orders)
        trial, interface = trial_of(self._settings, position), self._guide.interface(self._settings)
        events, games = trial.listen(), engine_of(trial).games
        trial.play(seat, order)
        while games["orders"]["step"][0, seat]:
            seen = observe_rows(interface, games, np.array([seat]))
            orders.append(ORDER_NAMES[self._guide.priors(*seen).argmax()])
            trial.play(seat, orders[-1])
        own = [event for event in events if event.get("seat") == seat]
        words = f"Claim {own[0]['parcel']}" if decision.kind == "grant" else job_of(own)[0]
        return Decision(position, words, orders)

    def _grade(self, played: Decision, sequels: Sequence[Decision], best: Decision) -> Graded:
        """What was played is given the best of its ways to go on, so no loss is charged twice.

        The worlds that measure have chosen nothing, so a lucky choice gets no credit.
        """
        regret = error = worlds = 0
        effects: list[Effect] = []
        if played.played != best.played:
            seeds = self._seeds(1, GLANCE)
            better = self._outlook(best, seeds).values
            gaps = better - self._outlook(played, seeds).values
            for sequel in sequels if gaps.mean() > 0 else ():
                if (mended := better - self._outlook(sequel, seeds).values).mean() < gaps.mean():
                    played, gaps = sequel, mended
            is_doubtful = gaps.mean() + gaps.std() / GLANCE**0.5 > LEAST_MISTAKE
            seeds = self._seeds(1, worlds := self._worlds if is_doubtful else FEWEST_WORLDS)
            theirs, ours = self._outlook(played, seeds), self._outlook(best, seeds)
            gaps, effects = ours.values - theirs.values, effects_of(theirs, ours)
            quantile = student_quantile(worlds - 1)
            regret, error = round(gaps.mean()), round(quantile * gaps.std(ddof=1) / worlds**0.5)
        is_mistake = regret >= LEAST_MISTAKE and regret > error
        return Graded(
            moment=int(played.position["turn"]["moment"][0]),
            quarter=int(played.position["district"]["quarter"][0]),
            kind=played.kind,
            subject=played.subject,
            played=played.played,
            best=best.played + (self._next_job(best) if is_mistake else ""),
            regret=regret,
            regret_ci=[regret - error, regret + error],
            worlds=worlds,
            mistake=is_mistake,
            reason=reason(effects) if is_mistake else "",
            effects=effects if is_mistake else [],
        )

    def _next_job(self, best: Decision) -> str:
        """What the network goes on to build in the same shift, which may be the point of `best`."""
        if best.kind != "shift" or not best.orders[0].startswith(_WORKS):
            return ""
        seats, seeds = np.array([self._seat]), np.zeros((1, 1), np.int64)
        trial = trial_of(self._settings, deal_worlds(self._settings, best.position, seats, seeds))
        for order in best.orders:
            trial.play(self._seat, order)
        world = engine_of(trial).games
        if (world[0].district.phase, world[0].district.active) != (Phase.SHIFT, self._seat):
            return ""
        seen = observe_rows(self._guide.interface(self._settings), world, seats)
        job = self._ordered(Decision(world, ""), int(self._guide.priors(*seen).argmax()))
        words = f", then {job.played[0].lower()}{job.played[1:]}"
        return words if job.orders[0].startswith(_WORKS) else ""

    def _outlook(self, decision: Decision, seeds: Indices) -> Outlook:
        start = decision.position if decision.outcome is None else decision.outcome
        playouts, seat = self._playouts([start], seeds), self._seat
        worlds, standings = playouts.batch.games, playouts.batch.lanes["account"]["standing"]
        if decision.beats:
            self._play_beats(playouts, decision.beats)
        for order in [ORDER_NAMES.index(each) for each in decision.orders] or [HOLD]:
            playouts.play(playouts.rows, order)
        for name in decision.then:
            playouts.play_rivals()
            is_on = (playouts.stages() == playouts.opening) & (worlds["district"]["tick"] > 0)
            playouts.play(playouts.rows[is_on], ORDER_NAMES.index(name))
        playouts.values(1)
        soon = holdings(worlds, seat, decision.position[0].district.price)
        district = start[0].district
        if district.rules.quarters - district.quarter < PLAYED_OUT:
            playouts.values(PLAYED_OUT * STAGES)
            values = standings["valuation"] @ np.roll(np.array(SHARES["lead"]), seat)
            when = AT_THE_END
        else:
            # Over the second quarter, by when the critic's own errors have mostly scattered.
            values = CREDITS_PER_POINT * playouts.values(2 * STAGES)[:, STAGES:].mean(axis=1)
            when = LATER
        return Outlook(values, soon, consequences(worlds, standings["valuation"], seat, when))

    def _playouts(self, positions: Sequence[Records], seeds: Indices) -> Playouts:
        seats, seeds = np.full(len(positions), self._seat), seeds.repeat(len(positions), axis=0)
        worlds = deal_worlds(self._settings, joined(positions), seats, seeds)
        pilots = np.tile(self._pilots(seeds), (len(positions), 1))
        return Playouts(self._guide, self._settings, worlds, seats.repeat(seeds.shape[1]), pilots)

    def _play_beats(self, playouts: Playouts, beats: Sequence[Move]) -> None:
        """Make these moves, one at each beat of an auction, while the network plays the rivals."""
        worlds, seat = playouts.batch.games, self._seat
        heard = worlds["orders"]["heard"][0, seat]
        # With no order of its own, the seat stops the game at every beat.
        worlds["orders"]["occasion"][:, seat] = 0
        for at, move in enumerate(beats):
            if at:
                playouts.play()
                playouts.play_rivals()
            _make(self._settings.ruleset, worlds, move)
        stand(worlds, seat, heard, PROPOSE * any("propose" in move.name for move in beats))
        worlds["orders"]["asked"][:, seat] += 1

    def luck(self, fortune: Fortune) -> Luck:
        """How much more the seat could expect just after it than just before."""
        playouts = self._playouts(fortune[:2], self._seeds(1, LUCK_WORLDS))
        playouts.opening[:] = playouts.opening.max()
        playouts.play()
        before, after = playouts.values(LUCK_STAGES).reshape(2, -1).mean(axis=1)
        kind, what = fortune_in_words(fortune.events)
        return Luck(
            moment=int(fortune.after["turn"]["moment"][0]),
            quarter=int(fortune.after["district"]["quarter"][0]),
            kind=kind,
            what=what,
            credits=round(CREDITS_PER_POINT * (after - before)),
        )


def _make(ruleset: Ruleset, worlds: Records, move: Move) -> None:
    """Make the move in each world, or pass where the rules refuse it. No time passes."""
    kernels, account, action, command = ruleset.kernels, blank(Account), PASS, None
    if move.arguments is None:
        action = ruleset.action_numbers[move.name]
    else:
        command = (*exact_command(ruleset, move.name, move.arguments)[0],)
    for world in np.split(worlds, len(worlds)):
        if not command or kernels.order(world, SILENT_LOG, move.seat, command, True) != ACCEPTED:
            kernels.play(world, account, SILENT_LOG, move.seat, action, 0, 0, False)
