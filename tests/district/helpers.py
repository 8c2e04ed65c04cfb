"""Positions built by hand on one fixed map, then played by the real kernels.

    brownfield grades        fibre grades
      1 2 3 4 5 6 7 8 9        1 2 3 4 5 6 7 8 9
    A 1 . . . ~ . . . 3      A 2 3 2 1 ~ 1 2 3 2
    B 2 . . . ~ . . . 2      B 1 2 1 0 ~ 0 1 2 1
    C 3 . . . H . . . 1      C 0 1 0 0 H 0 0 1 0
    D 2 . . . ~ . . . 2      D 1 2 1 0 ~ 0 1 2 1
    E 1 . . . ~ . . . 3      E 2 3 2 1 ~ 1 2 3 2

Seat 0 is the strongest and seat 3 the weakest, unless a test calls `rank`.
"""

import numpy as np
import pytest

from gridfound_env import Game, IllegalMoveError
from gridfound_env.compiling.bits import NONE
from gridfound_env.core.board import DRY_LAND, LABELS, set_of, write_grades
from gridfound_env.district.holdings import recount
from gridfound_env.district.production import produce
from gridfound_env.district.rover import place
from gridfound_env.district.words import Incident, Phase
from gridfound_env.game.game import engine_of

GOODS = ("coolant", "power", "hardware", "compute")
BROWNFIELDS = dict(A1=1, B1=2, C1=3, D1=2, E1=1, A9=3, B9=2, C9=1, D9=2, E9=3)  # noqa: C408
PEAKS = "A2 A8 E2 E8"
CALM = {"incident_percent": 0, "event_percent": 0}


def parcels(labels):
    return set_of(LABELS.index(label) for label in labels.split())


def refused(reason):
    return pytest.raises(IllegalMoveError, match=reason)


class Position:
    """There are no incidents or personal events while `calm`, unless `rules` asks for them."""

    def __init__(self, quarter=1, calm=True, rules=None, **settings):
        self.game = Game(rules=(CALM if calm else {}) | (rules or {}), **settings)
        self.log = self.game.listen()
        self.state = engine_of(self.game).games[0]
        self.district = self.state.district
        self.district.quarter = quarter
        self.district.price[3] = 100
        self.district.brownfield[:] = [BROWNFIELDS.get(label, 0) for label in LABELS]
        self.district.brownfields = parcels(" ".join(BROWNFIELDS))
        self.state.secrets.peaks = parcels(PEAKS)
        write_grades(parcels(PEAKS), DRY_LAND, self.state.secrets.fibre)

    # Setting the scene

    def give(self, seat, cash=None, **stock):
        founder = self.district.founders[seat]
        founder.cash = founder.cash if cash is None else cash
        for good, units in stock.items():
            founder.stock[GOODS.index(good)] = units
        return self

    def own(self, seat, labels, service=None):
        self.district.free &= ~parcels(labels)
        self.district.founders[seat].land |= parcels(labels)
        if service:
            self.district.sites[GOODS.index(service)] |= parcels(labels)
            recount(self.district, seat, GOODS.index(service))
        return self

    def leave_free(self, labels):
        """Seat 0 takes every other parcel."""
        self.district.founders[0].land |= self.district.free & ~parcels(labels)
        self.district.free = parcels(labels)
        return self

    def stock_depot(self, pods=None, **stock):
        self.district.pods = self.district.pods if pods is None else pods
        for good, units in stock.items():
            self.district.depot[GOODS.index(good)] = units
        return self

    def price(self, **prices):
        for good, credits in prices.items():
            self.district.price[GOODS.index(good)] = credits
        return self

    def rank(self, *strongest_first):
        for rank, seat in enumerate(strongest_first):
            self.district.by_rank[rank], self.district.founders[seat].rank = seat, rank
        return self

    # Jumping to a phase

    def _enter(self, phase, active=NONE, turn=0, ticks=0, deciding=0):
        self.district.phase, self.district.active, self.district.turn = phase, active, turn
        self.district.tick, self.district.bell = 0, ticks
        self.state.turn.deciding = deciding

    def _after(self, phase, **where):
        self._enter(phase, **where)
        return self.run(1)

    def next_quarter(self):
        return self._after(Phase.ACCOUNT)

    def after_grants(self):
        return self._after(Phase.GRANT, active=self.district.by_rank[0], turn=3)

    def auction(self, label="B4", reserve=250, seller=NONE):
        """Listings come first, so one puts the parcel up whatever the seed."""
        lot = self.district.listings[0]
        lot.parcel, lot.reserve, lot.seller = LABELS.index(label), reserve, seller
        self.district.listed = 1
        return self.after_grants()

    def shift(self, seat=0, at="C5", packet=False):
        self._after(Phase.HANDOFF, active=seat, turn=self.district.founders[seat].rank)
        place(self.district.rover, LABELS.index(at))
        self.district.packet.caught = not packet
        return self

    def after_shift(self, seat):
        return self._after(Phase.SHIFT, active=seat, turn=self.district.founders[seat].rank)

    def production(self, incident=None):
        if incident is None:
            return self.after_shift(self.district.by_rank[3])
        self._enter(Phase.PRODUCTION)
        produce(self.state, engine_of(self.game).logs[0], Incident[incident.upper()])
        return self.run(0)

    def after_production(self):
        return self._after(Phase.PRODUCTION)

    def declaration(self, good):
        self.district.market.good = GOODS.index(good)
        self._enter(Phase.DECLARATION, ticks=70, deciding=0b1111)
        return self

    def market(self, good="coolant"):
        self.district.market.good = GOODS.index(good)
        return self._after(Phase.DECLARATION)

    # Playing

    def command(self, seat, name, **arguments):
        """Whoever else must decide at this instant passes. No time goes by."""
        self.game.command(seat, name, **arguments)
        if self.district.sealed:
            self._pass()
        return self._checked()

    def job(self, name, **arguments):
        """A command in a shift, and the time until the founder's next decision."""
        self.command(self.district.active, name, **arguments)
        self.game.tick(self.district.bell - self.district.tick)
        return self._checked()

    def drive(self, label):
        return self.job("drive", parcel=label)

    def run(self, ticks):
        """Everybody passes meanwhile."""
        until = self.game.moment + ticks
        self.game.tick(0)
        while self.game.moment < until and not self.game.is_over:
            self._pass()
            self.game.tick(until - self.game.moment)
        return self._checked()

    def run_to_bell(self):
        return self.run(self.district.bell - self.district.tick)

    def finish_phase(self):
        return self.run_to_bell().run(1)

    def run_until(self, event):
        seen = len(self.events(event))
        while len(self.events(event)) == seen:
            assert not self.game.is_over, f"the game ended with no {event}"
            self.finish_phase()
        return self

    def _pass(self):
        for seat in self.game.to_act:
            self.game.command(seat, "pass")

    def _checked(self):
        faults = np.zeros(1, np.int64)
        engine_of(self.game).kernels.check(engine_of(self.game).games, faults)
        assert not faults[0], engine_of(self.game).ruleset.faults[faults[0]]
        return self

    # Reading

    @property
    def view(self):
        return self.game.view(None)

    @property
    def tick(self):
        return int(self.district.tick)

    def cash(self, seat=0):
        return int(self.district.founders[seat].cash)

    def stock(self, seat, good):
        return int(self.district.founders[seat].stock[GOODS.index(good)])

    def quote(self, seat):
        return int(self.district.founders[seat].quote)

    def parcel(self, label, seat=None):
        return self.game.view(seat)["parcels"][LABELS.index(label)]

    def legal(self, seat):
        return {self.game.action_names[action] for action in self.game.legal_actions(seat)}

    def events(self, name, *keys):
        """The events of one kind so far; with `keys`, only those values."""
        found = [event for event in self.log if event["event"] == name]
        if len(keys) == 1:
            return [event[keys[0]] for event in found]
        return [tuple(event[key] for key in keys) for event in found] if keys else found

    def under_seeds(self, count):
        """This position again and again, each time with other luck to come."""
        record = engine_of(self.game).games.view(np.uint8)
        start = record.copy()
        for seed in range(count):
            record[:] = start
            self.state.secrets.seed = seed
            self.log.clear()
            yield self
