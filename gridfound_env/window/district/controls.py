"""How people play GRIDFOUND: which controls each phase has, and the hints."""

from typing import ClassVar

from ...render.board import TILES
from ...render.district import production, scenes
from ...render.shot import Shot, View
from ..match import Controls, LiveMatch
from ..notices import PUNT_TERMS
from ..widgets import Ui
from .map_controls import MapControls
from .order_controls import OrderControls
from .pledge_controls import PledgeControls
from .shift_controls import JOBS, ShiftControls


class DistrictControls(Controls):
    keys = (
        ("M", "Map overlay: each service's base output"),
        ("L", "In production: the whole ledger"),
        ("Click, arrows", "Claim a parcel, or drive to it"),
        ("C", "Drive to the hub"),
        ("1  2  3  4", "Buy or refit a pod, at the hub"),
        ("Space", "Deploy (or right-click the map)"),
        ("L  S  R", "Lift, survey, return a pod"),
        ("P  U  E", "Pitch, punt, end the shift"),
        ("T", "List a parcel for sale"),
        ("Drag your lane", "Bid or quote"),
        ("↑  ↓", "Move your price; Shift for ten steps"),
        ("←  →", "Fewer or more units"),
        ("Digits, Enter", "Type an exact price"),
        ("B  S  X", "Buy, sell, sit out"),
        ("Space", "Enter the auction, or withdraw"),
        ("R", "Protect your reserve"),
        ("O  Y", "Make a private offer, accept one"),
        ("QA ED UJ IK", "Price up and down, a pair for each seat"),
    )
    goals = (
        "The big number on your card is your valuation, and the highest at the end wins. The "
        "district has a goal too. It is certified only if the four valuations add up to the "
        "target at the top right, and reliability ends above the mark on its bar. Somebody wins "
        "even if the district fails, so each founder is tempted to leave the grid to the others."
    )
    rules = (
        (
            "Two goals",
            "The highest valuation at the end wins: cash, goods at their prices, 500 a parcel and "
            "100 a pod. The district is certified if the four valuations reach their target, and "
            "reliability, which shortages lower, is at its mark.",
        ),
        (
            "Land",
            "Each quarter everyone claims a free parcel, the weakest first, and more may be "
            "auctioned. The canal suits coolant, green land power, and brown land hardware. "
            "Compute needs fibre, which is hidden until you survey it.",
        ),
        (
            "Your shift",
            "It takes coolant, and is shorter if you lack some. Buy a pod at the hub, tow it to "
            "your parcel and deploy it, or it is lost. With nothing in tow, reach the gold packet "
            "for a bounty. A pitch at the hub pays for your spare seconds.",
        ),
        (
            "Production",
            "A site makes its land's base, 1 for a like neighbour of yours, 1 for every three like "
            "sites, and the season, any incident and luck: 0 to 8 in all. It needs 1 stored power, "
            "unless it makes power. Some stored coolant and power spoils.",
        ),
        (
            "The exchanges",
            "Each good has one in turn. Sellers come down and buyers go up, and they trade where "
            "they meet. The depot buys low and sells high. A seller can also make one rival a "
            "private offer.",
        ),
        (
            "Your reserve",
            "It is the coolant and power that you will need next quarter. A red 2/3 on your card "
            "means that you hold 2 and need 3. With Protect reserve on, a sale stops before it "
            "would leave you short.",
        ),
    )
    lessons: ClassVar = {
        "talk": (
            "Give your word, or not",
            "Each quarter opens with up to three rounds in which all speak at once. Choose a "
            "pledge with 1 to 4 and press Space, or press A first to ask a rival for one. Nothing "
            "enforces a pledge, but your card will show whether you kept it. X says nothing.",
            "Say nothing",
        ),
        "grant": (
            "Claim a free parcel",
            "You get one every quarter, and it adds 500 to your valuation. Point at a parcel to "
            "see what it would make, and click to claim it. The blue canal is good for coolant, "
            "green land for power and brown for hardware. Compute sells dearest, but needs fibre, "
            "which is a ? until you survey it in a shift. Near the hub, C5, saves driving.",
            "",
        ),
        "land_auction": (
            "Bid for more land, or not",
            "A parcel counts 500, so any more than that must be earned back by what it makes. B "
            "outbids the leader, and ↑ raises your bid further. Keep about 300 for a pod. The "
            "highest bid at the bell wins, and N runs the clock there.",
            "Outbid",
        ),
        "shift": (
            "Put a pod on your land",
            "Land makes nothing without one. Buy a pod with 1 to 4: the price includes its outfit, "
            "and the bottom line says which suits your parcel. Click the parcel, and press Space "
            "to deploy. Then C drives back, and P ends the shift with a pitch, which pays for your "
            "spare seconds. A red 2/3 on your card means that you hold 2, and will need 3 next "
            "quarter: the markets come before then.",
            "coolant|compute",
        ),
        "shift 2": (
            "The packet, surveys and punts",
            "A gold packet shows on brown land for a few seconds at a time. Drive onto it with "
            "nothing in tow, and it pays a bounty. S surveys the parcel that you stand on, and "
            "only you learn its fibre. U ends the shift with a punt in place of a pitch: it "
            f"{PUNT_TERMS}.",
            "Survey fibre",
        ),
        "production": (
            "Every site makes its good",
            "A site, which is a parcel with a pod, takes one unit of your stored power, unless it "
            "makes power. Some stored coolant and power spoils, and prices move with supply. Each "
            "unit that any founder lacks when it is needed lowers the district's reliability.",
            "Continue",
        ),
        "production 2": (
            "Reading the ledger",
            "A row is a site, and its columns add up to its output. Base is the land's own. Adj. "
            "is 1 for a neighbour of the same owner that makes the same good, and scale is 1 for "
            "every three such sites anywhere. Seas. and incid. are the season and this quarter's "
            "incident, and luck is from −2 to +2.",
            "Continue",
        ),
        "declaration": (
            "Buy what you lack, sell the rest",
            "Each good has a market in turn. You need coolant, and power for your sites and one "
            "more. Hardware and compute are only for selling. If you are short or have a surplus, "
            "an order is drafted, and Space enters it. If not, sit out. These first seconds only "
            "show quotes, and you can still order after them. N runs the clock to the bell, and "
            "any order stays in.",
            "Buy|Enter market",
        ),
        "declaration 2": (
            "Protect reserve",
            "Your reserve is the coolant and power that you will need next quarter. While Protect "
            "reserve is on, a sale stops before it would leave you short. R switches it off, for "
            "when a price is worth a shorter shift or an idle site.",
            "✓ Protect",
        ),
        "market": (
            "The market is open",
            "Sellers come down and buyers go up, and they trade where they meet. The depot trades "
            "at its two prices. ↑ and ↓ move your price: a patient seller may get more than the "
            "depot pays. While the clock is off, Enter runs it for a few seconds, which is a beat. "
            "N runs it to the bell, and any order stays in.",
            "Next beat",
        ),
        "account": (
            "The account",
            "Valuation is cash, goods, 500 a parcel and 100 a pod, and the highest at the end "
            "wins. The table on the right and the bottom line say why yours moved. Goods count at "
            "today's prices, so a valuation can fall while stocks grow.",
            "Continue",
        ),
    }

    def __init__(self, match: LiveMatch) -> None:
        super().__init__(match)
        self._map, self._orders = MapControls(match), OrderControls(match)
        self._shift = ShiftControls(match, self._map)
        self._pledges = PledgeControls(match)
        self._ledger_is_open = False

    def draw(self, ui: Ui, shot: Shot) -> str:
        view, phase = shot.view, shot.view["phase"]
        if view["market"]:
            return self._orders.draw_market(ui, shot)
        if phase == "land_auction":
            self._map.draw(ui, shot)
            return self._orders.draw_bidding(ui, shot)
        if phase == "talk":
            return self._pledges.draw(ui, shot)
        if phase == "grant":
            return self._map.draw_grant(ui, shot)
        if phase == "handoff":
            return self._shift.draw_handoff(ui, shot)
        if phase == "shift":
            return self._shift.draw(ui, shot)
        if phase == "account":
            scenes.draw_desk(ui.canvas, shot)
            return self.account(shot)
        ui.key("l", self._toggle_ledger)
        if self._ledger_is_open:
            production.draw_ledger(ui.canvas, view["ledger"]["sites"])
            production.draw_upkeep(ui.canvas, shot)
            return (
                "Base + adjacent + scale + season + incident + luck, within 0 to 8. L for the map."
            )
        production.draw_latest_sites(ui.canvas, shot)
        self._map.draw(ui, shot)
        return "Press L for the whole ledger. The exchanges open when you continue."

    def _toggle_ledger(self) -> None:
        self._ledger_is_open = not self._ledger_is_open

    def hint(self, action: str, after: View) -> str:
        if self.match.view["phase"] == "talk":
            return self._pledges.hint(action, after)
        if after["market"] or after["lot"]:
            return self._orders.hint(action, after)
        kind, _, subject = action.partition(":")
        if subject in TILES:
            self._map.point_out(subject)
            place = "the hub" if subject == "C5" else subject
            return f"claim {subject}" if after["phase"] == "grant" else f"drive to {place}"
        when = "on arrival, " if self.match.view["rover"]["destination"] else ""
        if kind == "pod":
            return f"{when}buy a {subject} pod"
        return when + (JOBS[kind][0].lower() if kind in JOBS else "wait")


CONTROLS = DistrictControls
