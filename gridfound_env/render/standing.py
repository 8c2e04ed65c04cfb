"""How the founders stand, from the keys that every ruleset's view has."""

import itertools
from collections.abc import Callable, Mapping

from ..game.moves import Event
from ..session.books import changes_in
from .art import GoodStyle
from .canvas import Canvas
from .charts import draw_parts, draw_reasons, draw_valuations
from .frame import NEWS_LINES, FounderCard, draw_cards, draw_clock, draw_news
from .shot import Headline, Shot, View
from .speech import news_of
from .theme import DESK, INFO, STAGE, between, ease


def history_of(view: View) -> list[list[int]]:
    return [account["valuations"] for account in view["history"]]


def draw_founders(
    canvas: Canvas, shot: Shot, standing: View, goods: Mapping[str, GoodStyle]
) -> None:
    """The clock, and the cards as they are in the view `standing`."""
    view = shot.view
    earlier = shot.before["seconds_left"] or view["seconds_left"]
    left = between(earlier, view["seconds_left"], shot.blend)
    draw_clock(canvas, left if view["seconds"] else None, view["seconds"])
    worths = [founder["valuation"] for founder in standing["founders"]]
    cards = [
        FounderCard(
            founder["valuation"],
            founder["cash"],
            tuple(
                (goods[good], held, founder["reserve"][good])
                for good, held in founder["stock"].items()
            ),
            leads=seat == worths.index(max(worths)) and min(worths) < max(worths),
            active=seat == view["active"],
        )
        for seat, founder in enumerate(standing["founders"])
    ]
    draw_cards(canvas, shot.cast, cards)


def draw_account(canvas: Canvas, shot: Shot, title: str, pods: str = "pods") -> None:
    """`pods` is the ruleset's word for them."""
    view = shot.view
    draw_valuations(canvas, STAGE, title, history_of(view), view["quarters"], ease(shot.age / 0.9))
    canvas.layer(INFO, draw_parts, INFO, _parts(view, pods))


def _parts(view: View, pods: str) -> list[dict[str, int]]:
    return [
        {pods if name == "pods" else name: value for name, value in founder["parts"].items()}
        for founder in view["founders"]
    ]


def draw_changes(canvas: Canvas, shot: Shot, pods: str = "pods") -> bool:
    """Why each valuation moved this quarter, on the desk. False if the events do not tell."""
    changes = changes_in(shot.view, shot.events)
    if changes:
        labels = ("Income", "Spending", "Land gained", f"Goods and {pods}", "Price changes")
        canvas.layer(DESK, draw_reasons, DESK, labels, changes)
    return bool(changes)


def draw_latest(
    canvas: Canvas,
    shot: Shot,
    headline: Callable[[Event, tuple[str, ...]], Headline | None],
    pods: str = "pods",
) -> None:
    """The news on the desk. A game that reports no events shows its valuations there."""
    if shot.events:
        headlines = (news_of(event, shot.cast.names, headline) for event in reversed(shot.events))
        draw_news(canvas, list(itertools.islice(filter(None, headlines), NEWS_LINES)))
    else:
        canvas.layer(DESK, draw_parts, DESK, _parts(shot.view, pods))
