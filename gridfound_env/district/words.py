"""The names and fixed numbers of the game."""

from ..compiling.jit import Code
from ..core.board import SEATS

TICKS_PER_SECOND = 10
MAX_QUARTERS = 24
MAX_PRICE = 5000
MAX_RELIABILITY = 100
POD_VALUE = 100
PARCEL_VALUE = 500
# The depot's number where a seat is expected.
DEPOT = SEATS


class Phase(Code):
    GRANT = 0
    LAND_AUCTION = 1
    SHIFT = 2
    DECLARATION = 3
    MARKET = 4
    # Nobody decides in the rest.
    HANDOFF = 5
    PRODUCTION = 6
    ACCOUNT = 7
    OVER = 8


class Season(Code):
    SPRING = 0
    SUMMER = 1
    AUTUMN = 2
    WINTER = 3


class Incident(Code):
    NONE = 0
    HEATWAVE = 1
    RAIN_RECOVERY = 2
    GRID_CONGESTION = 3
    COMPILER_BREAKTHROUGH = 4
    HARDWARE_RECALL = 5
    EXPORT_FRAUD = 6
    DEPOT_FIRE = 7
    COOLING_FIRE = 8
    CONTROLS_HELD = 9


class PersonalEvent(Code):
    NONE = 0
    CIVIC_GRANT = 1
    REBATE = 2
    SUPPLY_GIFT = 3
    SALVAGE_GIFT = 4
    PERMITTING_COST = 5
    INSPECTION_FEE = 6
    COOLANT_FAULT = 7
    POWER_FAULT = 8


class Side(Code):
    OUT = 0
    BUY = 1
    SELL = 2


class Listing(Code):
    """The step that a listing made with discrete actions has reached."""

    CLOSED = 0
    PARCEL = 1
    RESERVE = 2


class Do(Code):
    """The kinds of command."""

    PASS = 0
    CLAIM = 1
    DRIVE = 2
    POD = 3
    DEPLOY = 4
    LIFT = 5
    RETURN = 6
    SURVEY = 7
    PITCH = 8
    PUNT = 9
    END_SHIFT = 10
    LIST = 11
    START_LISTING = 12
    PICK_LISTING = 13
    BID = 14
    WITHDRAW = 15
    BUY = 16
    SELL = 17
    PROPOSE = 18
    ACCEPT = 19


class JobKind(Code):
    """The kinds of whole job that an order can name."""

    BUILD = 0
    REFIT = 1
    SURVEY = 2
    MOVE = 3
    SCRAP = 4
    LIST = 5
    # The rest run to the end of the shift.
    PROSPECT = 6
    PACKET = 7
    PITCH = 8
    PUNT = 9


class Awaited(Code):
    """What a job that is half given still needs."""

    NONE = 0
    PARCEL = 1
    DESTINATION = 2
    RESERVE = 3


class Luck(Code):
    """What a draw is for (G2)."""

    BROWNFIELDS = 0
    FIBRE = 1
    EXPORT_PRICE = 2
    ANOTHER_LOT = 3
    LOT = 4
    PERSONAL_EVENT = 5
    PACKET_TIME = 6
    PACKET_PLACE = 7
    BOUNTY = 8
    PITCH = 9
    PUNT = 10
    INCIDENT = 11
    COOLING_FIRE = 12
    POWER_CUTS = 13
    VARIATION = 14
    HIDDEN_ORDER = 15
