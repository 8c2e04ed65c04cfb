"""The files that a contest writes: checked before its games, and all tried after them."""

import contextlib
import functools
import importlib.util
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridfound_env.core.board import SEATS
from gridfound_env.plumbing.checks import flag
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import (
    PathLike,
    is_stream,
    made_folder,
    path_from,
    real_path,
    user_path,
    write_atomically,
)
from gridfound_env.plumbing.notices import notice
from gridfound_env.plumbing.outputs import Writer, check_outputs, write_outputs

from ..results import AnyResult
from ..review import review
from . import spreadsheet
from .contest import Contest, Played
from .highlights import Highlight, highlights, stems
from .listing import count_of, listed_games
from .margins import SAMPLED_GAMES
from .text_players import write_transcripts

# (label, total) -> a context that yields a function which counts more as done
Progress = Callable[[str, int], contextlib.AbstractContextManager[Callable[[int], None]]]
REPLAY, PAGE, VIDEO = ".replay.json", ".html", ".mp4"
_STALE = {
    PAGE: "pages such as {} are of earlier games. --report would write the new ones",
    VIDEO: "videos such as {} are of earlier games. --videos would film the new ones",
}


@contextlib.contextmanager
def no_progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    yield lambda done: None


@dataclass(frozen=True)
class Outputs:
    """The path of each file that was asked for."""

    json: PathLike | None = None
    csv: PathLike | None = None
    by_quarter: PathLike | None = None
    report: PathLike | None = None
    replays: PathLike | None = None  # a folder
    videos: bool = False
    transcripts: PathLike | None = None

    def __post_init__(self) -> None:
        if flag(self.videos, "videos") and self.replays is None:
            raise ValueError(
                "--videos films the games that --replays FOLDER saves, so give that too"
            )

    @property
    def json_folder(self) -> Path:
        """Stored paths count from here."""
        return _folder_of(self.json)

    @property
    def files(self) -> list[PathLike | None]:
        """All but the replays, their pages and their videos."""
        return [self.json, self.csv, self.by_quarter, self.report, self.transcripts]

    @property
    def _shown_as(self) -> list[str]:
        """The suffixes of the files that are drawn from each replay."""
        has_pages = self.report is not None and importlib.util.find_spec("pygame") is not None
        return [PAGE] * has_pages + [VIDEO] * self.videos

    def prepare(self, contest: Contest[Any]) -> None:
        """Fail now for all that could go wrong after the games."""
        with needs():
            if self.report is not None:
                importlib.import_module("gridfound_agents.reports.page")
            if self.videos:
                importlib.import_module("gridfound_env.render.encoder").find_ffmpeg()
        if self.transcripts is not None:
            if not any(match.text_players for match in contest.matches):
                raise ValueError(
                    "--transcripts needs a text player, such as llm:MODEL. For another player's "
                    "games in words, see gridfound export"
                )
            for match in contest.matches:
                match.transcribed = True
        for match in contest.explained if self.report is not None else ():
            match.sampled = SEATS * -(-SAMPLED_GAMES // (SEATS * len(contest.explained)))
        names, shown = [stem for match in contest.matches for stem in stems(match)], self._shown_as
        paths = [self._file(stem, suffix) for suffix in (REPLAY, *shown) for stem in names]
        with made_folder(self.replays):
            check_outputs(self.files + paths, contest.files())
        if names and self.report is not None and PAGE not in shown:
            notice("the report would link a page for each replay, if the 'render' extra were there")
        for suffix, stale in _STALE.items():
            old = (self._file(stem, suffix) for stem in names if suffix not in shown)
            if first := next(filter(Path.exists, old), None):
                notice(stale.format(first))

    def _file(self, stem: str, suffix: str) -> Path:
        assert self.replays is not None
        return user_path(self.replays) / f"{stem}{suffix}"

    def write(
        self, contest: Contest[Any], results: AnyResult, played: Played, films: Progress | None
    ) -> None:
        """Write each file. Pages and videos are slow, so they come last, and only given `films`."""
        picked = list(highlights(contest.matches, played))
        shown = self._shown_as if films and picked else []
        replay = functools.cache(Highlight.replay)

        def write_json(path: PathLike) -> None:
            write_atomically(path, json.dumps(results, indent=2, allow_nan=False) + "\n")

        def write_report(path: PathLike) -> None:
            from ..reports.page import write_page

            links = self._listed(picked, shown, _folder_of(path))
            pages = {
                (g.match, g.index): each["page"] for g, each in zip(picked, links, strict=True)
            }
            games = list(listed_games(played, pages))
            write_page(path, results, links, games, count_of(played), contest.command)

        def saver(game: Highlight) -> Writer:
            return lambda path: replay(game).save(path)

        if self.replays is not None:
            results["replays"] = self._listed(picked, shown, self.json_folder)
        write_outputs(
            [
                (self.json, write_json),
                (self.csv, lambda path: spreadsheet.write_games(path, played)),
                (self.by_quarter, lambda path: spreadsheet.write_quarters(path, played)),
                (self.transcripts, lambda path: write_transcripts(path, played)),
                *((self._file(game.stem, REPLAY), saver(game)) for game in picked),
                (self.report, write_report),
            ]
        )
        for suffix in shown:
            from gridfound_env import page, render

            assert films is not None
            with films("Filming" if suffix == VIDEO else "Writing pages", len(picked)) as advance:
                for game in picked:
                    path, seat = self._file(game.stem, suffix), game.index % game.match.rotations
                    if suffix == VIDEO:
                        render.write_video(replay(game), path)
                    elif game.kind == "worst" and game.match.reviews:
                        page.write_page(replay(game), path, review=review(replay(game), seat))
                    else:
                        page.write_page(replay(game), path)
                    advance(1)

    def _listed(
        self, games: list[Highlight], shown: list[str], folder: Path
    ) -> list[dict[str, Any]]:
        def link(game: Highlight, suffix: str) -> str | None:
            is_written = suffix in (REPLAY, *shown)
            return path_from(folder, self._file(game.stem, suffix)) if is_written else None

        files = {"replay": REPLAY, "page": PAGE, "video": VIDEO}
        return [game.as_data() | {k: link(game, s) for k, s in files.items()} for game in games]


def _folder_of(path: PathLike | None) -> Path:
    return Path.cwd() if path is None or is_stream(path) else real_path(path).parent
