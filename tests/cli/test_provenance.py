"""A result says what played and under which rules, and its names outlive the working folder."""

import hashlib
import json
import os
import re
import shutil
from pathlib import Path

import minari
import pytest

from arena.players import SHORT
from gridfound_agents import shipped
from gridfound_agents.arena import evaluate, tournament
from gridfound_agents.cli import main
from gridfound_agents.cli.options import parse_rules
from gridfound_agents.dataset import record_dataset
from gridfound_agents.weights import read_weights, write_weights
from gridfound_env.plumbing.names import StoredName
from gridfound_env.plumbing.notices import Notice

# It was trained on the quick charter, with one quarter.
RUN = Path(__file__).parents[1] / "fixtures" / "run-v1"
FIRST = "def act(observations, masks):\n    return masks.argmax(axis=1)\n"
LAST = "def act(observations, masks):\n    return masks.cumsum(axis=1).argmax(axis=1)\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copytree(RUN, tmp_path / "project" / "run")
    monkeypatch.chdir(tmp_path / "project")
    Path("mine.py").write_text(FIRST)
    return Path.cwd()


@pytest.fixture
def printed(capsys):
    def run(command):
        assert main(command.split()) == 0
        return capsys.readouterr()

    return run


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def test_a_built_in_name_beside_a_folder_is_pointed_out_and_hashed_as_played():
    os.rename("run", "champion")
    with pytest.warns(Notice, match=r"built-in player, not .*champion"):
        results = evaluate("champion", games=1, **SHORT)
    assert results["weights_sha256"] == {"champion": sha256(shipped.champion.weights)}


@pytest.mark.parametrize(
    "command", ["evaluate --games 1", "render --out a.png", "dataset --games 1 --out a-v0"]
)
def test_rules_other_than_trainings_are_pointed_out(command, printed):
    note = "run was trained on quick, quarters=1, and here plays quick, quarters=2"
    assert note in printed(f"{command} --policy run --rule quarters=2").err


def test_trainings_own_rules_get_no_notice_however_they_are_written():
    (note,) = evaluate("run", games=1, rules={"quarters": 1, "depot_spread": 15})["notes"]
    assert "still certifies" in note


@pytest.mark.parametrize(
    "contest",
    [
        "--policy broker",
        "--policy broker --suite heldout",
        "--policy broker --sweep depot_spread=5,15",
        "--mix broker random",
        "--tournament broker random",
    ],
)
def test_every_headline_shows_what_was_changed(contest, printed):
    out = printed(f"evaluate {contest} --games 8 --workers 1 --rule quarters=1 --beat 4").out
    assert "beat=4, quarters=1" in out.splitlines()[-1]


def test_what_is_given_twice_is_pointed_out(printed):
    out, err = printed(
        "evaluate --policy broker --games 1 --games=4 --rule quarters=2 --rule Quarters=1"
    )
    assert "--games is given more than once" in err and "quarters is given twice" in err
    assert "4 games" in out and "quarters=1" in out


def test_commas_make_a_list():
    typed = ["a=5,15,60", "b=0,500", "c=[500, 750]", "d=TRUE,false", "e=500,750,1000"]
    assert list(parse_rules(typed).values()) == [
        [5, 15, 60],
        [0, 500],
        [500, 750],
        [True, False],
        [500, 750, 1000],
    ]


@pytest.mark.parametrize("option", ["--rule starting_cash=", "--games ", "--policy planner:"])
def test_commas_that_may_group_thousands_are_refused_with_both_spellings(option, capsys):
    try:
        status = main(f"evaluate --policy random {option}500,750".split())
    except SystemExit as refusal:
        status = refusal.code
    assert status == 2
    assert "write 500750 for one number, or [500,750] for a list" in capsys.readouterr().err


@pytest.mark.parametrize(("typed", "tables"), [("classic", 3), ("classic.toml", 1)])
def test_a_suite_that_shares_a_built_in_name_is_pointed_out(typed, tables):
    from gridfound_agents.arena.suites import read_suite

    Path("classic.toml").write_text("[[tables]]")
    with pytest.warns(Notice, match="built-in suite"):
        assert len(read_suite(typed, {}).tables) == tables


def test_twins_namesakes_and_illegal_actions_are_pointed_out():
    shutil.copytree("run", "copy")
    field = ["run", "copy", lambda o, m: m.argmax(axis=1), lambda o, m: m.argmin(axis=1)]
    with pytest.warns(Notice):
        results = tournament(field, games=8, **SHORT)
    assert results["policies"] == ["run", "copy", "<lambda>", "<lambda> #2"]
    notes = " ".join(results["notes"])
    for words in ("run and copy hold the same", "both called <lambda>", "masked-out actions"):
        assert words in notes


def test_a_run_that_is_unfinished_or_left_over_is_pointed_out():
    for seed in range(3):
        shutil.copytree("run", f"group/seed-{seed}")
    Path("group/seeds.json").write_text('{"version": 1, "seeds": [0, 1]}')
    shutil.copy("run/policy.safetensors", "group/seed-1/latest.safetensors")
    config = Path("group/seed-1/config.toml")
    config.write_text(re.sub(r"(?m)^steps = .*", "steps = 9_000_000", config.read_text()))
    with pytest.warns(Notice) as given:
        results = evaluate("group", games=1, **SHORT)
    assert [Path(run["policy"]).name for run in results["runs"]] == ["seed-0", "seed-1"]
    assert any("does not list" in str(each.message) for each in given)
    (note,) = [each for each in results["notes"] if "has trained only" in each]
    assert "seed-1" in note and "of its 9,000,000 steps" in note
    with pytest.raises(ValueError, match="named twice"), pytest.warns(Notice):
        evaluate("group", json="group/seeds.json", **SHORT)


def test_a_networks_code_is_hashed_and_never_replaced():
    shutil.copytree(RUN.with_name("own-network-v1"), "own")
    given = {"games": 1, "trust_code": True, **SHORT}
    assert sha256("own/constant.py") in evaluate("own", **given)["weights_sha256"].values()
    with pytest.raises(ValueError, match="named twice"):
        evaluate("own", csv="own/constant.py", **given)


def test_an_edited_file_plays_as_it_now_reads():
    first = evaluate("mine.py:act", games=4, **SHORT)
    Path("mine.py").write_text(LAST)
    second = evaluate("mine.py:act", games=4, **SHORT)
    assert first["mean_valuation"] != second["mean_valuation"]
    assert second["sources"]["mine.py:act"]["sha256"] == sha256("mine.py")


def test_a_results_players_are_found_after_the_project_moves(project, tmp_path, monkeypatch):
    os.mkdir("out")
    evaluate("run", ["mine.py:act"], games=1, json="out/a.json", **SHORT)
    monkeypatch.chdir(tmp_path)
    out = project.rename("moved") / "out"
    sources = json.loads((out / "a.json").read_text())["sources"]
    assert sha256(out / sources["run"]["path"] / "policy.safetensors") == sources["run"]["sha256"]
    assert (out / sources["mine.py:act"]["path"]).read_text() == FIRST


def test_a_suites_players_are_found_beside_it(project, tmp_path, monkeypatch):
    Path("suite.toml").write_text("[[tables]]\nopponents = ['run', 'mine.py:act', 'broker']")
    near = evaluate("broker", suite="suite.toml", games=4, trust_code=True, **SHORT)
    monkeypatch.chdir(tmp_path)
    far = evaluate("broker", suite="project/suite.toml", games=4, trust_code=True, **SHORT)
    assert far["rivals_valuation"] == near["rivals_valuation"]


def test_a_dataset_holds_its_rivals_weights_and_finds_their_code_unchanged(project, monkeypatch):
    record_dataset("data/a-v0", "broker", ["run", "mine.py:act", "random"], games=1, **SHORT)
    shutil.rmtree("run")
    monkeypatch.chdir(project.parent)
    dataset = minari.MinariDataset(project.rename("moved").absolute() / "data/a-v0/data")
    with pytest.raises(ValueError, match=r"cannot find mine\.py:act.* work in the folder where"):
        dataset.recover_environment()
    monkeypatch.chdir("moved")
    (about,) = dataset.storage.get_episode_metadata([0])
    env = dataset.recover_environment()
    env.reset(seed=about["seed"])
    assert [env.step(each)[1] for each in dataset[0].actions] == pytest.approx(dataset[0].rewards)
    Path("mine.py").write_text(LAST)
    with pytest.raises(ValueError, match=r"mine\.py:act has changed"):
        dataset.recover_environment()


def test_a_dataset_keeps_its_notes():
    with pytest.warns(Notice):
        dataset = record_dataset("a-v0", "run", games=1, rules={"quarters": 2})
    assert "run was trained on quick" in str(dataset.storage.metadata["gridfound"]["notes"])


@pytest.mark.parametrize("workers", [1, 2])
def test_bots_with_modules_of_one_name_each_score_as_alone_and_as_edited(workers):
    def scored(policy, *compare):
        results = evaluate(policy, compare=list(compare), games=8, workers=workers, **SHORT)
        return results["mean_valuation"], results

    Path("last.py").write_text(LAST)
    expected = [scored(name)[0] for name in ("mine.py:act", "last.py:act")]
    assert expected[0] != expected[1]
    for folder, tactics in (("old", FIRST), ("new", LAST)):
        os.mkdir(folder)
        Path(folder, "bot.py").write_text("from tactics import act")
        Path(folder, "tactics.py").write_text(tactics)
    assert scored("old/bot.py:act", "new/bot.py:act")[0] == expected[0]
    valuation, results = scored("new/bot.py:act", "old/bot.py:act")
    assert valuation == expected[1]
    assert results["sources"]["old/bot.py:act"]["imports"] == {"tactics": sha256("old/tactics.py")}
    Path("old/tactics.py").write_text(LAST)
    assert scored("old/bot.py:act")[0] == expected[1]
    with pytest.raises(ValueError, match="named twice"):
        evaluate("old/bot.py:act", csv="old/tactics.py", **SHORT)


def test_a_module_that_a_network_imports_may_not_change_after_training():
    shutil.copy(RUN.with_name("own-network-v1") / "constant.py", "layers.py")
    Path("net.py").write_text("from layers import Constant")
    weights = read_weights(RUN.with_name("own-network-v1") / "policy.safetensors")
    network = StoredName.of("net.py:Constant", ".")
    write_weights("own.safetensors", weights._replace(network=network))
    given = {"games": 1, "trust_code": True, **SHORT}
    assert sha256("layers.py") in evaluate("own.safetensors", **given)["weights_sha256"].values()
    Path("layers.py").write_text(Path("layers.py").read_text() + "# edited")
    with pytest.raises(ValueError, match=r"net\.py:Constant has changed .*layers\.py"):
        evaluate("own.safetensors", **given)
