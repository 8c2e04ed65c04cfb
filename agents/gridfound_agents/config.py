"""Where the TOML files of presets and suites are found."""

import filecmp
from pathlib import Path

from gridfound_env.plumbing.checks import choose
from gridfound_env.plumbing.files import PathLike, user_path
from gridfound_env.plumbing.notices import notice

MAX_SEEDS, MAX_WORKERS = 100, 256

_PACKAGE = Path(__file__).parent
# A wheel carries the folder inside the package, and a clone has it at the top.
CONFIGS = (
    _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parents[1] / "configs"
)


def find_config(name: PathLike, what: str, folder: Path = CONFIGS) -> Path:
    """A path to a file, or the name of one that ships in `folder`."""
    path = user_path(name)
    shipped = {file.stem: file for file in sorted(folder.glob("*.toml"))}
    if path.is_file():
        # An edited copy would pass for the built-in one, under whose name its results appear.
        if _differs(path, shipped.get(path.stem.lower())):
            notice(f"{path} is a file of your own, not the built-in {what} {path.stem.lower()}")
        return path
    # `configs/smoke.toml` also works away from a clone.
    inside = path.parent in (Path(), Path("configs"), folder.relative_to(CONFIGS.parent))
    if inside and (not path.suffix or path.stem.lower() in shipped):
        found = shipped[choose(path.stem, shipped, what)]
        if _differs(namesake := path.with_suffix(".toml"), found):
            notice(f"{name} means the built-in {what}. For your own file, write {namesake}")
        return found
    raise ValueError(f"there is no {what} file at {path}. The built-in ones: {', '.join(shipped)}")


def _differs(path: Path, built_in: Path | None) -> bool:
    return built_in is not None and path.is_file() and not filecmp.cmp(path, built_in, False)
