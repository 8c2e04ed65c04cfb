"""Why a command can be refused."""

from ..compiling.jit import Code


class Refusal(Code):
    NONE = 0
    NOT_NOW = 1
    NOT_YOUR_TURN = 2
    OTHERS_DECIDING = 3
    COMPUTER = 4
    NOT_AHEAD = 5
    SERVED = 6
    BUSY = 7
    NO_TIME = 8
    NOT_YOURS = 9
    NOT_PERMITTED = 10
    NOT_AT_THIS_LEVEL = 11
    SAME_OUTFIT = 12
    NO_MULES = 13
    NO_CASH = 14
    NOTHING_INSTALLED = 15
    NOT_A_PLOT = 16
    ALREADY_LISTED = 17
    LAST_ROUND = 18
    NO_MOUNTAIN = 19
    CAUGHT = 20
    OWN_LOT = 21
    NOT_THE_SELLER = 22
    NO_ORDER = 23
    SIDE_FIXED = 24


REFUSALS: dict[int, str] = {
    Refusal.NOT_NOW: "that cannot be done in this phase",
    Refusal.NOT_YOUR_TURN: "it is another player's turn",
    Refusal.OTHERS_DECIDING: "other players are still deciding",
    Refusal.COMPUTER: "a computer's seat plays by its own rule, and only passes",
    Refusal.NOT_AHEAD: "that plot is not free, or the cursor has passed it",
    Refusal.SERVED: "you already have your plot from this grant",
    Refusal.BUSY: "the last job is not finished",
    Refusal.NO_TIME: "there is not enough time left",
    Refusal.NOT_YOURS: "that plot is not yours",
    Refusal.NOT_PERMITTED: "nothing can be mined on the river",
    Refusal.NOT_AT_THIS_LEVEL: "that is not part of the game at this level",
    Refusal.SAME_OUTFIT: "the mule there already makes that good",
    Refusal.NO_MULES: "the store has no mules left",
    Refusal.NO_CASH: "you do not have the cash",
    Refusal.NOTHING_INSTALLED: "there is no mule on that plot",
    Refusal.NOT_A_PLOT: "the store is not a plot",
    Refusal.ALREADY_LISTED: "that plot is already listed",
    Refusal.LAST_ROUND: "there is no land auction after the last round",
    Refusal.NO_MOUNTAIN: "the wampus lives in the mountains",
    Refusal.CAUGHT: "you have already caught the wampus this turn",
    Refusal.OWN_LOT: "you cannot bid for your own plot",
    Refusal.NOT_THE_SELLER: "only the seller can move the opening price",
    Refusal.NO_ORDER: "you have no order to withdraw",
    Refusal.SIDE_FIXED: "sides are fixed once trading starts",
}
