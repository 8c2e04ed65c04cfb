"""How people play the 1983 rules: which controls each phase has, and the hints."""

from typing import ClassVar

from ...render.classic import scenes
from ...render.shot import Shot, View
from ..match import Controls, LiveMatch
from ..widgets import Ui
from .order_controls import OrderControls
from .plot_controls import PlotControls


class ClassicControls(Controls):
    keys = (
        ("Click, arrows", "Choose a plot"),
        ("Space", "Claim it, in the grant"),
        ("1  2  3  4", "Install a mule there, or refit it"),
        ("R  M", "Return its mule, or move it"),
        ("A  W", "Assay it, or wait for the wampus"),
        ("L", "List it for sale"),
        ("P", "End the turn at the pub"),
        ("Drag your lane", "Bid or quote"),
        ("↑  ↓", "Move your price; Shift for ten steps"),
        ("←  →", "Fewer or more units"),
        ("Digits, Enter", "Type an exact price"),
        ("B  S  X", "Buy, sell, sit out"),
        ("Space", "Enter the auction, or withdraw"),
        ("QA ED UJ IK", "Price up and down, a pair for each seat"),
    )
    goals = (
        "The big number on your card is your score, and the highest at the end wins. The colony "
        "has a goal too: it must keep itself in food and energy, and in a long game the four "
        "scores must add up to the target at the top right."
    )
    rules = (
        (
            "Two goals",
            "The highest score at the end wins: cash, goods at their prices, 500 a plot, and each "
            "mule. The colony succeeds or fails as a whole, so it must keep itself in food, "
            "energy and smithore.",
        ),
        (
            "Land",
            "Each round a cursor passes once over the free plots, and everyone may claim one. The "
            "worst rank wins a clash, and the others choose again. Above the beginners' level, "
            "more land is auctioned.",
        ),
        (
            "Your turn",
            "It takes food, and is shorter if you lack some. Each job costs time, and more for a "
            "distant plot. A mule makes nothing until it is outfitted on your land. The pub pays "
            "for the time that is left.",
        ),
        (
            "Production",
            "The river suits food, plains energy, and mountains smithore. A mule makes its plot's "
            "base, 1 for a like neighbour of yours, and 1 for every three like mules. It needs 1 "
            "stored energy, unless it makes energy.",
        ),
        (
            "The auctions",
            "Each good has one in turn. Choose to buy or sell before it starts. Sellers walk down "
            "and buyers walk up, and they trade where they meet. The store buys low and sells "
            "high.",
        ),
        (
            "Mules and luck",
            "The store builds mules from smithore, so they grow dear when it is scarce. Good luck "
            "never comes to the leader, and bad luck never to the last two.",
        ),
    )
    lessons: ClassVar = {
        "grant": (
            "Claim a free plot",
            "Every round you get one, and it adds 500 to your score. Click a plot, and it is yours "
            "when the cursor reaches it, unless a lower-ranked player wants it too. The river is "
            "good for food, plains for energy and mountains for smithore.",
            "",
        ),
        "land_auction": (
            "Bid for more land, or not",
            "A plot counts 500. Set a limit and press Space, and you outbid your rivals up to it. "
            "Keep some cash for a mule. Enter runs the auction on by a beat, and N to its end.",
            "Bid",
        ),
        "shift": (
            "Put a mule on your land",
            "Land makes nothing without one. Your empty plot is chosen: press 1 to 4 to outfit it. "
            "Each job takes time off the clock. Then press P for the pub, which pays for the time "
            "that is left.",
            "food|crystite",
        ),
        "production": (
            "Every mule makes its good",
            "A mule takes one unit of your stored energy, unless it makes energy itself. Food sets "
            "how long your next turn lasts.",
            "Continue",
        ),
        "declaration": (
            "Buy what you lack, sell the rest",
            "Each good has an auction in turn. A fraction on your card, such as 2/3, means that "
            "you will be short next round. An order is drafted for you, and Space enters it. Your "
            "side is fixed once trading starts. N runs the clock to the bell.",
            "Buy|Enter market",
        ),
        "market": (
            "Trading has started",
            "Sellers walk down and buyers walk up, and they trade where they meet. The store "
            "trades at its two prices. Drag your lane to move your price. Enter runs the auction "
            "on by a beat, and N to its end.",
            "Next beat",
        ),
        "account": (
            "The summary",
            "The highest score at the end wins. The table on the right says why yours moved. Goods "
            "count at today's prices, so a score can fall while stocks grow.",
            "Continue",
        ),
    }

    def __init__(self, match: LiveMatch) -> None:
        super().__init__(match)
        self._plots, self._orders = PlotControls(match), OrderControls(match)

    def is_half_made(self, view: View, seat: int) -> bool:
        return view["phase"] == "shift" and bool(view["founders"][seat]["private"]["parcel"])

    def draw(self, ui: Ui, shot: Shot) -> str:
        view = shot.view
        if view["market"]:
            return self._orders.draw_market(ui, shot)
        if view["lot"]:
            return self._orders.draw_bidding(ui, shot)
        if view["grant"]:
            return self._plots.draw_grant(ui, shot)
        if view["phase"] == "shift":
            return self._plots.draw_turn(ui, shot)
        scenes.draw_desk(ui.canvas, shot)
        explains = view["phase"] == "account" and not view["shortages"]
        return self.account(shot) if explains else self.match.scenes.caption(shot)

    def hint(self, action: str, after: View) -> str:
        desk = self._orders if after["market"] or after["lot"] else self._plots
        return desk.hint(action, after)


CONTROLS = ClassicControls
