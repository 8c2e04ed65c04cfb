"""Why a command can be refused."""

from ..compiling.jit import Code


class Refusal(Code):
    NONE = 0
    NOT_NOW = 1
    NOT_YOUR_TURN = 2
    OTHERS_DECIDING = 3
    NOT_FREE = 4
    BUSY = 5
    ALREADY_THERE = 6
    NOT_AT_HUB = 7
    NO_PODS = 8
    NO_CASH = 9
    SAME_POD = 10
    NOT_TOWING = 11
    TOWING = 12
    NOT_AT_SITE = 13
    NOT_YOURS = 14
    OCCUPIED = 15
    NOT_PERMITTED = 16
    NOTHING_INSTALLED = 17
    NO_FIBRE = 18
    ALREADY_KNOWN = 19
    ALREADY_LISTED = 20
    LAST_QUARTER = 21
    NO_LAND = 22
    LISTING_OPEN = 23
    OWN_LOT = 24
    BELOW_RESERVE = 25
    NOT_QUOTING = 26
    NO_CONTRACTS = 27
    OWN_OFFER = 28
    NO_STOCK = 29
    NO_OFFER = 30
    SELLER_SHORT = 31
    NO_ROOM = 32


REFUSALS: dict[int, str] = {
    Refusal.NOT_NOW: "that cannot be done in this phase",
    Refusal.NOT_YOUR_TURN: "it is another founder's turn",
    Refusal.OTHERS_DECIDING: "other founders are still deciding",
    Refusal.NOT_FREE: "that parcel is not free",
    Refusal.BUSY: "the rover is busy",
    Refusal.ALREADY_THERE: "the rover is already there",
    Refusal.NOT_AT_HUB: "the rover must be at the hub",
    Refusal.NO_PODS: "the depot has no pods left",
    Refusal.NO_CASH: "you do not have the cash",
    Refusal.SAME_POD: "the pod already has that configuration",
    Refusal.NOT_TOWING: "the rover is not towing a pod",
    Refusal.TOWING: "the tow hitch must be empty",
    Refusal.NOT_AT_SITE: "the rover must be at the centre of a parcel",
    Refusal.NOT_YOURS: "that parcel is not yours",
    Refusal.OCCUPIED: "that parcel already has a pod",
    Refusal.NOT_PERMITTED: "hardware and compute cannot go on the canal",
    Refusal.NOTHING_INSTALLED: "there is no pod on that parcel",
    Refusal.NO_FIBRE: "the canal has no fibre to survey",
    Refusal.ALREADY_KNOWN: "you already know that parcel's fibre",
    Refusal.ALREADY_LISTED: "you have already listed a parcel this quarter",
    Refusal.LAST_QUARTER: "there is no resale after the final quarter",
    Refusal.NO_LAND: "you own no parcel to list",
    Refusal.LISTING_OPEN: "finish the listing, or pass to abandon it",
    Refusal.OWN_LOT: "you cannot bid for your own parcel",
    Refusal.BELOW_RESERVE: "that is below the reserve",
    Refusal.NOT_QUOTING: "you have no live quote",
    Refusal.NO_CONTRACTS: "contracts are switched off in this game",
    Refusal.OWN_OFFER: "you cannot make an offer to yourself",
    Refusal.NO_STOCK: "you do not hold that many units",
    Refusal.NO_OFFER: "that founder has no offer open to you",
    Refusal.SELLER_SHORT: "the seller no longer holds that many units",
    Refusal.NO_ROOM: "you have no room for that many units",
}
