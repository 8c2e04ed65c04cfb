"""One evaluation for each value of a rule or a setting, all on the same seeds."""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gridfound_env.compiling.records import fields
from gridfound_env.district.state import Overrides
from gridfound_env.game.rulesets import CHARTERS, ruleset_of
from gridfound_env.plumbing.checks import choose

from ..results import SweepPoint, SweepResult, SweepSummary
from ..results.conditions import as_typed, function_name, in_words
from .contest import Contest, Played, Terms
from .evaluation import Evaluation
from .matches import OPEN
from .scoring import Scored, change, compared
from .suites import merged

MAX_VALUES = 64
_RULESETS = [ruleset_of(charter) for charter in CHARTERS]
SETTINGS = {"charter", "regulator", "talk", "delegate"} | {
    name for each in _RULESETS for name in (*each.options, *(one.name for one in each.additions))
}


class Sweep(Contest[SweepResult]):
    """The evaluation that `plan` makes of the settings, at each value of one of them."""

    kind = "sweep"

    def __init__(
        self,
        sweep: object,
        settings: Mapping[str, Any],
        plan: Callable[[dict[str, Any]], Evaluation],
        terms: Terms,
    ) -> None:
        self.name, values = _checked(sweep)
        given = merged(settings, {} if terms.talk == OPEN else {"talk": terms.talk})
        if self.name in given or self.name in given.get("rules", {}):
            raise ValueError(f"{self.name} is swept, so it cannot also be set")
        self._points: list[tuple[Any, Evaluation]] = []
        for number, value in enumerate(values, 1):
            one = {self.name: value}
            evaluation = plan(merged(given, one if self.name in SETTINGS else {"rules": one}))
            shown = function_name(value) if callable(value) else np.asarray(value, object).tolist()
            shown = shown.item() if isinstance(shown, np.generic) else shown
            if self.name == "delegate":
                shown = in_words({part: e.name for part, e in evaluation.delegates.items()}) or None
            if any(shown == earlier for earlier, _ in self._points):
                raise ValueError(f"the sweep lists {as_typed(shown)} twice")
            for match in evaluation.matches:
                match.labels |= {"swept": self.name, "value": as_typed(shown)}
                if match.shown_as is not None:
                    match.shown_as = f"{number:02}-{self.name}-{as_typed(shown)}-{match.shown_as}"
            self._points.append((shown, evaluation))
        matches = (match for _, evaluation in self._points for match in evaluation.matches)
        super().__init__(terms, matches, evaluation.read)
        self.explained = [match for _, each in self._points for match in each.explained]
        self.missing_runs = evaluation.missing_runs

    def summary(self, played: Played) -> SweepSummary | None:
        points: list[SweepPoint] = []
        first: Scored | None = None
        for value, evaluation in self._points:
            scored, *others = evaluation.scores(played)
            if scored is not None:
                since = change(scored, first) if first else None
                first = first or scored
                points.append({"value": value, **compared(scored, others), "change": since})
        if not points:
            return None
        # Four copies of one policy always win a quarter each.
        usual = "win_rate" if points[0].get("opponents") else "certified_rate"
        return {
            "policy": points[0]["policy"],
            "swept": self.name,
            "score_name": points[0].get("score_name", usual),
            "games": sum(point["games"] for point in points),
            "points": points,
        }


def _checked(sweep: object) -> tuple[str, list[Any]]:
    if not isinstance(sweep, Mapping) or len(sweep) != 1:
        raise ValueError(
            "a sweep maps one rule or setting to its values, such as {'depot_spread': [5, 15]}, "
            f"not {reprlib.repr(sweep)}"
        )
    ((name, values),) = sweep.items()
    rules = [rule for rule, *_ in fields(Overrides)]
    name = choose(name, (*sorted(SETTINGS), *rules), "rule or setting")
    listed = list(values) if isinstance(values, list | tuple | range | np.ndarray) else []
    if not 2 <= len(listed) <= MAX_VALUES:
        raise ValueError(f"a sweep needs 2 to {MAX_VALUES} values, not {reprlib.repr(values)}")
    return name, listed
