"""Who attacks a policy: the best responses to train, and the shipped players."""

import hashlib
from pathlib import Path
from typing import Any

from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings

from .. import shipped
from ..arena.entrants import Entrant
from ..arena.exploits import Target
from ..arena.validation import validate
from ..search.guide import Guide
from ..weights import read_weights

ORDERS, ACTIONS = STARTS = "orders", "actions"
WINS, CERTIFIED_WINS = AIMS = "wins", "certified_wins"
# Published figures rest on these keys. The others have their defaults.
SHARED = {"games": 512, "rollout": 32_768, "batch": 2048, "best_by": "latest"}
SHARED |= {"shaping": 0.8, "gae_lambda": 0.9, "even_stages": True, "entropy": 0.004}
RECIPES: dict[str, dict[str, Any]] = {
    ORDERS: {"learning_rate": 0.0004, "value_weight": 0.25},
    ACTIONS: {"learning_rate": 0.0006},
    WINS: {"win_bonus": 1},
    CERTIFIED_WINS: {"certified_win_bonus": 2, "grid_bonus": 0.05},
}
# Only a new network gets these. Trained weights would lose more by them than they found.
FROM_NOTHING = {"learning_rate": 0.002, "entropy": 0.015}
# Whose weights a response starts from, where the policy's own do not suit.
STAND_INS = {
    ORDERS: {WINS: "pioneer", CERTIFIED_WINS: "governor"},
    ACTIONS: {WINS: "magnate", CERTIFIED_WINS: "patron"},
}
CLASSIC_STAND_IN = "classic-magnate"
AIM_GAMES = 20


def suited_aim(policy: Entrant, settings: Settings) -> str:
    """Certified wins against a policy whose four copies mostly certify, and otherwise wins."""
    # An agent's games may be slow, or cost money.
    if _is_classic(settings) or policy.player.agent is not None:
        return WINS
    totals = validate(policy.player, [None] * SEATS, settings, range(AIM_GAMES))
    return CERTIFIED_WINS if totals.certified > AIM_GAMES / 2 else WINS


def starts_of(settings: Settings) -> tuple[str, ...]:
    return (ACTIONS,) if _is_classic(settings) else STARTS


def run_name(start: str, aim: str, number: int) -> str:
    return f"{'certified-' * (aim == CERTIFIED_WINS)}{start}-{number}"


def run_keys(target: Target, start: str, aim: str, is_suited: bool, number: int) -> dict[str, Any]:
    """The training keys of one best response, but for its budget."""
    settings, in_orders = Settings(**target.settings), start == ORDERS
    policy = target.terms.entrants.find(target.policy, settings)
    if _is_a_network(policy) and policy.player.orders == in_orders and is_suited:
        init, additions = target.policy, policy.player.additions
    else:
        init, additions = CLASSIC_STAND_IN if _is_classic(settings) else STAND_INS[start][aim], ()
    # Only the network for actions can be widened for an addition, such as treaties.
    if in_orders and set(additions) != set(settings.ruleset.added):
        init = ""
    # A hash of the policy's own file cannot be the seed that made that file.
    text = f"{policy.stored and policy.stored.sha256}/{target.terms.seed}/{start}/{number}"
    game = {name: each for name, each in target.settings.items() if name != "charter"}
    return {
        **SHARED,
        **RECIPES[start],
        **RECIPES[aim],
        **({} if init else FROM_NOTHING),
        "seed": int.from_bytes(hashlib.sha256(text.encode()).digest()[:6]),
        "init": init,
        "charters": settings.charter,
        "game": game | {"orders": in_orders},
        "opponents": [target.policy],
    }


def shipped_attackers(policy: Entrant, settings: Settings) -> list[str]:
    """Every scripted or trained player of these rules, but the policy itself."""
    ruleset, files = settings.ruleset, sorted(Path(shipped.__file__).parent.glob("*.safetensors"))
    trained = [f.stem for f in files if read_weights(f).made_for.ruleset.env_id == ruleset.env_id]
    return [name for name in (*ruleset.scripted, *trained) if name != policy.name]


def searcher(name: str, policy: Entrant, settings: Settings) -> str | None:
    if _is_classic(settings):
        return None
    return f"search:{name if _can_guide_search(policy) else STAND_INS[ORDERS][WINS]}"


def _can_guide_search(policy: Entrant) -> bool:
    """Search refuses a network that plays actions, has a memory or was paid by a function."""
    network: Any = policy.player.policy
    try:
        Guide(network)
    except ValueError:
        return False
    return _is_a_network(policy)


def _is_a_network(policy: Entrant) -> bool:
    """One that searches has weights too, and is an agent."""
    return policy.has_weights and policy.player.agent is None


def _is_classic(settings: Settings) -> bool:
    return settings.ruleset.orders is None
