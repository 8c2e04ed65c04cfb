"""Episodes in an HDF5 file, laid out as Minari reads them, but compressed."""

import errno
import io
import shutil
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from gridfound_env.plumbing.stopping import uninterrupted

from .episodes import Episode

# A recording stops short of filling the disk for everyone.
SPARE_BYTES = 64 * 2**20


class _PatientFile(io.FileIO):
    """HDF5 crashes the process when a write fails, so the failure is kept from it."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        try:
            while rest and self.failure is None:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.failure = error
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return size or 0


class EpisodeFile:
    """A stop waits for each call to end, since h5py would swallow it."""

    def __init__(self, path: Path) -> None:
        self.episodes = self.steps = 0
        self._folder, self._raw = path.parent, _PatientFile(path, "w+")
        with uninterrupted():
            self._file = h5py.File(self._raw, "w", track_order=True)

    def add(self, episodes: list[Episode]) -> None:
        with uninterrupted():
            for episode in episodes:
                if shutil.disk_usage(self._folder).free < SPARE_BYTES:
                    full = f"the disk is nearly full after {self.episodes:,} episodes"
                    raise OSError(errno.ENOSPC, full)
                self._write(episode)
                self._raise_failure()
                self.episodes, self.steps = self.episodes + 1, self.steps + len(episode.actions)

    def close(self) -> None:
        with uninterrupted(), self._raw:
            try:
                self._file.close()
            finally:
                self._raise_failure()

    def _raise_failure(self) -> None:
        if self._raw.failure is not None:
            raise self._raw.failure

    def _write(self, episode: Episode) -> None:
        steps, result = len(episode.actions), episode.result
        group = self._file.create_group(f"episode_{self.episodes}")
        group.attrs.update(
            id=self.episodes,
            seed=np.uint64(episode.seed),
            total_steps=steps,
            rewards_sum=episode.rewards.sum(dtype=float),
            seat=episode.seat,
            # A file's name may hold bytes that are no text.
            player=episode.player.encode(errors="replace").decode(),
            valuation=result.valuations[episode.seat],
            won=result.winner == episode.seat,
            certified=result.certified,
        )
        for key, data in (("observation", episode.observations), ("action_mask", episode.masks)):
            group.create_dataset(f"observations/{key}", data=data, chunks=data.shape, compression=1)
        group["actions"], group["rewards"] = episode.actions, episode.rewards
        group["terminations"] = np.arange(steps) == steps - 1
        group["truncations"] = np.zeros(steps, bool)
