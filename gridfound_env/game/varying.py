"""The setting `rules`: numbers that replace a charter's own, some drawn anew for each game."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..compiling.records import Indices, Records, Whole, field_at, fields, to_data
from ..core.draws import draws_of
from ..core.ruleset import Overridable
from ..plumbing.checks import choose, flag, whole

MAX_CHOICES = 1000


def checked_rules(overridable: Overridable, rules: object) -> dict[str, Any]:
    """In canonical form: each rule has a value, or a list of values to draw from."""
    specs = _specs(overridable)
    if rules is None:
        return {}
    if not isinstance(rules, Mapping):
        raise ValueError(f"rules must map names to values. The names are: {', '.join(specs)}")
    checked = {}
    for key, given in rules.items():
        name = choose(key, specs, "rule")
        given, spec = _listed(given), specs[name]
        if not _is_drawn(spec, given):
            checked[name] = _checked(name, spec, given)
        elif 1 <= len(given) <= MAX_CHOICES:
            checked[name] = [_checked(name, spec, _listed(each)) for each in given]
        else:
            raise ValueError(f"the rule {name} is drawn from 1 to {MAX_CHOICES:,} values")
    return dict(sorted(checked.items()))


def _specs(overridable: Overridable) -> dict[str, Whole]:
    return {name: spec for name, spec, _ in fields(overridable.record)}


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    # A range may be too long to list.
    return list(value[: MAX_CHOICES + 1]) if isinstance(value, tuple | range) else value


def _is_drawn(spec: Whole, value: Any) -> bool:
    """A rule with a number for each seat is drawn from a list of such lists."""
    if spec.size and isinstance(value, list) and value:
        value = _listed(value[0])
    return isinstance(value, list)


def _checked(name: str, spec: Whole, value: Any) -> Any:
    what = f"the rule {name}"
    if not spec.size:
        is_flag = (spec.low, spec.high) == (0, 1)
        return flag(value, what) if is_flag else whole(value, what, spec.low, spec.high)
    if not isinstance(value, list) or len(value) != spec.size:
        raise ValueError(f"{what} must be a list of {spec.size} numbers, not {value!r:.80}")
    # Below zero is how a record says that the rule was not given.
    return [whole(each, f"each of {what}", 0, spec.high) for each in value]


def write_rules(
    overridable: Overridable, charter: str, rules: Mapping[str, Any], template: Records
) -> Indices:
    """Put the charter's numbers and the fixed rules in `template`, and return the draws."""
    place, specs = field_at(template, overridable.path), _specs(overridable)
    drawn = {name: value for name, value in rules.items() if _is_drawn(specs[name], value)}
    for name, value in {**overridable.charters[charter], **rules}.items():
        place[name] = value[0] if name in drawn else value

    def menus() -> Iterator[tuple[str, int, list[int]]]:
        for name, values in drawn.items():
            offset = place[name].ctypes.data - template.ctypes.data
            for seat, column in enumerate(np.reshape(values, (len(values), -1)).T):
                yield name, offset + 4 * seat, column.tolist()

    return draws_of(menus())


def rules_in(
    overridable: Overridable, charter: str, named: Mapping[str, Any], games: Records
) -> dict[str, Any]:
    """One game's value of each rule that is `named`, or that differs from its charter's."""
    usual = overridable.charters[charter]
    held = to_data(overridable.record, field_at(games, overridable.path)[0])
    return {
        name: bool(value) if isinstance(usual[name], bool) else value
        for name, value in held.items()
        if name in named or value != usual[name]
    }
