"""What the screen says about phases and events."""

from ...classic.text import shortage_message
from ...game.moves import Event
from ..art import alarm
from ..prose import first_name, label, named
from ..shot import Headline, Shot, View
from ..theme import signed
from . import art

NAMES = ("Oda Marsh", "Ren Calder", "Bram Holt", "Zia Thorn")
# Each takes the player's first name.
PLAYER_EVENTS = {
    "gift_package": "A relief crate lands at {}'s door",
    "gift_smithore": "A prospector repays {} in ore",
    "mule_prize_1": "{}'s mule tops the hauling trials",
    "mule_prize_2": "A maker licenses the gait of {}'s mule",
    "food_grant": "The seed bank rewards {}'s fields",
    "windfall_1": "{}'s lost freight was insured",
    "windfall_2": "{} is paid for a forgotten patent",
    "windfall_3": "{}'s weather diary finds a publisher",
    "windfall_4": "A survey team rents {}'s shed",
    "windfall_5": "{} salvages a fallen relay",
    "windfall_6": "The colony refunds {}'s passage",
    "windfall_7": "{}'s radio show gets a sponsor",
    "plot_gift": "A neighbour leaves and deeds {} a plot",
    "food_loss": "{}'s cold store fails overnight",
    "repair_mule": "{}'s mule strips its gears",
    "repair_mining": "Grit ruins {}'s drill heads",
    "repair_energy": "Hail cracks {}'s collectors",
    "expense_1": "{}'s well caves in",
    "expense_2": "A dust storm takes {}'s roof",
    "expense_3": "{} is fined for a late return",
    "expense_4": "{}'s airlock needs new seals",
    "plot_loss": "A boundary ruling goes against {}",
}
ROUND_EVENTS = {
    "pest": "A swarm strips one of the leaders' fields",
    "pirates": "Raiders make off with all the best ore",
    "acid_rain": "More food and less energy, most in one row",
    "quake": "Ore output is halved; a mountain may slide",
    "sunspots": "Every energy mule makes 3 more",
    "meteor": "The crater is rich in crystite",
    "radiation": "One of the leaders' mules wanders off",
    "store_fire": "The store's goods all burn",
    "ship_return": "The ship is back to judge the colony",
}
_TITLES = {
    "grant": "Land grant",
    "handoff": "Development",
    "shift": "Development",
    "account": "Summary",
    "over": "Final summary",
}
_CAPTIONS = {
    "grant": "A cursor passes once over the free plots. Each player may claim one as it goes by.",
    "land_auction": "Bids move by 4 a step. The highest when time runs out buys the plot.",
    "handoff": "Each turn may begin with a stroke of luck. Food sets how long it lasts.",
    "shift": "Each job is a round trip from the store. Time left over pays at the pub.",
    "production": "Every mule needs a unit of stored energy, unless it makes energy itself.",
    "declaration": "Stocks are used, spoil and gain the new output. Players choose a side.",
    "market": "Sellers walk down and buyers walk up. Where they meet, the clock stops for trade.",
    "account": "A score is cash, goods at today's prices, 500 a plot, and each mule's outfit + 35.",
    "over": "The top score wins. The colony succeeds, or fails, as a whole.",
}
_HEADLINES = {
    "grant": "{seat} claims {parcel}",
    "lot": "{parcel} opens at {reserve:,}",
    "land_sale": "{buyer} buys {parcel} for {price:,}",
    "unsold": "{parcel} goes unsold",
    "install": "{seat} installs {service} on {parcel}",
    "refit": "{seat} refits {parcel} for {service}",
    "move": "{seat} moves a mule to {destination}",
    "return": "{seat} returns a mule for {credits:,}",
    "listing": "{seat} lists {parcel} for sale",
    "finding": "{seat} finds grade {fibre} on {parcel}",
    "wampus": "{seat} catches the wampus: +{credits}",
    "pub": "{seat} wins {credits} at the pub",
    "transfer": "The regulator to {seat}: {credits:+,}",
    "lost_mule": "{seat} loses the mule on {parcel}",
}
_DOING = {
    "install": "outfits {parcel}",
    "return": "fetches the mule from {parcel}",
    "move": "moves a mule to {destination}",
    "assay": "assays {parcel}",
    "hunt": "lies in wait on {parcel}",
    "pub": "goes to the pub",
}


def title(view: View) -> str:
    if view["market"]:
        stage = "auction" if view["phase"] == "market" else "declaration"
        return f"{label(view['market']['good'])} {stage}"
    return _TITLES.get(view["phase"], label(view["phase"]))


def caption(shot: Shot) -> str:
    view = shot.view
    if view["phase"] == "account" and view["shortages"]:
        return shortage_message(view["shortages"])
    if view["phase"] == "shift":
        return f"{first_name(shot.cast.names[view['active']])} {doing(view)}. {_CAPTIONS['shift']}"
    return _CAPTIONS[view["phase"]]


def effect(event: Event) -> str:
    """Of a player event."""
    if event["parcel"]:
        return f"{'gains' if event['personal_event'] == 'plot_gift' else 'loses'} {event['parcel']}"
    changes = [name for name in ("credits", "food", "energy", "smithore") if event[name]]
    return ", ".join(f"{signed(event[name])} {name}" for name in changes) or "no harm done"


def doing(view: View) -> str:
    turn = view["turn"]
    if view["phase"] == "handoff":
        return "is next"
    if turn["job"] and (turn["ptu"] < turn["job"]["ends"] or turn["job"]["kind"] == "pub"):
        return _DOING[turn["job"]["kind"]].format_map(turn["job"])
    return "is choosing a job"


def headline(event: Event, names: tuple[str, ...]) -> Headline | None:
    kind, (facts, icon) = event["event"], named(event, names)
    if kind in _HEADLINES:
        return Headline(icon, _HEADLINES[kind].format_map(facts))
    if kind == "personal_event":
        return Headline(icon, f"{facts['seat']}: {effect(event)}")
    if kind == "incident":
        return Headline(alarm(), label(event["incident"]))
    if kind == "mules_built" and event["mules"]:
        return Headline(icon, "Mules built: {mules}, at {chassis:,} each".format_map(event))
    if kind == "market_closed":
        words = "{volume} {good} traded, price {reference:,}".format_map(event)
        return Headline(art.GOODS[event["good"]].icon, words)
    return None
