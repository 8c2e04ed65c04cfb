"""How the computer claims and bids for land."""

from ...compiling.bits import NONE, bit, count, has, members
from ...compiling.jit import jit
from ...core.board import COLUMNS, SEATS
from ...core.chance import happens, mix, uniform
from ..bids import BID_NOTCH, bid_of, gap
from ..charts import Chart, shared_chart
from ..clocks import atu_left, rounds_left
from ..fortune import round_luck
from ..holdings import DISTANCE, computers, worst
from ..state import Colony, State
from ..words import MAX_PRICE, Good, Luck
from .valuation import Weights, best_use, crystite_weight, weights

GRANT_ROUNDS = 3
FAVOURITE_WEIGHT = 32
# With fewer plots free, computers may go for the same one.
ROOM_FOR_ALL = 4


@jit
def grant_weights(colony: Colony, seat: int, word: int) -> Weights:
    """In round 1 a computer favours food half of the time, or else energy or smithore."""
    weight = weights(colony, seat, GRANT_ROUNDS)
    favourite = (
        max(uniform(word, -1, Good.SMITHORE), Good.FOOD) if colony.round_number == 1 else NONE
    )
    return (
        FAVOURITE_WEIGHT if favourite == Good.FOOD else weight[0],
        FAVOURITE_WEIGHT if favourite == Good.ENERGY else weight[1],
        FAVOURITE_WEIGHT if favourite == Good.SMITHORE else weight[2],
        weight[3],
    )


@jit
def plot_score(colony: Colony, chart: Chart, seat: int, plot: int, weight: Weights) -> int:
    """The last two rows lose a little, since the cursor reaches them late."""
    rating = best_use(colony, chart, seat, plot, weight)[1]
    return max(rating - DISTANCE[plot] - max(plot // COLUMNS - 2, 0), 0)


@jit
def grant_target(colony: Colony, chart: Chart, seat: int, plots: int, word: int) -> int:
    """`word` holds the seat's luck for this whole grant."""
    weight, target, highest = grant_weights(colony, seat, word), NONE, -1
    ties = mix(word, plots)
    for plot in members(plots):
        score = plot_score(colony, chart, seat, plot, weight)
        if score > highest or (score == highest and happens(mix(ties, plot), 1, 4)):
            target, highest = plot, score
    return target


@jit
def aim_computers(game: State, seats: int) -> None:
    """Give each of `seats` a target, and make the better ranked give way where two agree."""
    colony, chart, taken = game.colony, shared_chart(game.secrets.minds), 0
    for place in range(SEATS):
        seat = worst(colony, place)
        if not has(computers(colony) & ~colony.grant.served, seat):
            continue
        private, plots = game.private[seat], colony.grant.ahead
        word = round_luck(game, Luck.TARGET, seat)
        due = has(seats, seat)
        while due or (private.plot != NONE and has(taken, private.plot)):
            plots &= ~(0 if due else bit(private.plot))
            private.plot, due = grant_target(colony, chart, seat, plots, word), False
        if private.plot != NONE and count(colony.free) >= ROOM_FOR_ALL:
            taken |= bit(private.plot)


@jit
def bid_limit(colony: Colony, chart: Chart, seat: int, word: int) -> int:
    """The most that it will pay for the plot under auction; 0 if it will not bid."""
    lot, cash = colony.lot, colony.players[seat].cash
    rating = best_use(colony, chart, seat, lot.plot, (3, 2, 6, crystite_weight(colony)))[1]
    worth = (rating + uniform(mix(word, 0), 0, 7)) * rounds_left(colony)
    spare = cash - uniform(mix(word, 1), 400, 655)
    if spare < 0:
        spare = lot.opening if lot.opening < 256 and lot.opening <= cash // 4 else 0
    return min(min(8 * worth, spare), MAX_PRICE)


@jit
def set_limits(game: State) -> None:
    colony, chart = game.colony, shared_chart(game.secrets.minds)
    for seat in members(computers(colony)):
        word = round_luck(game, Luck.LIMIT, seat, colony.lot.plot)
        game.private[seat].target = bid_limit(colony, chart, seat, word)


@jit
def bid_stride(game: State, seat: int) -> int:
    """A computer's step in a land auction."""
    colony, minds = game.colony, game.secrets.minds
    if has(minds.stalled, seat):
        return -1
    bid = bid_of(colony, seat)
    climb = 1 if bid + BID_NOTCH <= game.private[seat].target else 0
    if colony.lot.leader != seat:
        return climb
    nearest, chased, menaced = MAX_PRICE, False, False
    for rival in range(SEATS):
        behind, player = gap(colony, seat, rival), colony.players[rival]
        nearest = min(nearest, behind)
        chased = chased or (behind <= 2 and player.stride > 0)
        menaced = menaced or (behind <= 2 and not player.computer)
    if bid >= 1000 and (chased or menaced) and atu_left(colony) < 4:
        word = round_luck(game, Luck.GIVE_UP, colony.lot.plot, colony.steps)
        if happens(word, 1, 2):
            minds.stalled |= bit(seat)
            return -1
    if nearest <= 1 or chased:
        return climb
    return -1 if nearest > 2 and colony.players[seat].notch > 0 else 0
