"""Serve one seat of the text env through OpenEnv: python examples/openenv_server.py [PORT]

with GenericEnvClient(base_url="http://127.0.0.1:8000").sync() as env:
    prompt = env.reset(seed=0).observation["prompt"]
    result = env.step({"reply": 'I take {"claim": "C4"}'})  # or env.step({"claim": "C4"})
"""

import json
import sys
import uuid

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from pydantic import model_validator

import gridfound_env

SEATS = [None, "systems", "broker", "frontier"]
MOST_GAMES = 16


class Reply(Action):
    reply: str

    @model_validator(mode="before")
    @classmethod
    def as_text(cls, action):
        """Some trainers parse a model's reply, and send its JSON as the action itself."""
        reply = action["reply"] if set(action) - {"metadata"} == {"reply"} else action
        return {"reply": reply if isinstance(reply, str) else json.dumps(reply)}


class Page(Observation):
    prompt: str
    question: str | None
    orders_schema: dict | None
    defaults: dict[str, int]


class OneSeat(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self):
        super().__init__()
        self.env, self._state = gridfound_env.text_env(seats=SEATS), State()

    def reset(self, seed=None, episode_id=None, rules=None, **_):
        self.env.reset(seed=seed, options={"rules": rules})
        self._state = State(episode_id=episode_id or str(uuid.uuid4()))
        return self._page()

    def step(self, action, timeout_s=None, **_):
        if self.env.game.is_over:
            raise RuntimeError("the game is over: call reset()")
        self.env.step(action.reply)
        self._state.step_count += 1
        return self._page()

    def _page(self):
        prompt, reward, terminated, _, info = self.env.last()
        return Page(
            prompt=str(prompt),
            question=info["question"],
            orders_schema=info["schema"],
            defaults=info["defaults"],
            reward=reward,
            done=terminated,
        )

    @property
    def state(self):
        return self._state

    def close(self):
        self.env.close()


app = create_fastapi_app(OneSeat, Reply, Page, max_concurrent_envs=MOST_GAMES)

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]) if sys.argv[1:] else 8000)
