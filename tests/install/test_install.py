"""The package works from a wheel and from a git URL, away from the checkout."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from gridfound_agents.cli import COMMANDS
from gridfound_agents.review import read_review
from gridfound_env import Replay
from install.environments import PATIENCE, ROOT, Environment

# Where each folder of the checkout lands.
SHIPPED = {
    "gridfound_env": "gridfound_env",
    "agents/gridfound_agents": "gridfound_agents",
    "agents/gridfound_games": "gridfound_games",
    "agents/gridfound_positions": "gridfound_positions",
    "configs": "gridfound_agents/configs",
}
TRAIN = "train --config smoke --steps 3000 --rule quarters=1 --set evaluation_games=4 --out run"
EVALUATE = "evaluate --games 4 --workers 1 --json scores.json"
HOST = "host --port 0 --people 1 --no-clock --rule quarters=1 --save room.json"
RENDER = "render --rule quarters=1 --speed 30 --size 320x180 --fps 5 --out game.mp4"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository, so that uncommitted changes are tested too."""
    copy = tmp_path_factory.mktemp("repository")
    for folder in SHIPPED:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    git = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false"
    for command in ("init -q", "add .", "commit -qm test"):
        subprocess.run(f"{git} {command}".split(), cwd=copy, check=True)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=repository, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def base(wheel, tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("base")).install(wheel.as_uri())


def gridfound(environment, command, status=0):
    return environment.run("gridfound", *command.split(), status=status)


def assert_scores(environment, options):
    gridfound(environment, f"{EVALUATE} {options}")
    scores = json.loads((environment.folder / "scores.json").read_text())
    assert scores["games"] >= 4
    assert scores["illegal_actions"] == 0


def assert_films_and_reviews(environment, policy):
    gridfound(environment, f"{RENDER} --policy {policy} --save-replay game.json")
    assert (environment.folder / "game.mp4").read_bytes()[4:8] == b"ftyp"
    gridfound(environment, "review game.json --seat 0 --out game.html --json review.json")
    assert read_review(environment.folder / "review.json")
    assert "<html" in (environment.folder / "game.html").read_text()


def assert_hosts_and_joins(environment):
    with environment.start("gridfound", *HOST.split()) as host:
        try:
            address = next(w for line in host.stdout for w in line.split() if w.startswith("ws://"))
            assert "Valuations" in gridfound(environment, f"join {address} --policy magnate")
            assert host.wait(PATIENCE) == 0
        finally:
            host.kill()
    assert Replay.load(environment.folder / "room.json").game().is_over


def test_the_wheel_holds_every_preset_font_and_weights_file(repository, wheel):
    expected = {
        f"{target}/{path.relative_to(repository / source).as_posix()}"
        for source, target in SHIPPED.items()
        for path in (repository / source).rglob("*")
        if path.is_file()
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if "-info/" not in name} == expected


def test_the_base_install_stands_alone_without_torch_or_pygame(base):
    script = """
from importlib.util import find_spec
import gridfound_env
print(gridfound_env.__file__, find_spec("torch"), find_spec("pygame"))
"""
    assert base.run("python", "-c", script).split() == [
        str(base.packages / "gridfound_env" / "__init__.py"),
        "None",
        "None",
    ]


def test_the_base_install_scores_the_shipped_weights_on_a_shipped_suite(base):
    assert_scores(base, "--policy champion --suite heldout")


def test_every_command_has_help_without_extras(base):
    script = """
import contextlib
from gridfound_agents.cli import COMMANDS, main
for name in COMMANDS:
    with contextlib.suppress(SystemExit):
        main([name, "--help"])
"""
    printed = base.run("python", "-c", script)
    assert [name for name in COMMANDS if f"usage: gridfound {name}" not in printed] == []


def assert_named(printed, extras):
    """Each part of what was printed, up to a form feed, names its own extra."""
    named = [re.findall(r'pip install "\.\[(\w+)\]"', each) for each in printed.split("\f")[:-1]]
    assert dict(zip(extras, named, strict=True)) == {key: [each] for key, each in extras.items()}


def test_a_command_names_its_missing_extra_and_writes_nothing(base):
    extras = {
        TRAIN: "train",
        RENDER: "render",
        "exploit champion": "train",
        "host --port 0": "rooms",
        "play": "render",
        "dataset --policy random --out games-v0": "dataset",
        "evaluate --policy random --report report.html": "evaluate",
        "evaluate --tournament random broker": "evaluate",
        "evaluate --policy llm:m": "llm",
        "evaluate --policy random --ray auto": "ray",
    }
    script = """
import sys
from gridfound_agents.cli import main
for command in sys.argv[1:]:
    assert main(command.split()) == 2, command
    print("\\f", flush=True)
"""
    before = set(base.folder.iterdir())
    printed = base.run("python", "-c", script, *extras)
    assert_named(printed, extras)
    assert "Traceback" not in printed + gridfound(base, TRAIN, status=2)
    assert set(base.folder.iterdir()) == before


def test_python_names_a_missing_extra(base):
    extras = {
        "from gridfound_env.render import write_video": "render",
        "import gridfound_env as g; e = g.env('rgb_array'); e.reset(); e.render()": "render",
        "from gridfound_agents.vec_env import GridfoundVecEnv": "train",
        "from gridfound_agents.dataset import record_dataset": "dataset",
        "import gridfound_agents.integrations.benchmarl": "benchmarl",
        "import gridfound_agents.integrations.openspiel": "openspiel",
        "from gridfound_agents.arena import *; tournament(['random', 'broker'])": "evaluate",
        "from gridfound_agents.arena import *; evaluate('random', ray='auto')": "ray",
    }
    script = """
import sys
for code in sys.argv[1:]:
    try:
        exec(code, {})
    except ImportError as error:
        print(error)
    print("\\f")
"""
    assert_named(base.run("python", "-c", script, *extras), extras)


def test_the_train_extra_is_enough_to_train_and_report(wheel, tmp_path):
    environment = Environment(tmp_path).install(wheel.as_uri(), "train")
    gridfound(environment, TRAIN)
    assert_scores(environment, "--policy run --rule quarters=1 --report report.html")
    assert "<html" in (tmp_path / "report.html").read_text()


def test_the_render_extra_is_enough_to_film_and_review(wheel, tmp_path):
    assert_films_and_reviews(Environment(tmp_path).install(wheel.as_uri(), "render"), "champion")


def test_the_dataset_extra_is_enough_to_record(wheel, tmp_path):
    environment = Environment(tmp_path).install(wheel.as_uri(), "dataset")
    assert "2 episodes" in gridfound(environment, "dataset --policy champion --games 2 --out a-v0")


def test_the_rooms_extra_is_enough_to_host_and_join(wheel, tmp_path):
    assert_hosts_and_joins(Environment(tmp_path).install(wheel.as_uri(), "rooms"))


def test_a_git_url_trains_scores_films_reviews_and_hosts(repository, tmp_path):
    # The pip that comes with Python 3.11 refuses extras beside a URL that names no host.
    url = f"git+{repository.as_uri()}".replace("file://", "file://localhost")
    environment = Environment(tmp_path).install(url, "all")
    gridfound(environment, TRAIN)
    assert_scores(environment, "--policy run --rule quarters=1 --opponents" + " champion" * 3)
    assert_films_and_reviews(environment, "run")
    assert_hosts_and_joins(environment)
