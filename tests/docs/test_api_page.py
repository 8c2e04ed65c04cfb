"""The API page and the code agree on what is public."""

import inspect
import pkgutil
import re

import pytest

import gridfound_env
from docs.generated import DOCS

PAGE = (DOCS / "api.md").read_text(encoding="utf-8")


def listed(name):
    """The names in code type on the page's row for `name`."""
    (row,) = re.findall(rf"^\| [^|]*`{name}[`(][^|]*\|([^|]*)", PAGE, re.MULTILINE)
    return set(re.findall(r"`(\w+)", row))


@pytest.mark.parametrize("name", gridfound_env.__all__)
def test_every_exported_name_is_listed(name):
    assert re.search(rf"`{name}[`(]", PAGE)


@pytest.mark.parametrize("name", ["Game", "Result", "BatchStep", "Replay"])
def test_a_class_has_exactly_its_listed_members(name):
    kind = getattr(gridfound_env, name)
    members = {*vars(kind), *getattr(kind, "__annotations__", ())}
    assert {member for member in members if not member.startswith("_")} == listed(name)


@pytest.mark.parametrize("path", re.findall(r"`(gridfound_\w+\.[\w.]+)`", PAGE))
def test_a_listed_path_can_be_imported(path):
    found = pkgutil.resolve_name(path)
    assert callable(found) or inspect.ismodule(found)
