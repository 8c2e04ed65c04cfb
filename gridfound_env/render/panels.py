"""The info panel beside the map: who is active, the depot, and the bids for a parcel."""

from pygame import Rect

from .art import GoodStyle, emblem, logo, portrait
from .canvas import Canvas, disc
from .frame import draw_panel
from .shot import Shot, View
from .theme import FAINT, INFO, INK, MUTED, RAISED, SEAT_COLOURS, TEXT, between

BID_TRACKS = tuple(Rect(INFO.x + 46, INFO.y + 76 + 33 * seat, 238, 24) for seat in range(4))
# Credits above the reserve that a track spans.
_BID_SPAN = 1600


def draw_actor(
    canvas: Canvas,
    seat: int | None,
    name: str,
    doing: str,
    depot: str,
    stock: str,
    prices: tuple[tuple[GoodStyle, int], ...],
) -> None:
    """Whose turn it is, over what the `depot` has. A seat of None is everyone's."""
    draw_panel(canvas, INFO)
    left, right = INFO.x + 16, INFO.right - 16
    picture, colour = (logo(), TEXT) if seat is None else (portrait(seat), SEAT_COLOURS[seat])
    canvas.sprite(picture, (left + 40, INFO.y + 56), 80)
    canvas.text(name, (left + 94, INFO.y + 42), 23, colour, bold=True, width=246)
    canvas.text(doing, (left + 94, INFO.y + 71), 17, width=246)
    canvas.fill(Rect(left, INFO.y + 112, right - left, 1), RAISED)
    canvas.text(f"{depot} prices".upper(), (left, INFO.y + 135), 13, MUTED, bold=True)
    canvas.text(stock, (right, INFO.y + 135), 16, bold=True, align="right")
    for place, (good, price) in enumerate(prices):
        x = left + 88 * place
        canvas.sprite(good.icon, (x + 10, INFO.y + 168), 20)
        canvas.text(str(price), (x + 26, INFO.y + 168), 18, bold=True)
        canvas.text(good.name, (x, INFO.y + 191), 13, MUTED)


def bid_x(view: View, price: float) -> float:
    share = min(max(price - view["lot"]["reserve"], 0) / _BID_SPAN, 1)
    return between(BID_TRACKS[0].x, BID_TRACKS[0].right, share)


def bid_at(view: View, x: float) -> int:
    share = min(max((x - BID_TRACKS[0].x) / BID_TRACKS[0].w, 0), 1)
    return view["lot"]["reserve"] + 10 * round(share * _BID_SPAN / 10)


def moving_quote(shot: Shot, seat: int) -> float:
    """A live quote's price, on its way from the previous view's."""
    now, earlier = (view["founders"][seat]["quote"] for view in (shot.view, shot.before))
    if earlier is None or earlier["side"] != now["side"]:
        return now["price"]
    return between(earlier["price"], now["price"], shot.blend)


def target_of(founder: View) -> int | None:
    order = founder["private"] and founder["private"]["order"]
    return order["target"] if order else None


def leading_bidder(view: View) -> int | None:
    """The highest bid for a lot. The weaker founder wins a tie."""
    bidders = [founder for founder in view["founders"] if founder["quote"]]
    best = max(bidders, key=lambda each: (each["quote"]["price"], each["rank"]), default=None)
    return best["seat"] if best else None


def draw_bids(canvas: Canvas, shot: Shot, leader: int | None) -> None:
    view, lot = shot.view, shot.view["lot"]
    draw_panel(canvas, INFO)
    heading = f"{lot['parcel']} for sale"
    if not view["seconds_left"]:
        heading = "Unsold" if leader is None else f"Sold to {shot.cast.names[leader]}"
    canvas.text(heading, (INFO.x + 16, INFO.y + 26), 21, bold=True, width=INFO.w - 32)
    source = "Public land" if lot["seller"] is None else "Resale"
    canvas.text(f"{source}, reserve {lot['reserve']:,}", (INFO.x + 16, INFO.y + 52), 15, MUTED)
    for founder, track in zip(view["founders"], BID_TRACKS, strict=True):
        seat, y = founder["seat"], track.centery
        colour, end = SEAT_COLOURS[seat], (INFO.right - 16, y)
        canvas.sprite(emblem(seat), (INFO.x + 23, y), 15)
        canvas.box(track.inflate(8, -16), RAISED, 4)
        if not founder["quote"] or seat == lot["seller"] or not founder["quote"].get("live", True):
            canvas.text("seller" if lot["seller"] == seat else "out", end, 15, FAINT, align="right")
            continue
        price = moving_quote(shot, seat)
        x = bid_x(view, price)
        canvas.box(Rect(track.x - 4, y - 4, x - track.x + 8, 8), colour, 4)
        if (target := target_of(founder)) is not None:
            canvas.sprite(disc(colour, 0.78), (bid_x(view, target), y), 20)
        canvas.sprite(disc(colour), (x, y), 16)
        if seat == leader:
            canvas.tag(f"{round(price):,}", (INFO.right - 42, y), colour, INK, 15)
        else:
            canvas.text(f"{round(price):,}", end, 15, TEXT, bold=True, align="right")
