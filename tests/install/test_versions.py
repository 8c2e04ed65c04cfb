"""The pinned versions, the oldest supported ones and pyproject.toml agree."""

import re

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

import gridfound_env
from install.environments import ROOT, requirements_of


def pins(name):
    lines = (ROOT / "requirements" / name).read_text().splitlines()
    pinned = [Requirement(line) for line in lines if line and not line.startswith("#")]
    return {canonicalize_name(each.name): Version(str(each.specifier)[2:]) for each in pinned}


def test_every_dependency_is_pinned_within_its_range():
    pinned = pins("pinned.txt")
    for each in requirements_of("dev"):
        assert pinned[canonicalize_name(each.name)] in each.specifier, each


def test_the_clients_environment_has_every_dependency_at_its_floor():
    pinned = pins("clients.txt")
    for each in requirements_of("all", "ray"):
        [floor] = [bound.version for bound in each.specifier if bound.operator == ">="]
        assert pinned[canonicalize_name(each.name)] == Version(floor), each


def test_the_environments_for_language_models_share_the_compiled_rules():
    for name in ("llm.txt", "verifiers.txt"):
        for each in ("llvmlite", "numba", "numpy"):
            assert pins(name)[each] == pins("pinned.txt")[each]


def test_the_citation_names_this_release():
    cited = re.search(r"^version: (.+)$", (ROOT / "CITATION.cff").read_text(), re.MULTILINE)
    assert cited[1] == gridfound_env.__version__
