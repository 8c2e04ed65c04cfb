"""A run: its config, its folder, and what an algorithm is handed. See `docs/algorithms.md`."""

from gridfound_env.plumbing.extras import needs

with needs("train"):
    from .config import Config
    from .run import Run
    from .start import Algorithm

__all__ = ["Algorithm", "Config", "Run"]
