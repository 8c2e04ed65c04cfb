"""The addition `observe_rules`: the rules of this game, for one who plays under many."""

from typing import Annotated as A
from typing import Protocol

from ...compiling.jit import jit
from ...compiling.records import Floats
from ...core.additions import Addition
from ...core.board import SEATS
from ...core.layout import Feature as F
from ...core.layout import Reals, overlay
from ..holdings import starting_cash
from ..state import State
from ..words import TICKS_PER_SECOND


class RulesRow(Protocol):
    quarters: A[float, F("In the game", scale=12, high=2)]
    starting_cash: A[Reals, F("The observer's, then the rivals'", 4, scale=2000, high=500)]
    starting_stock: A[Reals, F("Coolant, power, hardware, compute", 4, scale=10, high=10)]
    certification_valuation: A[float, F("The charter's target", scale=40_000, high=2500)]
    certification_reliability: A[float, F("The least that certifies", scale=100)]
    reliability_penalty: A[float, F("For each unit short", scale=10, high=10)]
    reliability_recovery: A[float, F("Each quarter", scale=10, high=10)]
    incident_percent: A[float, F("Chance of an incident", scale=100)]
    event_percent: A[float, F("Chance of a personal event", scale=100)]
    depot_pods: A[float, F("At the start", scale=16, high=7)]
    depot_stock: A[Reals, F("Coolant, power and hardware at the start", 3, scale=16, high=63)]
    depot_spread: A[float, F("Between the depot's bid and ask", scale=50, high=2)]
    compute_spread: A[float, F("The same for compute", scale=50, high=2)]
    contracts: A[float, F("Private contracts are allowed")]
    relaxed: A[float, F("The clocks are relaxed")]
    beat: A[float, F("Seconds between decisions in an auction", scale=10)]


class RulesInForce(Protocol):
    rules: RulesRow


_blank = overlay(RulesInForce)


@jit
def _observe(game: State, seat: int, vector: Floats) -> None:
    district, rules, row = game.district, game.district.rules, _blank(vector).rules
    row.quarters = rules.quarters
    for place in range(SEATS):
        row.starting_cash[place] = starting_cash(district, (seat + place) % SEATS)
    row.starting_stock[0], row.starting_stock[1] = rules.starting_coolant, rules.starting_power
    row.starting_stock[2], row.starting_stock[3] = rules.starting_hardware, rules.starting_compute
    row.certification_valuation = rules.certification_valuation
    row.certification_reliability = rules.certification_reliability
    row.reliability_penalty = rules.reliability_penalty
    row.reliability_recovery = rules.reliability_recovery
    row.incident_percent, row.event_percent = rules.incident_percent, rules.event_percent
    row.depot_pods, row.depot_stock[0] = rules.depot_pods, rules.depot_coolant
    row.depot_stock[1], row.depot_stock[2] = rules.depot_power, rules.depot_hardware
    row.depot_spread, row.compute_spread = rules.depot_spread, rules.compute_spread
    row.contracts, row.relaxed = rules.contracts, district.relaxed
    row.beat = district.beat / TICKS_PER_SECOND


OBSERVE_RULES = Addition("observe_rules", RulesInForce, _observe)
