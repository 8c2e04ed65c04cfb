"""The names and fixed numbers of the game."""

from ..compiling.jit import Code
from ..core.board import SEATS

MAX_ROUNDS = 12
MAX_PRICE = 30_000
MAX_STOCK = 255
CRATER_GRADE = 4
# The store's number where a seat is expected.
STORE = SEATS


class Level(Code):
    """Its number is also the amplitude of the level's luck."""

    BEGINNER = 0
    STANDARD = 1
    TOURNAMENT = 2


class Good(Code):
    """Numbered as coolant, power, hardware and compute are, so `core.yields` serves both."""

    FOOD = 0
    ENERGY = 1
    SMITHORE = 2
    CRYSTITE = 3


class Species(Code):
    REGULAR = 0
    FLAPPER = 1
    HUMANOID = 2


class Phase(Code):
    GRANT = 0
    LAND_AUCTION = 1
    SHIFT = 2  # one player's turn
    DECLARATION = 3
    MARKET = 4
    # Nobody decides in the rest.
    HANDOFF = 5
    PRODUCTION = 6
    ACCOUNT = 7
    OVER = 8


class PlayerEvent(Code):
    NONE = 0
    GIFT_PACKAGE = 1
    GIFT_SMITHORE = 2
    MULE_PRIZE_1 = 3
    MULE_PRIZE_2 = 4
    FOOD_GRANT = 5
    WINDFALL_1 = 6
    WINDFALL_2 = 7
    WINDFALL_3 = 8
    WINDFALL_4 = 9
    WINDFALL_5 = 10
    WINDFALL_6 = 11
    WINDFALL_7 = 12
    PLOT_GIFT = 13
    # The rest are bad.
    FOOD_LOSS = 14
    REPAIR_MULE = 15
    REPAIR_MINING = 16
    REPAIR_ENERGY = 17
    EXPENSE_1 = 18
    EXPENSE_2 = 19
    EXPENSE_3 = 20
    EXPENSE_4 = 21
    PLOT_LOSS = 22


class Card(Code):
    """A round event."""

    PEST = 0
    PIRATES = 1
    ACID_RAIN = 2
    QUAKE = 3
    SUNSPOTS = 4
    METEOR = 5
    RADIATION = 6
    STORE_FIRE = 7
    SHIP_RETURN = 8  # not in the deck


class Side(Code):
    OUT = 0
    BUY = 1
    SELL = 2


class Do(Code):
    """The kinds of command."""

    PASS = 0
    CLAIM = 1
    INSTALL = 2
    RETURN = 3
    MOVE = 4
    ASSAY = 5
    LIST = 6
    HUNT = 7
    PUB = 8
    # Discrete actions name a plot first, and a move's destination last.
    PICK = 9
    START_MOVE = 10
    OPENING = 11
    BID = 12
    WITHDRAW = 13
    BUY = 14
    SELL = 15


class Luck(Code):
    """What a draw is for."""

    MOUNTAINS = 0
    DEPOSITS = 1
    RANK = 2
    LOTS = 3
    LOT = 4
    PLAYER_EVENT = 5
    WAMPUS = 6
    PUB = 7
    VARIATION = 8
    POWER_CUTS = 9
    CARD = 10
    STRIKE = 11
    PRICE = 12
    ADVICE = 13
    TARGET = 14
    LIMIT = 15
    GIVE_UP = 16
    ASSAY = 17
    OFFER = 18
    HAGGLE = 19
    STALL = 20
    HIDDEN_ORDER = 21
