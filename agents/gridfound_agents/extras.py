"""Naming the install line when an optional library is missing."""

_EXTRA_OF = {
    "PIL": "render",
    "imageio_ffmpeg": "render",
    "pygame": "render",
    "choix": "evaluate",
    "jinja2": "evaluate",
    "matplotlib": "evaluate",
    "scipy": "evaluate",
    "safetensors": "train",
    "sb3_contrib": "train",
    "stable_baselines3": "train",
    "tensorboard": "train",
    "torch": "train",
    "minari": "dataset",
    "ray": "ray",
}


def install_advice(error: ModuleNotFoundError, extra: str | None = None) -> str | None:
    """What to tell the user, or None if the missing module is not one of our extras."""
    module = (error.name or "").partition(".")[0]
    if module not in _EXTRA_OF:
        return None
    extra = extra or _EXTRA_OF[module]
    return (
        f"this needs {module}, which comes with the '{extra}' extra. In a clone, run: "
        f'pip install ".[{extra}]"  (or install your wheel or git URL with [{extra}])'
    )
