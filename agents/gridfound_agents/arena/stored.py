"""A stored evaluation as a method to compare with, so that nobody plays a baseline twice."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from gridfound_env.players.lookup import is_built_in
from gridfound_env.plumbing.documents import from_stored, read_json, reading
from gridfound_env.plumbing.files import user_path
from gridfound_env.plumbing.names import StoredName
from gridfound_env.plumbing.notices import kept_notices, notice

from ..results import (
    Conditions,
    EvaluationResult,
    Figures,
    MethodScores,
    SeedErrors,
    tables_of,
)
from ..results.conditions import conditions_of, described
from .conditions import is_usual
from .contest import FORMAT_VERSION, Contest
from .estimates import Estimate, Unanimous
from .matches import OPEN, Match
from .scoring import Estimates, Scored

FORMAT, WHAT = "gridfound-evaluation", "evaluation result"
MAX_BYTES = 2**28
MEASURES = ("win_rate", "certified_win_rate", "certified_rate", "mean_rank", "mean_valuation")
TABLE_KEYS = ("table", "games", "settings", "opponents", "behaviour", "valuation_by_quarter")
ADVICE = "A stored result is what evaluate --json wrote. A player of your own is file.py:object"


def is_stored(given: object) -> bool:
    """Whether it is a result, or a JSON file, rather than a player."""
    if not isinstance(given, str | os.PathLike):
        return isinstance(given, Mapping) and "format" in given
    path = user_path(given)
    return path.suffix.lower() == ".json" and not is_built_in(given) and os.path.isfile(path)


def seed_errors(found: Estimates) -> dict[str, SeedErrors]:
    """What a result keeps of its estimates, so that a later one can be paired with it."""
    return {
        name: {
            "seeds": each.seeds,
            "errors": each.errors.tolist(),
            "between_runs": list(map(list, each.between_runs)),
            "overlap": each.overlap,
            "unanimous": list(map(list, each.unanimous)),
        }
        for name, each in found.items()
    }


@dataclass(frozen=True)
class StoredResult:
    """An earlier evaluation's result, and the name that messages give it."""

    name: str
    path: str | None  # None for a dict
    result: EvaluationResult

    @classmethod
    def read(cls, given: Any) -> "StoredResult":
        path = None if isinstance(given, Mapping) else os.fspath(given)
        try:
            if path is None:
                result = from_stored(given, EvaluationResult)
            else:
                result = read_json(path, WHAT, EvaluationResult, FORMAT_VERSION, FORMAT, MAX_BYTES)
            with reading(path or "that was given", WHAT):
                _require_whole(result)
        except ValueError as error:
            raise ValueError(f"{error}. {ADVICE}") from None
        return cls(path or f"the result of {result['policy']}", path, result)

    @property
    def runs(self) -> int:
        return len(self.result.get("runs", ())) or 1

    @property
    def was_trained(self) -> bool:
        """Whether it is of somebody's own weights, and not of a script or a built-in player."""
        name = (self.result.get("runs") or [self.result])[0]["policy"]
        return name in self.result.get("weights_sha256", ()) and not is_built_in(name)

    def scored(self) -> Scored:
        """Its tested method's scores. One from before 1.2 has no estimates to pair."""
        result: Figures = self.result
        kept = MethodScores.__annotations__.keys() - {"compared", "difference", "seed_errors"}
        data = {key: result[key] for key in result if key in kept} | {"stored": self.name}
        found = {
            name: Estimate(
                result[name],
                np.array(each["errors"]),
                each["seeds"],
                tuple(map(tuple, each["between_runs"])),
                each["overlap"],
                tuple(Unanimous(*term) for term in each["unanimous"]),
            )
            for name, each in result.get("seed_errors", {}).items()
        }
        return Scored(cast(MethodScores, data), [found] if found else [])

    def require_same_games(
        self, contest: Contest[Any], matches: Sequence[Match], score: str
    ) -> None:
        """Refuse it unless each of its runs played the games of `matches`, one for each table."""
        has_score = "the score", score if score in self.result else "missing", score
        for what, theirs, ours in itertools.chain(self._terms(contest, matches), [has_score]):
            if theirs != ours:
                raise ValueError(
                    f"{self.name} is of other games: it has {what} {theirs}, and this evaluation "
                    f"has {ours}. Play the same games, or name its player after --compare"
                )
        with kept_notices() as given:
            for note in (note for note in self.result.get("notes", ()) if note not in given):
                notice(f"in {self.name}: {note}")
        for match in matches:
            unnamed = [each.name for each in match.entrants[1:] if each.stored is None]
            regulator = conditions_of(match.settings).get("regulator")
            unnamed += [regulator] if isinstance(regulator, str) else []
            for name in (name for name in unnamed if name not in contest.sources(".")):
                notice(f"{name} has no file to hash, so only its name matches that in {self.name}")
        if "seed_errors" not in self.result:
            notice(f"{self.name} is from before 1.2, so its differences are not paired by seed")

    def _terms(
        self, contest: Contest[Any], matches: Sequence[Match]
    ) -> Iterator[tuple[str, object, object]]:
        """Each thing that decides the games, as it was and as it is."""
        result, terms, tables = self.result, contest.terms, tables_of(self.result)
        here = {"sources": contest.sources("."), "weights_sha256": terms.entrants.digests()}
        names = [match.name for match in matches]
        yield "the tables", ", ".join(each["table"] for each in tables), ", ".join(names)
        yield "--seed", result["seed"], terms.seed
        yield "--talk", result.get("talk", OPEN), terms.talk
        for table, match in zip(tables, matches, strict=True):
            at = f"at {match.name} " if len(names) > 1 else ""
            rules = _rules(conditions_of(match.settings), here)
            yield f"{at}the rules", _rules(table["settings"], result), rules
            were = ", ".join(_identity(name, result) for name in table["opponents"])
            are = ", ".join(_identity(each.name, here) for each in match.entrants[1:])
            yield f"{at}the opponents", were or "none", are or "none"
            yield f"{at}--games", table["games"] // self.runs, match.games
        played = sorted({match.settings.ruleset.env_id for match in matches})
        yield "the environments", result["versions"].get("environments"), played


def _require_whole(result: EvaluationResult) -> None:
    if not result["complete"]:
        raise ValueError("it is incomplete: some of its games or runs were not played")
    parts: list[Figures] = [result, *result.get("runs", ())]
    lacking = [key for part in parts for key in ("policy", "games", *MEASURES) if key not in part]
    lacking += [key for table in tables_of(result) for key in TABLE_KEYS if key not in table]
    for name, each in result.get("seed_errors", {}).items():
        counts = each["seeds"], *(term[-1] for term in each["between_runs"] + each["unanimous"])
        lacking += [name] if name not in result or min(counts) < 1 else []
    if lacking:
        raise ValueError(f"its {lacking[0]} is missing or damaged")
    # No output may hold a NaN, and that must not be found out after the games.
    json.dumps(result, allow_nan=False)


def _rules(conditions: Conditions, result: Figures) -> str:
    """The conditions in words, alike for any two that give the same games."""
    charter, rules = str(conditions.get("charter")), conditions.get("rules", {})
    rules = from_stored(rules, dict[str, Any])
    changed = {name: each for name, each in rules.items() if not is_usual(charter, name, each)}
    same = conditions | {"charter": charter, "rules": changed}
    if isinstance(regulator := conditions.get("regulator"), str):
        same["regulator"] = _identity(regulator, result)
    return described(same)


def _identity(name: str, result: Figures) -> str:
    """A player or a regulator by its files' hashes, however their paths were typed."""
    digest = result.get("weights_sha256", {}).get(name)
    source = StoredName.from_data(result.get("sources", {}).get(name, {"name": name}))
    argument = source.argument or StoredName("")
    parts = (
        (source.code or "weights").rpartition(":")[2] if source.path else name,
        (source.sha256 or digest or "")[:16],
        *(f"{module} {each!s:.16}" for module, each in sorted(source.imports.items())),
        (argument.sha256 or "")[:16] or argument.name,
    )
    return " ".join(filter(None, parts))
