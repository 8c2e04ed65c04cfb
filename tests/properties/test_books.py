"""Every credit, unit, pod and parcel of a GRIDFOUND game is accounted for by its events."""

import random
from collections import Counter

import numpy as np
import pytest

from gridfound_env import Game
from gridfound_env.batch.kernel import DEFERRED, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.pilots import RANDOM
from gridfound_env.core.turn import LOG_SIZE
from gridfound_env.game.settings import Settings
from properties.helpers import meddle

GOODS = ("coolant", "power", "hardware", "compute")
FEES = dict(zip(GOODS, (25, 50, 75, 100), strict=True))
OPENINGS = {"quick": (1250, 5, 4), "full": (1000, 4, 3)}


class Books:
    """Follows the events alone. Each method posts the event of its name."""

    def __init__(self, charter):
        cash, coolant, power = OPENINGS[charter]
        self.held = {seat: Counter(cash=cash, coolant=coolant, power=power) for seat in range(4)}
        self.held["depot"] = Counter(coolant=8, power=8, hardware=8, pods=16)
        self.owners, self.services, self.towed, self.chassis = {}, {}, None, None

    def post(self, events):
        for event in events:
            if entry := getattr(self, event["event"], None):
                entry(**event)

    def add(self, holder, what, amount):
        # The depot's cash is unlimited.
        if (holder, what) != ("depot", "cash"):
            self.held[holder][what] += amount
            assert self.held[holder][what] >= 0

    def quarter(self, pods_built, chassis, **_):
        self.add("depot", "hardware", -2 * pods_built)
        self.add("depot", "pods", pods_built)
        self.chassis = chassis

    def grant(self, seat, parcel, **_):
        assert parcel not in self.owners
        self.owners[parcel] = seat

    def land_sale(self, parcel, buyer, seller, price, **_):
        assert self.owners.get(parcel) == seller != buyer
        self.owners[parcel] = buyer
        self.add(buyer, "cash", -price)
        self.add("depot" if seller is None else seller, "cash", price)

    def personal_event(self, seat, credits, **goods):
        self.add(seat, "cash", credits)
        for good in GOODS[:3]:
            self.add(seat, good, goods[good])

    def shift(self, seat, coolant_used, **_):
        assert self.towed is None
        self.add(seat, "coolant", -coolant_used)

    def pitch(self, seat, credits, **_):
        self.add(seat, "cash", credits)

    bounty = punt = transfer = pitch

    def buy_pod(self, seat, service, credits, **_):
        assert self.towed is None and credits == -self.chassis - FEES[service]
        self.add(seat, "cash", credits)
        self.add("depot", "pods", -1)
        self.towed = service

    def refit(self, seat, service, credits, **_):
        assert self.towed not in (None, service) and credits == -FEES[service]
        self.add(seat, "cash", credits)
        self.towed = service

    def deploy(self, seat, parcel, service, **_):
        assert (self.owners[parcel], self.towed) == (seat, service) and parcel not in self.services
        self.services[parcel], self.towed = service, None

    def lift(self, seat, parcel, service, **_):
        assert (self.owners[parcel], self.services.pop(parcel), self.towed) == (seat, service, None)
        self.towed = service

    def _return(self, seat, credits, **_):
        assert self.towed and credits in (100, self.chassis)
        self.add(seat, "cash", credits)
        self.add("depot", "pods", 1)
        self.towed = None

    def lost_pod(self, service, **_):
        assert self.towed == service
        self.towed = None

    def depot_fire(self, **lost):
        for what in (*GOODS[:3], "pods"):
            self.add("depot", what, -lost[what])

    def cooling_fire(self, parcel, service, **_):
        assert self.services.pop(parcel) == service

    def upkeep(self, seat, power_used, power_short, coolant_spoiled, power_spoiled, **_):
        needs = [self.owners[site] for site, service in self.services.items() if service != "power"]
        assert power_used + power_short == needs.count(seat)
        self.add(seat, "power", -power_used - power_spoiled)
        self.add(seat, "coolant", -coolant_spoiled)

    def site(self, seat, parcel, service, output, **_):
        assert (self.owners[parcel], self.services[parcel]) == (seat, service)
        self.add(seat, service, output)

    def overflow(self, seat, good, units, **_):
        self.add(seat, good, -units)

    def fraud(self, seat, units, **_):
        self.add(seat, "compute", -units)

    def trade(self, buyer, seller, good, price, quantity=1, **_):
        self.add(buyer, "cash", -price * quantity)
        self.add(seller, "cash", price * quantity)
        self.add(seller, good, -quantity)
        self.add(buyer, good, quantity)

    contract = trade

    def market_closed(self, exported, **_):
        self.add("depot", "compute", -exported)

    def audit(self, view):
        depot = view["depot"]
        assert self.held["depot"] == Counter(depot["stock"], pods=depot["pods"])
        owned = [cell for cell in view["parcels"] if cell["owner"] is not None]
        assert self.owners == {cell["label"]: cell["owner"] for cell in owned}
        assert self.services == {
            cell["label"]: cell["service"] for cell in owned if cell["service"]
        }
        for seat, founder in enumerate(view["founders"]):
            held = self.held[seat]
            assert held == Counter(founder["stock"], cash=founder["cash"])
            land = [parcel for parcel, owner in self.owners.items() if owner == seat]
            worth = held["cash"] + sum(held[good] * view["prices"][good] for good in GOODS)
            worth += sum(600 if parcel in self.services else 500 for parcel in land)
            assert view["result"]["valuations"][seat] == worth


setattr(Books, "return", Books._return)


@pytest.mark.parametrize(("charter", "games"), [("quick", 500), ("full", 300)])
def test_the_books_balance(charter, games):
    """Seat 0 is played from here only so that the log can be emptied before it fills."""
    rng = random.Random(0)

    def regulator(features):
        return [[rng.choice([0, 0, 90, -120, -5000]) for _ in range(4)]]

    settings = Settings(charter=charter, regulator=regulator)
    tables, row, kinds = SeatedBatch(settings, 1, [None] * 4), np.array([0]), set()
    listener = tables.listen()
    length = listener.logs["length"]
    profiles = settings.ruleset.profiles
    for seed in range(games):
        tables.seat([None, *rng.choices(["random", "random", *profiles], k=3)])
        tables.reset([seed])
        # Only a founder who builds and is sometimes random ever lifts a pod.
        mixture, events = [np.array([RANDOM]), *[np.array([seed % 4])] * 3], []
        while tables.deciding[0, 0]:
            pilot = rng.choice(mixture)
            tables.kernels.suggest(tables.games, row, pilot, tables.chosen[0])
            tables.run(DEFERRED, Autoreset.OFF.value)
            if length[0] > LOG_SIZE // 2 or not tables.deciding[0, 0]:
                events += listener.drain()
        books = Books(charter)
        books.post(events)
        books.audit(tables.game(0).view(None))
        kinds.update(event["event"] for event in events)
    # Each of the books' entries was put to the test.
    helpers = {"post", "add", "audit"}
    assert {name for name in vars(Books) if name[0] != "_"} - helpers <= kinds


@pytest.mark.parametrize("seed", range(6))
def test_they_balance_under_exact_commands_too(seed):
    game = Game(seed)
    events, books = game.listen(), Books("quick")
    books.quarter(pods_built=0, chassis=190)
    for _ in meddle(game, random.Random(seed)):
        pass
    books.post(events)
    books.audit(game.view(None))
