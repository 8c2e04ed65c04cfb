"""`grade`: any reply, carried out as the text env would, against the best known."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import gridfound_env
from gridfound_agents.language import assess, grade, grading, read_positions
from gridfound_agents.language.positions import position_at
from gridfound_agents.language.problems import Problem
from gridfound_agents.language.reader import read
from gridfound_agents.search.playouts import Playouts
from gridfound_env.batch.kernel import LEARNER
from gridfound_env.compiling.records import duplicate
from gridfound_env.game.rollouts import pilot_of
from gridfound_env.players.lookup import find_player
from gridfound_env.players.table import Table
from gridfound_env.text import clerk
from gridfound_env.text.scene import Scene
from text.helpers import Scripted, example

FIXTURE = Path(__file__).parents[1] / "fixtures" / "positions-v1.jsonl"


def drawn(schema, luck):
    """Any value that fits the schema, with small numbers more often than not."""
    if "anyOf" in schema or "enum" in schema:
        chosen = luck.choice(schema.get("anyOf") or schema["enum"])
        return drawn(chosen, luck) if "anyOf" in schema else chosen
    if schema["type"] == "object":
        keys = [
            key for key in schema["properties"] if key in schema["required"] or luck.random() < 0.4
        ]
        return {key: drawn(schema["properties"][key], luck) for key in keys}
    if schema["type"] == "array":
        return [drawn(schema["items"], luck) for _ in range(luck.randint(0, schema["maxItems"]))]
    if schema["type"] == "string":
        return "hello"
    return luck.randint(
        schema["minimum"], min(luck.choice([12, 150, 900, 5000]), schema["maximum"])
    )


def test_the_best_known_reply_gets_one_however_it_is_worded(lines):
    for line in lines:
        worded = f'<think>{{"limit": 1}}</think>So:\n```json\n{line["completion"].upper()}\n```'
        assert assess(line, worded) == (1, 0, "")


def test_the_stored_value_is_the_best_replys_own(lines):
    """It was found beside other replies, in a larger batch."""
    for problem in (Problem.loaded(each["position"]) for each in lines):
        assert round(grading.worth(problem, [problem.orders(problem.best)]).mean()) == problem.value


@pytest.mark.parametrize("reply", [None, "", "I pass", '{"limit": 300', '{"wish": 1}', "{" * 10**6])
def test_an_unusable_reply_gets_zero_and_a_reason(lines, reply):
    for line in lines[:4]:
        found = assess(line, reply)
        assert (found.grade, found.regret) == (0, None) and found.problem


def test_a_reply_gets_more_than_zero_exactly_when_a_clerk_takes_it(lines):
    luck, usable = random.Random(0), []
    for line in lines * 4:
        scene, taker = Problem.loaded(line["position"]).scene(), clerk.Clerk(line["seat"])
        reply = json.dumps(drawn(taker.prompt(scene).schema, luck))
        taker.take(reply, scene)
        found = assess(line, reply)
        assert found.problem == (taker.transcript[-1].problem or "")
        assert found.grade == 0 if found.problem else 0 < found.grade <= 1
        usable.append(not found.problem)
    assert 0.3 < np.mean(usable) < 0.9


def test_a_reply_is_carried_out_as_by_a_clerk_with_no_prompt_to_spare(lines, monkeypatch):
    monkeypatch.setattr(clerk, "PROMPTS_A_QUARTER", 0)
    for line in lines:
        problem, reply = Problem.loaded(line["position"]), read(line["prompt"])
        ruleset, seat, start = problem.settings.ruleset, problem.seat, problem.scene()
        pilots = np.where(np.arange(4) == seat, LEARNER, pilot_of(ruleset, "veteran"))
        world = duplicate(problem.games)
        playouts = Playouts(grading.grader()[0], problem.settings, world, np.array([seat]), pilots)
        grading.carry_out(problem, playouts, [problem.orders(reply)])

        writer, occasion = gridfound_env.TextPlayer(read), clerk.occasion_of(start)
        players = [find_player(writer if each == seat else "veteran", ruleset) for each in range(4)]
        table, events = Table(game := start.game, players), game.listen()
        while not game.is_over:
            if seat in game.to_act and clerk.occasion_of(Scene(game, seat)) != occasion:
                break
            table.tell(events)
            events.clear()
            table.decide()
        ended = problem._replace(games=world).scene().game
        assert ended.view(None)["founders"] == game.view(None)["founders"]
        assert ended.moment == game.moment > problem.scene().game.moment


def test_paying_more_for_the_same_lot_costs_the_difference():
    table = Scripted(rules={"quarters": 1, "starting_cash": 3000}).until("lot")
    line = position_at(table.env.game, table.seat, [], 0)
    dear, dearer = (assess(line, json.dumps({"limit": x, "opening": x})) for x in (1300, 1700))
    # The critic values the last few stages, with some error.
    assert dearer.regret - dear.regret == pytest.approx(400, abs=40)
    assert dear.grade == 200 / (200 + dear.regret)


def test_a_grade_is_the_same_every_time_from_a_mapping_or_text_and_on_threads(lines):
    replies = [example(each["prompt"]) for each in lines]
    first = [grade(*each) for each in zip(lines, replies, strict=True)]
    assert len(set(first)) > len(lines) / 2
    grading.loaded.cache_clear()
    forms = [json.dumps(e) if at % 2 else {"position": e["position"]} for at, e in enumerate(lines)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(grade, forms[::-1], replies[::-1])) == first[::-1]


@pytest.mark.filterwarnings("ignore:these positions were made with other weights")
def test_stored_positions_are_still_graded():
    lot, exchange = read_positions(FIXTURE)
    assert grade(lot, lot["completion"]) == grade(exchange, exchange["completion"]) == 1
    assert 0 < grade(lot, '{"limit": 5000, "opening": 1000}') < 1
    ruinous = {"markets": {"hardware": {"side": "buy", "quantity": 50, "limit": 5000}}}
    assert 0 < grade(exchange, json.dumps(ruinous)) < 1


def test_a_value_from_other_weights_or_another_release_is_not_used(lines):
    line = min(lines, key=lambda each: grade(each, example(each["prompt"])))
    problem, reply = (
        Problem.loaded(line["position"])._replace(value=-(10**6)),
        example(line["prompt"]),
    )
    assert grade({"position": problem.dumped()}, reply) == 1
    assert grade({"position": problem._replace(release="0.1").dumped()}, reply) == grade(
        line, reply
    )
    with pytest.warns(match="other weights"):
        older = {"position": problem._replace(grader_sha256="0" * 64).dumped()}
        assert grade(older, reply) == grade(line, reply)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda line: line["prompt"], "not JSON"),
        (lambda line: {"prompt": line["prompt"]}, '"position"'),
        (lambda line: [line], '"position"'),
        (lambda line: " " * 10**6, "at most"),
        (lambda line: {"position": line["position"][:-9]}, "cut short"),
        (lambda line: {"position": "[" * 10**5}, "cannot load a position"),
        (lambda line: {"position": line["position"].replace('"cash":', '"cash":9')}, "edited"),
        (lambda line: {"position": line["position"].replace(":1,", ":2,", 1)}, "version 2"),
        (lambda line: {"position": edited(line, worlds=10**6)}, "worlds"),
        (lambda line: {"position": edited(line, best="")}, "best reply is unusable"),
    ],
)
def test_a_bad_line_is_an_error_and_never_a_grade(lines, spoil, cause):
    with pytest.raises(ValueError, match=cause):
        grade(spoil(lines[0]), lines[0]["completion"])


def edited(line, **changes):
    return Problem.loaded(line["position"])._replace(**changes).dumped()


def test_a_reply_that_is_not_text_is_the_programs_mistake(lines):
    with pytest.raises(ValueError, match="a reply is a str, not list"):
        grade(lines[0], [{"role": "assistant", "content": lines[0]["completion"]}])
