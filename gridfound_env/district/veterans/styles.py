"""The numbers that a veteran plays by."""

from typing import NamedTuple

import numpy as np

from ...compiling.jit import jit


class Style(NamedTuple):
    """Prices and worths are in credits, and shares in percent."""

    # Whether it builds nothing but compute.
    compute_only: int = 0

    # Forecasts: the productions that it looks ahead, and the units that rivals add to their
    # output each quarter for every 100 of a good's price.
    horizon: int = 4
    response: int = 3
    # The share of each forecast price that it counts on, and what it expects for compute.
    coolant_share: int = 80
    power_share: int = 80
    hardware_share: int = 80
    compute_worth: int = 115
    # The share that it counts of what a site's output does to the price of the rest.
    price_impact: int = 50
    # The share of the scale bonus that it credits to sites on the way to the next three.
    scale_share: int = 70
    # Compute output beyond this mostly overflows the store.
    compute_ceiling: int = 48

    # Power: the output that it wants beyond its sites' use, the share of its rivals' spare output
    # that it relies on, and the worth of a unit that it could not otherwise count on.
    power_margin: int = 1
    power_trust: int = 70
    power_security: int = 120
    # The share of a unit's worth that it charges to the site that burns it.
    running_share: int = 80

    # The grid: its worth for a unit of shortage spared, the reliability that it wants in hand at
    # the end and for each quarter left, and the worth that each point short of that adds.
    civic_worth: int = 40
    cushion: int = 20
    cushion_a_quarter: int = 5
    alarm: int = 6
    # The shares of that worth that it builds for: its own want of coolant, and the district's.
    own_coolant_share: int = 50
    district_coolant_share: int = 30
    # The first unit of coolant lengthens a shift the most.
    first_coolant_worth: int = 120

    # Grants: what a tenth of a grade on the parcel, and on its best free neighbour, adds to a
    # quarter's income; and what own land next door adds, and each step from the hub takes.
    fibre_liking: int = 3
    prospect_liking: int = 2
    neighbour_liking: int = 20
    distance_cost: int = 5

    # Shifts: the least gain worth a refit, the depot stock at which it buys a pod that it cannot
    # power yet, and the least expected grade worth a survey, in tenths.
    refit_gain: int = 150
    last_pods: int = 4
    survey_grade: int = 10
    # It waits for the packet while the bounty is at least this.
    least_bounty: int = 60

    # Land: the share of a parcel's profit that it will bid away, its highest bid, and the share
    # of the cost of its next pods and utilities that it keeps back.
    land_share: int = 40
    highest_bid: int = 5000
    kept_share: int = 80
    # How far it expects a bidder to go on, as shares of its pace so far and of the fastest pace,
    # and how far above the reserve it expects a rival who has never bought land to come in.
    trend_share: int = 100
    jump_share: int = 20
    opening_guard: int = 200

    # Buying power: the shares of a site's earnings that it bids at first and at last, and the
    # units that it buys ahead of its reserve, at up to what price.
    opening_bid_share: int = 30
    closing_bid_share: int = 80
    power_ahead: int = 1
    ahead_price: int = 70
    # Below this price it stores power, up to this share of its reserve over again.
    cheap_power: int = 35
    store_share: int = 100
    # Below this price it takes up to so many units that a dependent rival would otherwise get.
    corner_price: int = 50
    corner_units: int = 20

    # Selling: the shares of a dependent rival's earnings that it asks at first and at last, what
    # it takes coolant to earn a rival, and the least that it takes for power from the depot.
    opening_ask_share: int = 90
    closing_ask_share: int = 50
    coolant_earnings: int = 100
    least_power_price: int = 40

    # It holds compute below this price, and hardware that it expects to reach this share of its
    # price. It buys hardware that it expects to reach this share of the depot's ask.
    compute_floor: int = 100
    hold_share: int = 110
    bargain_share: int = 140
    # It sells hardware to keep this many pods in the depot, and keeps this much cash for land.
    pod_floor: int = 6
    land_money: int = 900


STYLES = {
    "specialist": Style(
        compute_only=1, civic_worth=0, alarm=0, highest_bid=500, fibre_liking=0, land_money=500
    ),
    "veteran": Style(),
}
PROFILES = tuple(STYLES)
# Compiled code reads a style in place, as a record with the same field names.
RECORD = np.dtype((np.record, [(name, "i8") for name in Style._fields]))
_TABLE = np.array(list(STYLES.values()), RECORD)


@jit
def style_of(profile: int) -> Style:
    return _TABLE[profile]
