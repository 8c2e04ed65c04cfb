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
    horizon: int = 3
    response: int = 3
    # The share of each forecast price that it counts on, and what it expects for compute.
    coolant_share: int = 99
    power_share: int = 107
    hardware_share: int = 91
    compute_worth: int = 111
    # The share that it counts of what a site's output does to the price of the rest.
    price_impact: int = 69
    # The share of the scale bonus that it credits to sites on the way to the next three.
    scale_share: int = 52
    # Compute output beyond this mostly overflows the store.
    compute_ceiling: int = 45

    # Power: the output that it wants beyond its sites' use, the share of its rivals' spare output
    # that it relies on, and the worth of a unit that it could not otherwise count on.
    power_margin: int = 4
    power_trust: int = 22
    power_security: int = 130
    # The share of a unit's worth that it charges to the site that burns it.
    running_share: int = 109

    # The grid: its worth for a unit of shortage spared, the reliability that it wants in hand at
    # the end and for each quarter left, and the worth that each point short of that adds.
    civic_worth: int = 2
    cushion: int = 48
    cushion_a_quarter: int = 1
    alarm: int = 8
    # The shares of that worth that it builds for: its own want of coolant, and the district's.
    own_coolant_share: int = 76
    district_coolant_share: int = 7
    # The first unit of coolant lengthens a shift the most.
    first_coolant_worth: int = 112

    # Grants: what a tenth of a grade on the parcel, and on its best free neighbour, adds to a
    # quarter's income; and what own land next door adds, and each step from the hub takes.
    fibre_liking: int = 9
    prospect_liking: int = 1
    neighbour_liking: int = 10
    distance_cost: int = 13

    # Shifts: the least gain worth a refit, the depot stock at which it buys a pod that it cannot
    # power yet, and the least expected grade worth a survey, in tenths.
    refit_gain: int = 26
    last_pods: int = 5
    survey_grade: int = 6
    # It waits for the packet while the bounty is at least this.
    least_bounty: int = 60

    # Land: the share of a parcel's profit that it will bid away, its highest bid, and the share
    # of the cost of its next pods and utilities that it keeps back.
    land_share: int = 45
    highest_bid: int = 5000
    kept_share: int = 89
    # How far it expects a bidder to go on, as shares of its pace so far and of the fastest pace,
    # and how far above the reserve it expects a rival who has never bought land to come in.
    trend_share: int = 117
    jump_share: int = 9
    opening_guard: int = 214

    # Buying power: the shares of a site's earnings that it bids at first and at last, and the
    # units that it buys ahead of its reserve, at up to what price.
    opening_bid_share: int = 37
    closing_bid_share: int = 74
    power_ahead: int = 2
    ahead_price: int = 67
    # Below this price it stores power, up to this share of its reserve over again.
    cheap_power: int = 40
    store_share: int = 95
    # Below this price it takes up to so many units that a dependent rival would otherwise get.
    corner_price: int = 58
    corner_units: int = 21

    # Selling: the shares of a dependent rival's earnings that it asks at first and at last, what
    # it takes coolant to earn a rival, and the least that it takes for power from the depot.
    opening_ask_share: int = 102
    closing_ask_share: int = 88
    coolant_earnings: int = 101
    least_power_price: int = 53

    # It holds compute below this price, and hardware that it expects to reach this share of its
    # price. It buys hardware that it expects to reach this share of the depot's ask.
    compute_floor: int = 107
    compute_bargain_share: int = 91
    headroom: int = 12
    hold_share: int = 115
    bargain_share: int = 125
    # It sells hardware to keep this many pods in the depot, and keeps this much cash for land.
    pod_floor: int = 7
    land_money: int = 718
    scarcity_premium: int = 63
    coolant_margin: int = 0
    coolant_trust: int = 68
    own_power_share: int = 49
    growth_margin: int = 2
    depot_trust: int = 79
    store_trust: int = 180
    idle_share: int = 124
    mercy_share: int = 42
    cheap_coolant: int = 21
    rich_share: int = 14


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
