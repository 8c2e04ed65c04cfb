"""Fixed seeds through every environment, as hashes of all that a learner is given.

It uses only the public API, so that any release can run it. Each `fixtures/play-RELEASE.json` holds
what that release gave for the environments that were new in it, and is never regenerated.
"""

import hashlib
import json
import sys

import gymnasium
import numpy as np

import gridfound_env

CHARTERS = ("quick", "full", "classic-beginner", "classic-standard", "classic-tournament")
STEPS = 900


class Trace:
    """Hashes what it is shown, and picks legal actions with no library's generator."""

    def __init__(self):
        self._hashes = {name: hashlib.sha256() for name in ("observations", "masks", "rewards")}
        self._word = 1

    def note(self, observations, masks, rewards=0):
        parts = zip((observations, masks, rewards), ("<f4", "i1", "<f8"), strict=True)
        for digest, (values, kind) in zip(self._hashes.values(), parts, strict=True):
            digest.update(np.asarray(values, kind).tobytes())

    def see(self, seen, rewards=0):
        self.note(seen["observation"], seen["action_mask"], rewards)

    def pick(self, masks):
        if np.ndim(masks) > 1:
            return np.array([self.pick(each) for each in masks])
        self._word = (self._word * 6364136223846793005 + 1442695040888963407) % 2**64
        legal = np.flatnonzero(masks)
        return int(legal[(self._word >> 33) % len(legal)])

    def hashes(self):
        return {name: digest.hexdigest()[:24] for name, digest in self._hashes.items()}


def last_legal(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def rivals(charter):
    if charter.startswith("classic"):
        return ["computer", last_legal, "random"]
    return ["frontier", last_legal, "gouger"]


def aec(trace, charter, **options):
    env = gridfound_env.env(charter=charter, **options)
    env.reset(seed=11)
    for _ in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        trace.see(seen, reward)
        env.step(None if terminated else trace.pick(seen["action_mask"]))


def parallel(trace, charter, **options):
    env = gridfound_env.parallel_env(charter=charter, reward="lead", **options)
    seen, _ = env.reset(seed=12)
    while env.agents:
        seen, rewards, *_ = env.step({a: trace.pick(seen[a]["action_mask"]) for a in env.agents})
        for agent, reward in rewards.items():
            trace.see(seen[agent], reward)
        trace.note(env.state(), [])


def single(trace, charter, env_id="Gridfound-v0"):
    env = gymnasium.make(env_id, charter=charter, opponents=rivals(charter))
    seen, _ = env.reset(seed=13)
    for _ in range(STEPS):
        seen, reward, terminated, _, _ = env.step(trace.pick(seen["action_mask"]))
        trace.see(seen, reward)
        if terminated:
            seen, _ = env.reset()


def vector(trace, charter, **options):
    env = gymnasium.make_vec("Gridfound-v0", 6, charter=charter, reward="district", **options)
    seen, _ = env.reset(seed=14)
    for _ in range(STEPS):
        seen, rewards, *_ = env.step(trace.pick(seen["action_mask"]))
        trace.see(seen, rewards)
    env.close()


def vector_same_step(trace, charter):
    vector(trace, charter, autoreset_mode="SameStep", opponents=rivals(charter), seat=2)


def batch(trace, charter):
    env = gridfound_env.batch_env(3, [None, None, *rivals(charter)[:2]], charter=charter, beat=7)
    step = env.reset(seed=15)
    for _ in range(STEPS):
        step = env.step(trace.pick(step.masks))
        trace.note(step.observations, step.masks, step.rewards)


def stable_baselines(trace, charter):
    from gridfound_agents.vec_env import GridfoundVecEnv

    env = GridfoundVecEnv(3, charter=charter, reward="charter")
    env.seed(16)
    env.reset()
    for _ in range(STEPS):
        observations, rewards, *_ = env.step(trace.pick(env.action_masks()))
        trace.note(observations, env.action_masks(), rewards)


APIS = (aec, parallel, single, vector, vector_same_step, batch, stable_baselines)


def added(setting, env_id):
    apis = {aec: {setting: True}, parallel: {setting: True}, single: {"env_id": env_id}}
    return [(api, charter, apis[api]) for api in apis for charter in CHARTERS[:2]]


CASES = {
    "1.0": [(api, charter, {}) for api in APIS for charter in CHARTERS],
    "1.1": added("treaties", "GridfoundTreaties-v0"),
    "1.2": added("orders", "GridfoundOrders-v0"),
}


def hashes(api, charter, options):
    trace = Trace()
    api(trace, charter, **options)
    return trace.hashes()


def opinions(network):
    """Its likeliest order's probability, and its value, through a game of arbitrary orders."""
    trace, env, seen = Trace(), gymnasium.make("GridfoundOrders-v0"), []
    seen.append(env.reset(seed=17)[0])
    while not (step := env.step(trace.pick(seen[-1]["action_mask"])))[2]:
        seen.append(step[0])
    rows = (np.stack([each[key] for each in seen[::5]]) for key in ("observation", "action_mask"))
    probabilities, values = network.explain(*rows)
    return [probabilities.max(axis=1).tolist(), values.tolist()]


if __name__ == "__main__":
    found = {f"{case[0].__name__} {case[1]}": hashes(*case) for case in CASES[sys.argv[1]]}
    print(json.dumps(found, indent=2))
