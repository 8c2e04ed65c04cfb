"""What evaluations, sweeps, mixes and tournaments share: matches, and a way to sum them up."""

import platform
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, Generic, TypeVar, cast

from gridfound_env import __version__
from gridfound_env.plumbing.checks import MAX_SEED, choose, whole
from gridfound_env.plumbing.files import PathLike
from gridfound_env.plumbing.imports import NamedFunction
from gridfound_env.plumbing.names import StoredName, source_of
from gridfound_env.plumbing.notices import kept_notices, notice

from ..results import AnyResult, Figures, Provenance
from .entrants import Entrants
from .matches import OPEN, TALK, Match
from .outcomes import Outcomes
from .text_players import text_usage

FORMAT_VERSION = 1
Played = Mapping[Match, Outcomes]
R = TypeVar("R", bound=AnyResult)


@dataclass
class Terms:
    """What holds for every match of a contest."""

    games: int | None = None
    seed: int = 0
    entrants: Entrants = field(default_factory=Entrants)
    recorded: bool = False  # some games are to be kept as replays
    by_quarter: bool = False
    talk: str = OPEN

    def __post_init__(self) -> None:
        self.seed = whole(self.seed, "seed", 0, MAX_SEED)
        self.talk = choose(self.talk, TALK, "kind of talk")


class Contest(Generic[R]):
    """Matches to play, and how to sum them up as a result of the type `R`."""

    kind: str
    version = FORMAT_VERSION
    # Of a folder of seeds: those that have no weights to score.
    missing_runs: tuple[str, ...] = ()
    # The matches whose first games a report looks into.
    explained: Sequence[Match] = ()
    # The command that plays it again, if one can.
    command: str | None = None

    def __init__(
        self, terms: Terms, matches: Iterable[Match], read: Iterable[PathLike] = ()
    ) -> None:
        """`read` are the files behind it besides the players', such as a suite."""
        self.terms, self.matches = terms, list(matches)
        if terms.talk != OPEN:
            self._control_talk()
        regulators = (match.settings.regulator for match in self.matches)
        named = {each.name: each.address for each in regulators if isinstance(each, NamedFunction)}
        named |= {str(file): str(file) for file in read}
        # Hashed now, as they were read.
        self._others = [StoredName.of(name, ".", source_of(at)) for name, at in named.items()]

    def _control_talk(self) -> None:
        for match in self.matches:
            match.talk = self.terms.talk
        if not any("treaties" in match.settings.ruleset.added for match in self.matches):
            notice(
                f"without --treaties nobody pledges, so talk={self.terms.talk} only silences chat"
            )

    def summary(self, played: Played) -> Figures | None:
        """The result, less its provenance. None if too little was played."""
        raise NotImplementedError

    def files(self) -> list[PathLike]:
        """All that was read, which no output may replace."""
        return [*self.terms.entrants.files(), *(e.absolute for e in self._others if e.absolute)]

    def sources(self, folder: PathLike) -> dict[str, dict[str, Any]]:
        others = {each.name: each.kept_in(folder).as_data() for each in self._others}
        return self.terms.entrants.sources(folder) | others

    def results(self, played: Played, folder: PathLike = ".") -> R | None:
        """The summary, and all that is needed to repeat it, for a file in `folder`."""
        if (summary := self.summary(played)) is None:
            return None
        matches, entrants = self.matches, self.terms.entrants
        finished = sum(len(outcomes["seed"]) for outcomes in played.values())
        with kept_notices() as notes:
            _point_out_illegal_actions(played)
            usage = text_usage(played)
        libraries = ["numpy", "numba", *(["torch"] if "torch" in sys.modules else [])]
        provenance: Provenance = {
            "version": self.version,
            "complete": finished == sum(each.games for each in matches) and not self.missing_runs,
            "notes": list(notes),
            "seed": self.terms.seed,
            "seeds": max(matches, key=lambda match: match.games / match.rotations).seeds,
            "weights_sha256": entrants.digests(),
            "sources": self.sources(folder),
            "versions": {
                "gridfound": __version__,
                "environments": sorted({match.settings.ruleset.env_id for match in matches}),
                "python": platform.python_version(),
                **{library: version(library) for library in libraries},
            },
        }
        if self.missing_runs:
            provenance["missing_runs"] = list(self.missing_runs)
        if self.terms.talk != OPEN:
            provenance["talk"] = self.terms.talk
        if usage:
            provenance["text_players"] = usage
        return cast(R, {"format": f"gridfound-{self.kind}", **summary, **provenance})


def _point_out_illegal_actions(played: Played) -> None:
    counts = Counter[str]()
    for match, outcomes in played.items():
        for index, entrant in enumerate(match.entrants):
            counts[entrant.name] += int(outcomes["illegal"][outcomes["seated"] == index].sum())
    for name, count in (+counts).items():
        notice(f"{name} chose {count:,} masked-out actions, which were played as pass")
