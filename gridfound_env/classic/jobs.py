"""What a player can do in a turn, and how long it takes. A job is a round trip from the store."""

from ..compiling.bits import NONE, bit, has
from ..compiling.jit import jit
from ..core.board import HUB
from ..core.chance import uniform
from ..core.turn import Command, Log, report
from ..core.yields import OUTFIT_FEE, permitted
from .charts import deposit_bit, infer, reveal, tell_computers, true_grade
from .clocks import btu_per_ptu, rounds_left, ticks_left, tier
from .events import Event
from .fortune import round_luck
from .holdings import DISTANCE, good_at, goods_made, installed, remove_mule
from .refusals import Refusal
from .state import Colony, State
from .words import Do, Good, Level, Luck

OUTFIT_PTU = 25
ERRAND_PTU = 10
PTU_PER_DISTANCE = 4
USUAL_BTU_PER_PTU = 7
MOST_WINNINGS = 250


@jit
def at_own_pace(colony: Colony, ptu: int) -> int:
    """Work takes a person the same real time, so it takes fewer PTU when a PTU is longer."""
    if colony.players[colony.active].computer:
        return ptu
    return -(-ptu * USUAL_BTU_PER_PTU // btu_per_ptu(colony, colony.active))


@jit
def job_ptu(colony: Colony, job: Command) -> int:
    travel = PTU_PER_DISTANCE * DISTANCE[job.subject]
    if job.kind == Do.HUNT:
        return at_own_pace(colony, travel) + job.quantity
    if job.kind == Do.MOVE:
        travel += PTU_PER_DISTANCE * DISTANCE[job.option]
    return at_own_pace(colony, travel + (OUTFIT_PTU if job.kind == Do.INSTALL else ERRAND_PTU))


@jit
def install_cost(colony: Colony, plot: int, good: int) -> int:
    """An outfit, and a mule unless the plot has one to refit."""
    return OUTFIT_FEE[good] + (0 if has(installed(colony), plot) else colony.mule_price)


@jit
def install_refusal(colony: Colony, plot: int, good: int) -> int:
    if good >= goods_made(colony):
        return Refusal.NOT_AT_THIS_LEVEL
    if not permitted(plot, good):
        return Refusal.NOT_PERMITTED
    if has(colony.sites[good], plot):
        return Refusal.SAME_OUTFIT
    if colony.mules == 0 and not has(installed(colony), plot):
        return Refusal.NO_MULES
    if colony.players[colony.active].cash < install_cost(colony, plot, good):
        return Refusal.NO_CASH
    return Refusal.NONE


@jit
def _move_refusal(colony: Colony, plot: int, destination: int) -> int:
    good, other = good_at(colony, plot), good_at(colony, destination)
    if not has(colony.players[colony.active].land, destination):
        return Refusal.NOT_YOURS
    if good == other:
        return Refusal.SAME_OUTFIT
    if not permitted(destination, good) or (other != NONE and not permitted(plot, other)):
        return Refusal.NOT_PERMITTED
    return Refusal.NONE


@jit
def _listing_refusal(colony: Colony, plot: int) -> int:
    if colony.level == Level.BEGINNER:
        return Refusal.NOT_AT_THIS_LEVEL
    if rounds_left(colony) == 0:
        return Refusal.LAST_ROUND
    return Refusal.ALREADY_LISTED if has(colony.listed, plot) else Refusal.NONE


@jit
def _plot_refusal(colony: Colony, job: Command) -> int:
    kind, plot = job.kind, job.subject
    if kind == Do.HUNT:
        if not has(colony.mountainous, plot):
            return Refusal.NO_MOUNTAIN
        return Refusal.CAUGHT if colony.shift.wampus_caught else Refusal.NONE
    if kind == Do.ASSAY:
        if colony.level != Level.TOURNAMENT:
            return Refusal.NOT_AT_THIS_LEVEL
        return Refusal.NOT_A_PLOT if plot == HUB else Refusal.NONE
    if not has(colony.players[colony.active].land, plot):
        return Refusal.NOT_YOURS
    if kind == Do.INSTALL:
        return install_refusal(colony, plot, job.option)
    if kind == Do.LIST:
        return _listing_refusal(colony, plot)
    if not has(installed(colony), plot):
        return Refusal.NOTHING_INSTALLED
    return _move_refusal(colony, plot, job.option) if kind == Do.MOVE else Refusal.NONE


@jit
def job_refusal(colony: Colony, job: Command) -> int:
    """For a person's job on a plot."""
    reason = _plot_refusal(colony, job)
    if reason == Refusal.NONE and job.kind != Do.LIST and job_ptu(colony, job) > ticks_left(colony):
        return Refusal.NO_TIME
    return reason


@jit
def start_job(colony: Colony, kind: int, plot: int, ptu: int) -> None:
    shift = colony.shift
    shift.job, shift.plot, shift.destination, shift.wait = kind, plot, NONE, 0
    shift.started, shift.ends = colony.tick, colony.tick + ptu


@jit
def do_job(game: State, log: Log, job: Command) -> None:
    """A timed job on a plot. All but a hunt take effect at once, and then use up their time."""
    colony, seat, plot = game.colony, game.colony.active, job.subject
    start_job(colony, job.kind, plot, job_ptu(colony, job))
    if job.kind == Do.INSTALL:
        _install(game, log, plot, job.option)
    elif job.kind == Do.RETURN:
        remove_mule(colony, plot)
        colony.mules += 1
        colony.players[seat].cash += colony.mule_price
        report(log, Event.RETURN, (seat, plot, colony.mule_price))
    elif job.kind == Do.MOVE:
        colony.shift.destination = job.option
        good, other = remove_mule(colony, plot), remove_mule(colony, job.option)
        _put_mule(game, job.option, good)
        if other != NONE:
            _put_mule(game, plot, other)
        report(log, Event.MOVE, (seat, plot, job.option))
    elif job.kind == Do.ASSAY:
        _assay(game, log, plot)
    else:
        colony.shift.wait = job.quantity


@jit
def _put_mule(game: State, plot: int, good: int) -> None:
    game.colony.sites[good] |= bit(plot)
    game.colony.shift.changed |= bit(plot)
    if good == Good.CRYSTITE:
        reveal(game, plot)


@jit
def _install(game: State, log: Log, plot: int, good: int) -> None:
    colony, seat = game.colony, game.colony.active
    cost = install_cost(colony, plot, good)
    colony.players[seat].cash -= cost
    new = remove_mule(colony, plot) == NONE
    colony.mules -= 1 if new else 0
    _put_mule(game, plot, good)
    report(log, Event.INSTALL if new else Event.REFIT, (seat, plot, good, -cost))


@jit
def _assay(game: State, log: Log, plot: int) -> None:
    colony, seat = game.colony, game.colony.active
    player = colony.players[seat]
    player.tally.surveys += 1
    player.assayed |= deposit_bit(colony, plot)
    game.private[seat].grades[game.secrets.grade[plot]] |= deposit_bit(colony, plot)
    tell_computers(game, plot)
    if player.computer:
        infer(game.secrets.minds)
    report(log, Event.SURVEY, (seat, plot))
    report(log, Event.FINDING, (seat, plot, true_grade(game, plot)))


@jit
def pub_winnings(word: int, tier_: int, ptu_left: int) -> int:
    return min(MOST_WINNINGS, 50 * tier_ + uniform(word, 0, 2 * ptu_left - 1))


@jit
def visit_pub(game: State, log: Log) -> None:
    colony, seat = game.colony, game.colony.active
    word = round_luck(game, Luck.PUB, seat)
    colony.shift.winnings = pub_winnings(word, tier(colony), ticks_left(colony))
    colony.players[seat].cash += colony.shift.winnings
    start_job(colony, Do.PUB, NONE, 0)
    colony.bell = colony.tick
    report(log, Event.PUB, (seat, colony.shift.winnings))
