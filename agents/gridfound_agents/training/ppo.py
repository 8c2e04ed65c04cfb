"""The update: PPO's clipped objective, with the critic's loss and a pull toward the teacher."""

import numpy as np
import torch
from torch import Tensor

from ..network.models import Model
from .actions import assess
from .config import Config
from .optimiser import Optimiser
from .rollout import Batch, Rollout
from .schedule import Plan
from .veto import actions_of, veto_loss

# The pull is this many times as strong in a drill.
DRILL_PULL = 15


def update(
    model: Model,
    optimiser: Optimiser,
    rollout: Rollout,
    batches: int,
    config: Config,
    plan: Plan,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Take `batches` steps in each epoch, as every worker does, and return the mean terms."""
    history: list[dict[str, float]] = []
    length = config.sequence if model.memory_size else 1
    model.module.train()
    for _ in range(config.epochs):
        for batch in rollout.batches(batches, length, rng):
            if len(batch.decisions):
                loss, terms = _loss(model, batch, config, plan)
                loss.backward()
                history.append({name: term.item() for name, term in terms.items()})
            if not optimiser.step(plan.rate):
                raise FloatingPointError
    model.module.eval()
    names = history[0] if history else ()
    return {name: float(np.mean([terms[name] for terms in history])) for name in names}


def _loss(
    model: Model, batch: Batch, config: Config, plan: Plan
) -> tuple[Tensor, dict[str, Tensor]]:
    def stored(name: str) -> Tensor:
        return torch.tensor(batch.decisions[name].copy(), device=model.device)

    logits, values = replay(model, batch)
    taken, advised, entropy = assess(
        logits, batch.masks, batch.decisions["action"], batch.decisions["advice"]
    )
    terms = {"value_loss": (values - stored("target")).square().mean()}
    loss = config.value_weight * terms["value_loss"]

    drilled = stored("drilled") * (not plan.imitating)
    if plan.pull:
        terms["teacher_loss"] = -advised.mean()
        loss = loss - plan.pull * (advised * (1 + (DRILL_PULL - 1) * drilled)).mean()
        if config.veto:
            vetoed = actions_of(config.veto, model.made_for.ruleset.action_names)
            terms["veto_loss"] = veto_loss(logits, batch.masks, batch.decisions["advice"], vetoed)
            loss = loss + terms["veto_loss"]

    if not plan.imitating:
        advantages = stored("advantage")
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        ratio = (taken - stored("log_prob")).exp()
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
        gain = (torch.min(ratio * advantages, clipped * advantages) * (1 - drilled)).mean()
        terms["entropy"], terms["clip_fraction"] = entropy.mean(), (ratio != clipped).float().mean()
        loss = loss - gain - plan.entropy * terms["entropy"]
    return loss, terms


def replay(model: Model, batch: Batch) -> tuple[Tensor, Tensor]:
    """The logits and values of a batch. A memory is carried along each piece, with its gradient."""
    memory = torch.from_numpy(batch.memory).to(model.device)
    if len(batch.widths) == 1:
        return model(batch.inputs, batch.masks, memory)[:2]
    logits, values, start = [], [], 0
    for width in batch.widths:
        rows = slice(start, start := start + width)
        inputs = batch.inputs._replace(summaries=batch.inputs.summaries[rows])
        outputs = model(inputs, batch.masks[rows], memory[:width])
        logits.append(outputs.logits)
        values.append(outputs.values)
        memory = outputs.memory
    return torch.cat(logits), torch.cat(values)
