"""What the mock server says to libraries that check every field, and the games to expect."""

import json

from gridfound_agents.language.reader import read
from gridfound_env import text_env

MIXED = ["systems", "broker", "frontier"]
RULES = {"quarters": 1}
# 1,250 credits, 5 coolant at 30 and 4 power at 25.
OPENING_VALUATION = 1500


def saying(text, reason="stop"):
    message = {"role": "assistant", "content": text}
    body = {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107},
    }
    return lambda request: request.answer(200, json.dumps(body), content_type="application/json")


def reading(request):
    saying(read(request.body["messages"][-1]["content"]))(request)


def conversations(model):
    return [[each["content"] for each in request.body["messages"]] for request in model.requests]


def played(seed, seats, respond=read, **settings):
    """The text env's own game: its result, and each of the model's seats' prompts."""
    env, prompts = text_env(seats, rules=RULES, **settings), {}
    env.reset(seed=int(seed))
    while not env.game.is_over:
        prompt = env.last()[0]
        prompts.setdefault(int(env.agent_selection[-1]), []).append(str(prompt))
        env.step(respond(prompt))
    return env.game.result(), prompts


def marked_replies(model, positions):
    """The best reply, then that cut off, then prose, then `reader`'s. Returns the last."""
    best, cut, _, other = positions
    by_prompt = dict(
        zip(
            (each["prompt"] for each in positions),
            (
                saying(f"I choose {best['completion']}"),
                saying(cut["completion"], "length"),
                saying("Let me see."),
                reading,
            ),
            strict=True,
        )
    )
    model.usually = lambda request: by_prompt[request.body["messages"][-1]["content"]](request)
    return read(other["prompt"])
