"""PPO in plain JAX, inside one `lax.scan`: one seat's orders, against the scripted founders.

pip install jax
python examples/jax_ppo.py --updates 200
python evaluate.py --policy examples/jax_ppo.py:Trained
"""

import argparse
from itertools import pairwise

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.example_libraries.optimizers import adam, clip_grads
from jax.experimental import io_callback

import gridfound_env
from gridfound_agents.shaping import ShapedVectorReward

WEIGHTS = "jax_ppo.npz"
STEPS, MINIBATCHES = 32, 16
LEARNING_RATE, TRACE, CLIP, ENTROPY = 3e-3, 0.9, 0.2, 0.01
GAME = gridfound_env.Game(orders=True)
# Orders such as `claim:power` find their own parcel, so the network can skip the map.
MAP_SIZE = GAME.layout.blocks["parcels"].stop
# The last output is the value.
SIZES = GAME.layout.size - MAP_SIZE, 128, 128, len(GAME.action_names) + 1


def new_network(key):
    layers = zip(jax.random.split(key, 3), pairwise(SIZES), (1, 1, 0.01), strict=True)
    return [jax.nn.initializers.he_uniform()(k, (n + 1, m)) * gain for k, (n, m), gain in layers]


def outputs_of(network, hidden):
    """A layer's last row is its bias."""
    for layer in network:
        outputs = hidden @ layer[:-1] + layer[-1]
        hidden = outputs * (outputs > 0)
    return outputs


def forward(network, observations, masks):
    """Each order's log probability, and the value."""
    outputs = outputs_of(network, observations)
    return jax.nn.log_softmax(jnp.where(masks, outputs[:, :-1], -1e9)), outputs[:, -1]


def inputs(seen):
    return seen["observation"][:, MAP_SIZE:], seen["action_mask"]


def collect(env, network, now, key):
    """Play the next steps. Returns the last position, and the decisions as `[step, game]`."""

    def on_host(actions):
        seen, rewards, ended, _, _ = env.step(np.asarray(actions))
        return inputs(seen), rewards.astype(np.float32), ended

    def play(now, key):
        log_probs, values = forward(network, *now)
        actions = jax.random.categorical(key, log_probs)
        # The games change at every call: so it is ordered, and cannot go under `vmap`.
        like = now, values, jnp.zeros(len(values), bool)
        after, rewards, ended = io_callback(on_host, like, actions, ordered=True)
        return after, (now, actions, chosen(log_probs, actions), values, rewards, ended)

    return lax.scan(play, now, jax.random.split(key, STEPS))


def chosen(log_probs, actions):
    return log_probs[jnp.arange(len(actions)), actions]


def returns_of(values, rewards, ended, last_values):
    """The λ-returns, without discount, since every game ends."""

    def back(later, step):
        value, reward, end = step
        target = reward + later * ~end
        return TRACE * target + (1 - TRACE) * value, target

    return lax.scan(back, last_values, (values, rewards, ended), reverse=True)[1]


def loss(network, seen, actions, old, gains, returns):
    log_probs, values = forward(network, *seen)
    gains = (gains - gains.mean()) / (gains.std() + 1e-8)
    ratios = jnp.exp(chosen(log_probs, actions) - old)
    surrogate = jnp.minimum(gains * ratios, gains * ratios.clip(1 - CLIP, 1 + CLIP))
    entropy = -(jnp.exp(log_probs) * log_probs).sum(1)
    return (0.5 * (values - returns) ** 2 - surrogate - ENTROPY * entropy).mean()


def report(number, games, total):
    if games:
        print(f"update {number + 1}: {games} games, mean return {total / games:.3f}")


def train(env, now, key, updates):
    steps = updates * MINIBATCHES
    start, descend, network_of = adam(lambda step: LEARNING_RATE * (1 - step / steps))

    def tally(so_far, step):
        rewards, ended = step
        return (so_far + rewards) * ~ended, (so_far + rewards) @ ended

    def update(carried, number):
        optimizer, now, so_far = carried
        network, keys = network_of(optimizer), jax.random.split(jax.random.fold_in(key, number))
        now, (seen, actions, old, values, rewards, ended) = collect(env, network, now, keys[0])
        returns = returns_of(values, rewards, ended, forward(network, *now)[1])
        so_far, totals = lax.scan(tally, so_far, (rewards, ended))
        jax.debug.callback(report, number, ended.sum(), totals.sum(), ordered=True)

        def improve(optimizer, part):
            decisions = seen, actions, old, returns - values, returns
            batch = jax.tree.map(lambda each: each[jnp.divmod(rows[part], env.num_envs)], decisions)
            gradients = clip_grads(jax.grad(loss)(network_of(optimizer), *batch), 0.5)
            return descend(number * MINIBATCHES + part, gradients, optimizer), None

        rows = jax.random.permutation(keys[1], actions.size).reshape(MINIBATCHES, -1)
        return (lax.scan(improve, optimizer, jnp.arange(MINIBATCHES))[0], now, so_far), None

    first = start(new_network(key)), now, jnp.zeros(env.num_envs)
    (optimizer, _, _), _ = lax.scan(update, first, jnp.arange(updates))
    return network_of(optimizer)


class Trained:
    """The saved network, as a policy that `evaluate.py` can score."""

    orders = True

    def __init__(self):
        with np.load(WEIGHTS) as file:
            self.network = list(file.values())

    def __call__(self, observations, masks):
        # In NumPy, since JAX would compile again for each number of rows.
        logits = outputs_of(self.network, observations[:, MAP_SIZE:])[:, :-1]
        return np.where(masks, logits, -np.inf).argmax(axis=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=200)
    parser.add_argument("--games", type=int, default=256, help="played at once")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    # PPO learns from every step, so none may be a reset.
    env = gymnasium.make_vec(
        "GridfoundOrders-v0", arguments.games, autoreset_mode="SameStep", reward="lead", strict=True
    )
    # A pod costs long before it pays, so some seeds never build. This adds 0 to a game's return.
    env = ShapedVectorReward(env, nudge=0)
    # Evaluation keeps to seeds below 2**63.
    seen, _ = env.reset(seed=2**63 + arguments.seed * arguments.games)
    run = jax.jit(lambda now, key: train(env, now, key, arguments.updates))
    np.savez(WEIGHTS, *run(inputs(seen), jax.random.key(arguments.seed)))


if __name__ == "__main__":
    main()
