import json
import re

import gridfound_env

MIXED = [None, "systems", "broker", "frontier"]
NOTHING = {
    "talk": {"talk": []},
    "lot": {"limit": 0},
    "shift": {"jobs": []},
    "exchange": {"markets": {}},
}


def example(prompt):
    return re.findall(r"(?m)^An example, not advice: (.*)$", prompt)[-1]


def idle(prompt):
    """Usable orders that do as little as can be."""
    return json.dumps(NOTHING[prompt.question]) if prompt.question in NOTHING else example(prompt)


def play(env, respond):
    """Every prompt of the rest of the game, by agent, and each agent's return."""
    prompts, returns = {each: [] for each in env.agents}, dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter(2000):
        prompt, reward, terminated, _, _ = env.last()
        returns[agent] += reward
        if not terminated:
            prompts[agent].append(prompt)
        env.step(None if terminated else respond(prompt))
    assert env.game.is_over
    return prompts, returns


class Scripted:
    """A text env with four idle seats, to which a test gives the orders that matter."""

    def __init__(self, seed=0, rules=(), **settings):
        rules = {"incident_percent": 0, "event_percent": 0, **dict(rules)}
        self.env = gridfound_env.text_env(rules=rules, strict=True, **settings)
        self.env.reset(seed=seed)
        self.events = self.env.game.listen()

    @property
    def prompt(self):
        return self.env.last()[0]

    @property
    def seat(self):
        return int(self.env.agent_selection[-1])

    def until(self, question, seat=None):
        while self.prompt.question != question or seat not in (None, self.seat):
            self.env.step(idle(self.prompt))
        return self

    def give(self, **orders):
        """Returns what was wrong with them, if anything."""
        agent = self.env.agent_selection
        self.env.step(json.dumps(orders))
        return self.env.infos[agent]["problem"]

    def happened(self, kind, *keys):
        found = [each for each in self.events if each["event"] == kind]
        return [tuple(each[key] for key in keys) for each in found]

    def founder(self, seat):
        return self.env.game.view(None)["founders"][seat]
