"""The table of orders, and what each number in it stands for."""

import numpy as np

from ...compiling.bits import NONE
from ...core.board import CELLS, LABELS
from ...core.yields import GOODS, Good
from ..encoding import actions
from ..land import PUBLIC_RESERVE
from ..state import JOBS
from ..words import JobKind

_SERVICES = Good.labels()
# Each job's name, its kind, its service, the service that it replaces, and whether it is ranked.
_JOBS = (
    *((f"build:{new.label}", JobKind.BUILD, new, NONE, True) for new in Good),
    *(
        (f"refit:{old.label}:{new.label}", JobKind.REFIT, new, old, True)
        for old in Good
        for new in Good
        if old != new
    ),
    ("survey", JobKind.SURVEY, NONE, NONE, True),
    *((f"build:{new.label}:at", JobKind.BUILD, new, NONE, False) for new in Good),
    *((f"refit:{new.label}:at", JobKind.REFIT, new, NONE, False) for new in Good),
    ("survey:at", JobKind.SURVEY, NONE, NONE, False),
    *((job.label, job, NONE, NONE, False) for job in JobKind if job >= JobKind.MOVE),
)
JOB_KIND, JOB_SERVICE, JOB_REPLACES, JOB_IS_RANKED = np.array([job[1:] for job in _JOBS]).T.copy()

BID_PRICES = PUBLIC_RESERVE + actions.LAND_STEPS
# Quotes and contracts are the actions of `Gridfound-v0`, under the text env's words.
_TRADING = actions.ACTION_NAMES[actions.OUTBID :]
ORDER_NAMES = (
    "pass",
    *(f"parcel:{label}" for label in LABELS),
    *(f"claim:{service}" for service in _SERVICES),
    *(job[0] for job in _JOBS),
    *actions.ACTION_NAMES[actions.RESERVE : actions.LAND],
    *(f"bid:{price}" for price in BID_PRICES),
    *(name.replace("land:", "bid:").replace("propose:", "offer:") for name in _TRADING),
)
ORDERS, ACTIONS = len(ORDER_NAMES), len(actions.ACTION_NAMES)

# Where each group of orders starts.
PARCEL = 1
CLAIM = PARCEL + CELLS
JOB = CLAIM + GOODS
REFIT = JOB + GOODS
SURVEY = ORDER_NAMES.index("survey")
PITCH = ORDER_NAMES.index("pitch")
RESERVE = JOB + JOBS
# From RESERVE on, an order's number is this much more than its action's.
OFFSET = RESERVE - actions.RESERVE
BID = OFFSET + actions.LAND
OUTBID = OFFSET + actions.OUTBID
# A bid under the depot's could never be filled.
FUTILE_BIDS = OFFSET + actions.BUY, OFFSET + actions.BUY + actions.AMOUNTS
OFFER = OFFSET + actions.PROPOSE
ACCEPT = OFFSET + actions.ACCEPT
