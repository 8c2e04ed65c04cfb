"""The files that a contest writes: checked before its games, and all tried after them."""

import contextlib
import functools
import importlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
from . import spreadsheet
from .contest import Contest, Played
from .highlights import Highlight, highlights, stems
from .text_players import write_transcripts

# (label, total) -> a context that yields a function which counts more as done
Progress = Callable[[str, int], contextlib.AbstractContextManager[Callable[[int], None]]]
REPLAY, VIDEO = ".replay.json", ".mp4"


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
        """All but the replays and their videos."""
        return [self.json, self.csv, self.by_quarter, self.report, self.transcripts]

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
        names = [stem for match in contest.matches for stem in stems(match)]
        films = [self._file(stem, VIDEO) for stem in names]
        paths = self.files
        paths += [self._file(stem, REPLAY) for stem in names] + (films if self.videos else [])
        with made_folder(self.replays):
            check_outputs(paths, contest.files())
        if not self.videos and (old := next(filter(Path.exists, films), None)):
            notice(f"videos such as {old} are of earlier games. --videos would film the new ones")

    def _file(self, stem: str, suffix: str) -> Path:
        assert self.replays is not None
        return user_path(self.replays) / f"{stem}{suffix}"

    def write(
        self, contest: Contest[Any], results: AnyResult, played: Played, films: Progress | None
    ) -> None:
        """Write each file. Videos take minutes, so they come last, and only given `films`."""
        picked = list(highlights(contest.matches, played))
        filmed = picked if self.videos and films else []
        replay = functools.cache(Highlight.replay)

        def write_json(path: PathLike) -> None:
            write_atomically(path, json.dumps(results, indent=2, allow_nan=False) + "\n")

        def write_report(path: PathLike) -> None:
            from ..reports.page import write_page

            write_page(path, results, self._listed(picked, bool(filmed), _folder_of(path)))

        def saver(game: Highlight) -> Writer:
            return lambda path: replay(game).save(path)

        if self.replays is not None:
            results["replays"] = self._listed(picked, bool(filmed), self.json_folder)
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
        if films and filmed:
            from gridfound_env import render

            with films("Filming", len(filmed)) as advance:
                for game in filmed:
                    render.write_video(replay(game), self._file(game.stem, VIDEO))
                    advance(1)

    def _listed(self, games: list[Highlight], filmed: bool, folder: Path) -> list[dict[str, Any]]:
        def link(game: Highlight, suffix: str) -> str:
            return path_from(folder, self._file(game.stem, suffix))

        return [
            game.as_data()
            | {"replay": link(game, REPLAY), "video": link(game, VIDEO) if filmed else None}
            for game in games
        ]


def _folder_of(path: PathLike | None) -> Path:
    return Path.cwd() if path is None or is_stream(path) else real_path(path).parent
