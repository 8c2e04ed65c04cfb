"""How the computer spends its turn: mules, then assays, then the pub."""

from ...compiling.bits import NONE, count, members
from ...compiling.jit import jit
from ...core.board import DRY_LAND
from ...core.chance import happens, mix
from ...core.turn import Command, command
from ..charts import Chart, shared_chart
from ..clocks import ticks_left
from ..fortune import round_luck
from ..holdings import capacity, good_at, sites_of
from ..jobs import install_refusal
from ..refusals import Refusal
from ..state import Colony, State
from ..words import Do, Level, Luck
from .valuation import best_use, rate, weights

TURN_ROUNDS = 2
LEAST_GAIN = 3
# The PTU that it wants in hand before each kind of job.
PTU_TO_DEVELOP = 35
PTU_TO_ASSAY = 22
PTU_TO_GAMBLE = 3


@jit
def best_change(colony: Colony, chart: Chart, plots: int) -> Command:
    """The mule or refit that gains most on one of `plots`, or a pass. Ties go to the first."""
    seat, best, highest = colony.active, command(Do.PASS), LEAST_GAIN - 1
    weight = weights(colony, seat, TURN_ROUNDS)
    for plot in members(plots & ~colony.shift.changed):
        good, gain = best_use(colony, chart, seat, plot, weight)
        present = good_at(colony, plot)
        if present != NONE:
            made = capacity(colony, sites_of(colony, seat, present), plot, present)
            gain -= rate(weight[present], made)
        if gain > highest and install_refusal(colony, plot, good) == Refusal.NONE:
            best, highest = command(Do.INSTALL, plot, 0, 0, good), gain
    return best


@jit
def assay_target(colony: Colony, chart: Chart, plots: int, word: int) -> int:
    """One in eight of its own unknown plots, and then of the free ones, from the last down.

    `word` holds the turn's luck, so a plot that was passed over stays so.
    """
    started = colony.shift.job == Do.ASSAY
    if colony.level != Level.TOURNAMENT or (count(chart[3] & ~chart[4]) > 2 and not started):
        return NONE
    for group in (colony.players[colony.active].land, colony.free):
        last = NONE
        for plot in members(group & plots & DRY_LAND & ~chart[0]):
            last = plot if happens(mix(word, plot), 1, 8) else last
        if last != NONE:
            return last
    return NONE


@jit
def next_job(game: State) -> Command:
    """For a computer's own seat, which may overrun its time. A pass ends the turn."""
    colony, chart, left = game.colony, shared_chart(game.secrets.minds), ticks_left(game.colony)
    if left >= PTU_TO_DEVELOP and colony.shift.job != Do.ASSAY:
        change = best_change(colony, chart, colony.players[colony.active].land)
        if change.kind != Do.PASS:
            return change
    if left >= PTU_TO_ASSAY:
        word = round_luck(game, Luck.ASSAY, colony.active)
        plot = assay_target(colony, chart, DRY_LAND, word)
        if plot != NONE:
            return command(Do.ASSAY, plot)
    return command(Do.PUB if left >= PTU_TO_GAMBLE else Do.PASS)
