"""Imports run one way, and the game needs none of the heavy libraries."""

import ast
import functools
import importlib.util
from pathlib import Path

import gridfound_env
from gridfound_env.game.rulesets import CHARTERS, ruleset_of
from properties.helpers import python

ROOT = Path(gridfound_env.__file__).parent
RULESETS = {ruleset_of(charter).folder.name for charter in CHARTERS}
CORE, RULES, ENCODING, FOUNDERS, SEAM, GAME, RENDER, ENVS, PACKAGE = range(9)


def layer(parts):
    """Of a module, given its dotted name below `gridfound_env`."""
    if parts[:1] and parts[0] in RULESETS:
        # A redeal asks the founders for plausible hidden choices.
        inner = {"encoding": ENCODING, "founders": FOUNDERS, "redeal": SEAM, "ruleset": SEAM}
        # The 1983 computer player is part of its rules. Only its advice uses the action table.
        return FOUNDERS if parts[-1] == "advice" else inner.get(parts[1:] and parts[1], RULES)
    if not parts:
        return PACKAGE
    return {"core": CORE, "render": RENDER, "envs": ENVS}.get(parts[0], GAME)


@functools.cache
def imports():
    """Each module's name, with each module that it imports."""
    found = []
    for path in ROOT.rglob("*.py"):
        parts = path.relative_to(ROOT.parent).with_suffix("").parts
        name, package = ".".join(parts).removesuffix(".__init__"), ".".join(parts[:-1])
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                found += [(name, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                source = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), package
                )
                modules = [source] if node.module else [f"{source}.{a.name}" for a in node.names]
                found += [(name, module) for module in modules]
    return found


def own_imports():
    pairs = [(tuple(name.split(".")), tuple(module.split("."))) for name, module in imports()]
    return [(name[1:], module[1:]) for name, module in pairs if module[0] == "gridfound_env"]


def test_imports_run_one_way():
    assert len(own_imports()) > 300
    assert [(name, module) for name, module in own_imports() if layer(module) > layer(name)] == []


def test_a_ruleset_is_reached_only_through_the_seam_and_by_its_own_scenes():
    reaching = [
        (name, module)
        for name, module in own_imports()
        if module[:1] and module[0] in RULESETS and module[0] not in name
    ]
    assert reaching == []


def test_the_game_never_imports_torch_or_the_agents():
    libraries = {module.partition(".")[0] for _, module in imports()}
    assert "numba" in libraries
    assert not libraries & {"torch", "stable_baselines3", "sb3_contrib", "gridfound_agents"}


def test_playing_loads_no_heavy_library():
    script = (
        "import sys, gymnasium, gridfound_env; "
        "env = gymnasium.make('Gridfound-v0', render_mode='ansi'); "
        "env.reset(); env.step(0); env.render(); "
        "print(sorted({'torch', 'pygame', 'matplotlib', 'gridfound_agents'} & set(sys.modules)))"
    )
    assert python("-c", script).stdout == "[]\n"
