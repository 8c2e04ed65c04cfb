"""The user's own modules that a Python file imports, found by reading it and running nothing."""

import ast
import contextlib
import functools
import importlib.util
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_NOT_OWN = {*sys.stdlib_module_names, "__main__", "gridfound_env", "gridfound_agents"}


class OwnModule(NamedTuple):
    file: Path
    root: Path  # the folder that its name counts from
    is_late: bool = False  # a function imports it, so perhaps only once games have begun


def own_module(name: str, folder: Path) -> OwnModule | None:
    """The module in `folder`, or else where Python finds it. An installed library comes first."""
    if is_library(name):
        return None
    for root in filter(None, (folder, usual_root(name))):
        path = root.joinpath(*name.split("."))
        for file in (path / "__init__.py", path.with_name(f"{path.name}.py")):
            if file.is_file():
                return OwnModule(file, root)
    return None


def is_library(name: str) -> bool:
    """Whether the module is Python's, ours or an installed package's, and so not the user's."""
    if name.partition(".")[0] in _NOT_OWN:
        return True
    root = usual_root(name) or Path()
    is_installed = bool({"site-packages", "dist-packages"} & set(root.parts))
    return is_installed or root.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())


def usual_root(name: str) -> Path | None:
    """The folder from which `import name` would take it now."""
    with contextlib.suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(name.partition(".")[0]):
            places = spec.submodule_search_locations or [spec.origin or ""]
            return Path(next(iter(places))).parent.resolve()
    return None


def own_imports(file: Path, folder: Path, name: str = "") -> dict[str, OwnModule]:
    """All that `file` imports, at any depth. As the module `name`, it and its packages count."""
    found: dict[str, OwnModule] = {}
    waiting = [(name, False)] if name else list(_imports_in(file, ""))
    while waiting:
        name, is_late = waiting.pop()
        if not name or (name in found and found[name].is_late >= is_late):
            continue
        waiting.append((name.rpartition(".")[0], is_late))
        if module := own_module(name, folder):
            found[name] = module._replace(is_late=is_late)
            package = name if module.file.stem == "__init__" else name.rpartition(".")[0]
            waiting += [(x, is_late or late) for x, late in _imports_in(module.file, package)]
    return dict(sorted(found.items()))


def _imports_in(file: Path, package: str) -> tuple[tuple[str, bool], ...]:
    try:
        return _imports_of(file.read_bytes(), package)
    except (OSError, SyntaxError, ValueError, RecursionError):
        # Importing it will say what is wrong.
        return ()


@functools.lru_cache(maxsize=1024)
def _imports_of(source: bytes, package: str) -> tuple[tuple[str, bool], ...]:
    tree = ast.parse(source)
    functions = [x for x in ast.walk(tree) if isinstance(x, ast.FunctionDef | ast.AsyncFunctionDef)]
    late = {name for each in functions for name in _names(each, package)}
    return tuple((name, name in late) for name in _names(tree, package))


def _names(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                yield from (each.name for each in node.names)
            case ast.ImportFrom():
                with contextlib.suppress(ImportError):
                    relative = "." * node.level + (node.module or "")
                    base = importlib.util.resolve_name(relative, package)
                    yield from (f"{base}.{each.name}" for each in node.names)
            case ast.Call(
                ast.Attribute(attr="import_module") | ast.Name("import_module" | "__import__"),
                [ast.Constant(str(name)), *_],
            ) if name.replace(".", "_").isidentifier():
                yield name
