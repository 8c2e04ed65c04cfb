"""Naming the install line when an optional library is missing."""

import contextlib
from collections.abc import Iterator

# The smallest extra that brings each optional library.
EXTRA_OF = {
    "imageio_ffmpeg": "render",
    "pygame": "render",
    "choix": "evaluate",
    "jinja2": "evaluate",
    "matplotlib": "evaluate",
    "scipy": "evaluate",
    "filelock": "train",
    "sb3_contrib": "train",
    "stable_baselines3": "train",
    "tensorboard": "train",
    "torch": "train",
    "PIL": "dataset",
    "h5py": "dataset",
    "minari": "dataset",
    "websockets": "rooms",
    "httpx2": "llm",
    "openai": "llm",
    "ray": "ray",
    "tensordict": "torchrl",
    "torchrl": "torchrl",
    "benchmarl": "benchmarl",
    "open_spiel": "openspiel",
    "pyspiel": "openspiel",
}


class MissingExtraError(ModuleNotFoundError):
    """An optional library is not installed. The message says how to get it."""


@contextlib.contextmanager
def needs(extra: str | None = None) -> Iterator[None]:
    """Explain a failed import of an optional library. Any other failure is left as it is."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        if isinstance(error, MissingExtraError) or module not in EXTRA_OF:
            raise
        extra = extra or EXTRA_OF[module]
        raise MissingExtraError(
            f"this needs {module}, which comes with the '{extra}' extra. In a clone, run: "
            f'pip install ".[{extra}]"  (or install your wheel or git URL with [{extra}])',
            name=error.name,
        ) from error
