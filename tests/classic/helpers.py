"""Positions built by hand on one fixed map, then played by the real kernels.

    mountains                crystite grades
      1 2 3 4 5 6 7 8 9        1 2 3 4 5 6 7 8 9
    A 1 . . . ~ . . . 3      A 2 3 2 1 ~ 1 2 3 2
    B 2 . . . ~ . . . 2      B 1 2 1 0 ~ 0 1 2 1
    C . 3 . . S . . . 1      C 0 1 0 0 S 0 0 1 0
    D 2 . . . ~ . . . 2      D 1 2 1 0 ~ 0 1 2 1
    E 1 . . . ~ . . . 3      E 2 3 2 1 ~ 1 2 3 2

Seat 0 leads and seat 3 is last, unless a test calls `rank`.
"""

import numpy as np

from district.helpers import parcels
from gridfound_env import Game
from gridfound_env.classic import grant, land, market, production, round_events, rounds, turns
from gridfound_env.classic.charts import reveal
from gridfound_env.classic.store import update_prices
from gridfound_env.classic.words import Card, Phase, PlayerEvent
from gridfound_env.compiling.bits import members
from gridfound_env.core.board import DRY_LAND, LABELS, write_grades
from gridfound_env.game.game import engine_of

LEVELS = ("beginner", "standard", "tournament")
GOODS = ("food", "energy", "smithore", "crystite")
MOUNTAINS = dict(A1=1, B1=2, C2=3, D1=2, E1=1, A9=3, B9=2, C9=1, D9=2, E9=3)  # noqa: C408
DEPOSITS = "A2 A8 E2 E8"
ALL_EVENTS = 2 ** len(PlayerEvent) - 2


def cell(label):
    return LABELS.index(label)


def close_to(count, trials, chance):
    """Within four standard deviations of the binomial mean."""
    return abs(count - trials * chance) <= 4 * (trials * chance * (1 - chance)) ** 0.5 + 0.5


class Position:
    """`computers` lists their seats. No player event happens unless `eventful`."""

    def __init__(self, level="standard", round_=1, computers=(), eventful=False, **settings):
        if computers:
            settings["species"] = ["computer" if s in computers else "regular" for s in range(4)]
        self.game = Game(charter=f"classic-{level}", **settings)
        self.log = self.game.listen()
        self.state, self.raw_log = engine_of(self.game).games[0], engine_of(self.game).logs[0]
        self.colony = colony = self.state.colony
        grant.close_grant(colony)
        rounds._clear_floor(self.state)
        self.state.turn.deciding, colony.round_number = 0, round_
        colony.phase, colony.tick, colony.bell = Phase.ACCOUNT, 0, 0
        colony.used_events = 0 if eventful else ALL_EVENTS
        colony.mountains[:] = [MOUNTAINS.get(label, 0) for label in LABELS]
        colony.mountainous = parcels(" ".join(MOUNTAINS))
        self.state.secrets.deposits = parcels(DEPOSITS)
        write_grades(parcels(DEPOSITS), DRY_LAND, self.state.secrets.grade)
        self.rank(0, 1, 2, 3)

    # Setting the scene

    def give(self, seat, cash=None, **stock):
        player = self.colony.players[seat]
        player.cash = player.cash if cash is None else cash
        return self._put(player.stock, stock)

    def give_all(self, **amounts):
        for seat in range(4):
            self.give(seat, **amounts)
        return self

    def own(self, seat, labels, good=None):
        self.colony.free &= ~parcels(labels)
        self.colony.players[seat].land |= parcels(labels)
        if good:
            self.colony.sites[GOODS.index(good)] |= parcels(labels)
        for plot in members(parcels(labels)) if good == "crystite" else ():
            reveal(self.state, plot)
        return self

    def leave_free(self, labels, to=0):
        self.colony.players[to].land |= self.colony.free & ~parcels(labels)
        self.colony.free = parcels(labels)
        return self

    def store(self, mules=None, **stock):
        self.colony.mules = self.colony.mules if mules is None else mules
        return self._put(self.colony.store, stock)

    def price(self, **prices):
        return self._put(self.colony.price, prices)

    def _put(self, array, amounts):
        for good, amount in amounts.items():
            array[GOODS.index(good)] = amount
        return self

    def rank(self, *leader_first):
        for rank, seat in enumerate(leader_first):
            self.colony.by_rank[rank], self.colony.players[seat].rank = seat, rank
        return self

    # Jumping to a phase

    def grant(self):
        grant.open_grant(self.state)
        return self.run(0)

    def auction(self, label="B4", opening=200):
        """Whoever owns the plot sells it."""
        self.colony.listed |= parcels(label)
        self.colony.lot.set_size, self.colony.lot.set_total = 1, opening + 60
        land.open_next_lot(self.state, self.raw_log, False)
        return self.run(0)

    def handoff(self, turn=0):
        turns.open_handoff(self.state, self.raw_log, turn)
        return self.run(0)

    def turn(self, seat=0):
        self.colony.turn, self.colony.active = self.colony.players[seat].rank, seat
        self.colony.phase = Phase.HANDOFF
        return self.run(1)

    def production(self, card="ship_return"):
        self.colony.phase = Phase.PRODUCTION
        production.run_mules(self.state)
        round_events.play_card(self.state, self.raw_log, Card[card.upper()])
        production.collect_output(self.colony, self.raw_log)
        return self.run(0)

    def reprice(self):
        update_prices(self.state)
        return self

    def declaration(self, good="food"):
        market.open_declaration(self.state, self.raw_log, GOODS.index(good))
        return self.run(0)

    def market(self, good="food", **orders):
        """`s1=("buy", 40, 2)` is seat 1's declaration."""
        self.declaration(good)
        for name, (side, price, quantity) in orders.items():
            self.game.command(int(name[1]), side, price=price, quantity=quantity)
        return self.finish_phase()

    def summary(self):
        rounds.build_mules(self.state.colony, self.raw_log)
        rounds.close_round(self.state, self.raw_log)
        return self.run(0)

    # Playing

    def command(self, seat, name, **arguments):
        """Whoever else must decide at this instant passes. No time goes by."""
        self.game.command(seat, name, **arguments)
        if self.colony.sealed:
            self._pass()
        return self

    def job(self, name, parcel=None, **arguments):
        """A command in a turn, and the time that it takes."""
        self.command(self.colony.active, name, **arguments, **{"parcel": parcel} if parcel else {})
        self.game.tick(self.colony.bell - self.colony.tick)
        return self

    def run(self, moments):
        """Everybody passes meanwhile."""
        until = self.game.moment + moments
        self.game.tick(0)
        while self.game.moment < until and not self.game.is_over:
            self._pass()
            self.game.tick(until - self.game.moment)
        return self

    def run_to_bell(self):
        while self.colony.tick < self.colony.bell:
            self.run(1)
        return self

    def finish_phase(self):
        return self.run_to_bell().run(1)

    def _pass(self):
        for seat in self.game.to_act:
            self.game.command(seat, "pass")

    # Reading

    @property
    def view(self):
        return self.game.view(None)

    @property
    def phase(self):
        return Phase(self.colony.phase).label

    def cash(self, seat=0):
        return int(self.colony.players[seat].cash)

    def stock(self, seat, good):
        return int(self.colony.players[seat].stock[GOODS.index(good)])

    def notches(self):
        return self.colony.players["notch"].tolist()

    def plot(self, label, seat=None):
        return self.game.view(seat)["parcels"][cell(label)]

    def output(self, labels):
        return [int(self.colony.ledger.output[cell(label)]) for label in labels.split()]

    def legal(self, seat):
        return {self.game.action_names[action] for action in self.game.legal_actions(seat)}

    def events(self, name, *keys):
        """The events of one kind so far, as the values of `keys`."""
        found = [event for event in self.log if event["event"] == name]
        return [
            tuple(event[key] for key in keys) if keys[1:] else event[keys[0]] for event in found
        ]

    def trades(self):
        return self.events("trade", "buyer", "seller", "price", "units")

    def under_seeds(self, count):
        """This position again and again, each time with other luck to come."""
        record = engine_of(self.game).games.view(np.uint8)
        start = record.copy()
        for seed in range(count):
            record[:] = start
            self.state.secrets.seed = seed
            self.log.clear()
            yield self
