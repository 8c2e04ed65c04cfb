"""The reader of versioned files, on a made-up format."""

import dataclasses
import json
from typing import Annotated, Any, Literal

import pytest
from msgspec import Meta, Struct, field

from gridfound_env.plumbing.documents import from_typed, read_json, read_toml


@dataclasses.dataclass
class Table:
    games: Annotated[int, Meta(ge=1, le=10**9)] = 400
    rung: Literal["low", "high"] | None = None


class Plan(Struct):
    learning_rate: Annotated[float, Meta(ge=0, le=1)] = 0.5
    greedy: bool = True
    name: str = ""
    tables: tuple[Table, ...] = ()
    game: dict[str, Any] = field(default_factory=dict)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "plan").write_text(text, "utf-8")
        return tmp_path / "plan"

    return save


def test_keys_names_and_numbers_as_people_type_them(saved):
    text = """Version = "1"
Learning-Rate = "3e-4"
GREEDY = "False"
name = "007"
game = {Beat = 3}
[[Tables]]
Games = 3e6
rung = " HIGH"
"""
    expected = Plan(0.0003, False, "007", (Table(3_000_000, "high"),), {"Beat": 3})
    assert read_toml(saved(text), "plan", Plan) == expected
    assert from_typed({"learning_rate": 1}, Plan) == Plan(1.0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("learnig_rate = 1", "unknown key 'learnig_rate'. Did you mean 'learning_rate'?"),
        ("[[tables]]\n[[tables]]\ngmaes = 1", "key of tables[1] 'gmaes'. Did you mean 'games'?"),
        ("[[tables]]\nrung = 'hihg'", "tables[0].rung 'hihg'. Did you mean 'high'?"),
        ("[[tables]]\ngames = 0.5", "tables[0].games must be a whole number from 1 to 1,000,"),
        ("[[tables]]\ngames = '1,500'", "tables[0].games: 1,500 can be read in two ways"),
        ("tables = [1]", "tables[0] must be a table, not 1"),
        ("learning_rate = nan", "learning_rate must be a number from 0 to 1, not nan"),
        ("learning_rate = true", "learning_rate must be a number"),
        ("name = 'a'\ngreedy\xa0= true", "(at line 2, column 7), in 'greedy\\xa0= true'"),
        ("greedy = 1", "greedy must be true or false"),
        ("name = 1", "Expected `str`, got `int`, at `name`"),
        ("name = 'a'\nNAME = 'b'", "name is set twice"),
    ],
)
def test_a_refusal_names_the_file_the_key_and_the_near_miss(saved, text, cause):
    with pytest.raises(ValueError) as error:
        read_toml(path := saved(text), "plan", Plan)
    assert str(error.value).startswith(f"cannot load the plan {path}: ")
    assert cause in str(error.value)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_file_may_be_older_and_may_gain_keys(saved, version):
    stored = {"format": "plan", "version": version, "name": "a", "later": 1}
    assert read_json(saved(json.dumps(stored)), "plan", Plan, 2, "plan") == Plan(name="a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "plan", "vers', "cut short"),
        ('{"format": "other", "version": 1}', "not a GRIDFOUND plan"),
        ('{"format": "plan"}', "its version must be"),
        ('{"format": "plan", "version": 3}', "format version 3, newer than this release"),
        ('{"format": "plan", "version": 1, "tables": [{"games": 0}]}', r"at `tables\[0\].games`"),
    ],
)
def test_a_bad_stored_file_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(ValueError, match=f"cannot load the plan .*plan: .*{cause}"):
        read_json(saved(text), "plan", Plan, 2, "plan")
