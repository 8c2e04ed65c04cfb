"""The numbers that a veteran plays by."""

from typing import NamedTuple

import numpy as np

from ...compiling.jit import jit


class Style(NamedTuple):
    """A veteran's, as a search found them. Prices and worths are in credits, shares in percent."""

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

    # Power: the output that it wants beyond its sites' use, and how much more while land is free.
    power_margin: int = 4
    growth_margin: int = 2
    # The shares that it relies on of its rivals' spare output and of its own store, and the worth
    # of a unit that it could not otherwise count on.
    power_trust: int = 22
    store_trust: int = 180
    power_security: int = 130
    # The shares that it charges to a site: of the unit that it burns, and of a quarter's revenue
    # if it would begin unpowered.
    running_share: int = 109
    idle_share: int = 124

    # The grid: the reliability that it wants in hand at the end and for each quarter left, and
    # the share that it adds of the strain that it has caused beyond its rivals'.
    cushion: int = 48
    cushion_a_quarter: int = 1
    blame_share: int = 100
    # What each point short of that adds to the worth of a unit of shortage spared, and the most
    # points that count.
    alarm: int = 8
    worst_alarm: int = 55
    # The shares of that worth that it builds coolant and power for.
    own_coolant_share: int = 76
    own_power_share: int = 49
    # The share of the district's spare coolant that it relies on.
    coolant_trust: int = 68
    # The first unit of coolant lengthens a shift the most.
    first_coolant_worth: int = 112

    # Relief for a free rider, which is a rival with this share of its sites in compute: the shares
    # of its deficits to build for, and the share of one's own valuation up to which it gets power.
    rider_share: int = 50
    relief_coolant_share: int = 0
    relief_power_share: int = 0
    relief_lead: int = 0
    # What ten points of reliability add to that share, below a cushion and more for each quarter.
    relief_urgency: int = 0
    relief_cushion: int = 0
    relief_a_quarter: int = 0
    # It minds no free rider while it has this much reliability in hand, and more a quarter left.
    calm_cushion: int = 28
    calm_a_quarter: int = 8

    # Grants: what a tenth of a grade and own land next door each add to a quarter's income, and
    # what each step from the hub takes.
    fibre_liking: int = 9
    neighbour_liking: int = 30
    distance_cost: int = 13

    # Shifts: the least gain worth a refit, the depot stock at which it buys a pod that it cannot
    # power yet, and the least expected grade worth a survey, in tenths.
    refit_gain: int = 26
    last_pods: int = 5
    survey_grade: int = 6

    # Land: the share of a parcel's profit that it will bid away, how much more when it is rich,
    # and its highest bid.
    land_share: int = 45
    rich_share: int = 14
    highest_bid: int = 5000
    # The share of its running costs that it keeps back from a bid, and what it expects to pay
    # over the depot's ask for a utility that the depot lacks.
    kept_share: int = 89
    scarcity_premium: int = 63
    # How far it expects a bidder to go on, as a share of its pace so far, and how far above the
    # reserve it expects a rival who has never bought land to come in.
    trend_share: int = 125
    opening_guard: int = 214
    # How much of its limit it hides until the last beat from a rival who is going beyond it.
    hidden_bid: int = 100

    # Buying a utility: the share of its limit that it bids at first. The limit for power is this
    # share of a site's earnings.
    opening_bid_share: int = 37
    closing_bid_share: int = 74
    # The power that it buys ahead of its reserve, at up to what price.
    power_ahead: int = 2
    ahead_price: int = 67
    # Below this price it stores power, up to this share of its reserve over again.
    cheap_power: int = 40
    store_share: int = 95
    # Below this price it takes up to so many units that a dependent rival would otherwise get.
    corner_price: int = 58
    corner_units: int = 21

    # Selling a utility: the shares of a dependent rival's earnings that it asks at first and at
    # last, what it takes coolant to earn a rival, and the share of the grid's worth that it waives.
    opening_ask_share: int = 102
    closing_ask_share: int = 88
    coolant_earnings: int = 101
    mercy_share: int = 42
    # The least that it takes from the depot for power, and for its buffer of coolant.
    least_power_price: int = 53
    cheap_coolant: int = 21

    # Compute: what it expects to get by holding it, and the share of that at which it buys more.
    compute_floor: int = 107
    compute_bargain_share: int = 91
    # It holds hardware that it expects to reach this share of its price, and buys what it expects
    # to reach this share of the depot's ask, but sells to keep this many pods in the depot.
    hold_share: int = 115
    bargain_share: int = 125
    pod_floor: int = 7
    # It sells either to keep this much room for a lucky production, and this much cash for land.
    headroom: int = 12
    land_money: int = 718

    # The share of its shifts, lots and decisions on the exchange in which it tries a bad deal.
    hawking_share: int = 0


STYLES = {
    "specialist": Style(compute_only=1, alarm=0, neighbour_liking=50, highest_bid=500),
    "veteran": Style(),
    # Where there are no pledges, the speakers are veterans.
    **dict.fromkeys(("honest", "cheat", "enforcer"), Style()),
    "huckster": Style(hawking_share=40),
    # How a reeve plays beside a free rider. Otherwise it is a veteran.
    "reeve": Style(
        relief_coolant_share=130,
        relief_power_share=65,
        relief_lead=115,
        relief_urgency=21,
        relief_cushion=24,
        relief_a_quarter=4,
        cushion=82,
        cushion_a_quarter=2,
        blame_share=6,
        alarm=9,
        worst_alarm=46,
        own_coolant_share=100,
        own_power_share=35,
        coolant_trust=55,
        power_margin=1,
        power_trust=35,
        compute_worth=136,
        hardware_share=68,
    ),
}
PROFILES = tuple(STYLES)
VETERAN = PROFILES.index("veteran")
# Compiled code reads a style in place, as a record with the same field names.
RECORD = np.dtype((np.record, [(name, "i8") for name in Style._fields]))
_TABLE = np.array(list(STYLES.values()), RECORD)


@jit
def style_of(profile: int) -> Style:
    return _TABLE[profile]
