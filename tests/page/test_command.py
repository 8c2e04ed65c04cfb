"""`gridfound render --out FILE.html`."""

import json
from pathlib import Path

import pytest

from gridfound_agents.cli import main
from gridfound_env import Replay
from page.games import story_in

FIXTURES = Path(__file__).parents[1] / "fixtures"
CHATTY = """
import json
from gridfound_agents.language.reader import read
from gridfound_env import TextPlayer

def respond(prompt):
    return json.dumps(json.loads(read(prompt)) | {"say": [{"text": "Good luck"}]})

model = TextPlayer(respond)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def topics_in(name):
    return [line["topic"] for line in story_in(Path(name))["log"] if line["topic"]]


def test_a_policys_page_has_its_chat_and_prompts_and_its_replay_has_neither():
    Path("chatty.py").write_text(CHATTY)
    command = "render --policy chatty.py:model --rule quarters=1 --seed 1 --view 1"
    assert main([*command.split(), "--out", "Game.HTML", "--save-replay", "game.json"]) == 0
    assert set(topics_in("Game.HTML")) == {"Chat", "Prompts"}
    assert story_in(Path("Game.HTML"))["views"] == [1]
    assert not Replay.load("game.json").chat


def test_a_replay_takes_its_own_turns_from_an_evaluations_transcripts(capsys):
    command = "evaluate --policy reader --games 8 --workers 1 --rule quarters=1"
    assert main([*command.split(), "--replays", "games", "--transcripts", "turns.jsonl"]) == 0
    replay = Replay.load(path := min(Path("games").iterdir()))
    text = Path("turns.jsonl").read_text()
    turns = [json.loads(line) for line in text.splitlines()]
    game = str(replay.seed), replay.players.index("reader")
    own = [t for t in turns if (t["metadata"]["seed"], t["metadata"]["seat"]) == game]
    assert 0 < len(own) < len(turns)

    def render(transcripts, replay=path):
        Path("given.jsonl").write_bytes(transcripts.encode())
        return main(f"render --replay {replay} --transcripts given.jsonl --out a.html".split())

    assert render("\ufeff" + (text + "\n" + text).replace("\n", "\r\n")) == 0
    details = [line["details"] for line in story_in(Path("a.html"))["log"] if line["details"]]
    expected = [[message["content"] for message in turn["messages"]] for turn in own]
    assert [[text for _, text in each] for each in details] == expected
    assert render(text.replace('"reasoning": ""', '"reasoning": "Hmm"')) == 0
    assert any(["Reasoning", "Hmm"] in line["details"] for line in story_in(Path("a.html"))["log"])
    for transcripts, cause in (
        (text[:-30], f"line {len(turns)} is not a turn"),
        ("[]", "line 1 is not a turn"),
        (text.replace('"version": 1', '"version": 2'), "does not read"),
        # The first release's format is read, though it is of another game.
        ((FIXTURES / "transcript-v1.jsonl").read_text(), "no turn in it"),
    ):
        assert render(transcripts) == 2
        assert cause in capsys.readouterr().err


def test_a_stored_replay_with_chat_makes_a_page():
    assert main(["render", "--replay", str(FIXTURES / "v2.replay.json"), "--out", "a.html"]) == 0
    assert (
        topics_in("a.html") == ["Chat"] * len(Replay.load(FIXTURES / "v2.replay.json").chat) != []
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out a.htm", "Did you mean '.html'"),
        ("--out a.html --speed 2 --quarters 1", "--speed, --quarters"),
        ("--out a.html --moment 0", "--moment"),
        ("--out a.html --policy magnate --overlay", "--overlay"),
        ("--out a.html --replay r.json --seat 1", "give --view"),
        ("--out a.html --transcripts t.jsonl", "goes with --replay"),
        ("--out a.png --replay r.json --transcripts t.jsonl", "goes with --replay"),
        ("--out t.html --replay r.json --transcripts t.html", "t.html"),
    ],
)
def test_what_does_not_go_with_a_page_is_refused(options, cause, capsys):
    Path("t.html").write_text("mine")
    assert main(["render", *options.split()]) == 2
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]
