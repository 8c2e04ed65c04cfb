"""The verifiers tasksets `gridfound-positions` and `gridfound-games`."""

import asyncio
import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import httpx2
import verifiers.v1 as vf
from verifiers.v1.dialects.chat import message_to_wire

from gridfound_env import Prompt
from gridfound_env.text.replies import Reply

from ..grading import grade
from ..positions import read_positions
from .games import OPPONENTS, Deal, Seats, check_table, deals, play, reply_of

# The opponent that is the env's second agent.
RIVAL = "rival"
# verifiers would rent a sandbox for each rollout, and nothing here runs in one.
LOCAL = vf.AgentConfig(runtime=vf.SubprocessConfig())


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """One request for each prompt, from this process.

    Without it a model would get a shell, and the harness `null` starts a program for every turn.
    """

    APPENDS_SYSTEM_PROMPT = SUPPORTS_RESUME = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: Any, runtime: Any, endpoint: str, secret: str, _: Any, data: Any
    ) -> vf.ProgramResult:
        system, prompt = self.resolve_prompt(data)
        said = [vf.UserMessage(content=prompt)] if isinstance(prompt, str) else prompt
        messages = [{"role": "system", "content": system}] if system else []
        messages += map(message_to_wire, said if getattr(data, "follow_ups", 0) else said[-1:])
        # The endpoint is verifiers' own, on loopback. It records the call and passes it on.
        async with httpx2.AsyncClient(timeout=None, trust_env=False) as client:
            got = await client.post(
                f"{endpoint}/chat/completions",
                json={"model": ctx.model, "messages": messages},
                headers={"authorization": f"Bearer {secret}"},
            )
        return vf.ProgramResult(int(not got.is_success), "", "" if got.is_success else got.text)


def _last_reply(trace: vf.Trace) -> Reply:
    return reply_of(trace.last_reply, trace.calls[-1].finish_reason if trace.calls else None)


class PositionData(vf.TaskData):
    position: str


class PositionTask(vf.Task[PositionData, vf.State, vf.TaskConfig]):
    @vf.reward
    async def grade(self, trace: vf.Trace) -> float:
        graded = await asyncio.to_thread(
            grade, {"position": self.data.position}, _last_reply(trace)
        )
        trace.record_metric("usable", graded > 0)
        return graded


class PositionsConfig(vf.TasksetConfig):
    file: Path | None = None
    """What `gridfound positions` wrote."""


class Positions(vf.Taskset[PositionTask, PositionsConfig]):
    def load(self) -> Iterator[PositionTask]:
        if self.config.file is None:
            raise ValueError("name what `gridfound positions` wrote, by --env.taskset.file")
        for line in read_positions(self.config.file):
            data = PositionData(id=line["id"], prompt=line["prompt"], position=line["position"])
            yield PositionTask(data, self.config.task)


class PositionsEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = LOCAL


class PositionsEnv(vf.Env[PositionsEnvConfig]):
    async def run(self, task: PositionTask, agents: vf.Agents) -> None:
        await agents.agent.run(task)


class GameData(vf.TaskData):
    seed: str
    seats: list[str | None]
    settings: dict[str, Any]
    follow_ups: bool


class GameTask(vf.Task[GameData, vf.State, vf.TaskConfig]):
    """One deal, which all the rollouts of a group share."""


class GamesConfig(vf.TasksetConfig):
    split: Literal["train", "test"] | None = None
    """They share no game. The test games are those of `gridfound evaluate`."""
    opponents: list[str] = list(OPPONENTS)  # noqa: RUF012
    """Up to three players. `agent` fills the other seats, and `rival` is the second agent."""
    settings: dict[str, Any] = {}  # noqa: RUF012
    """The text env's, such as `charter`, `rules` and `reward`."""
    follow_ups: bool = False
    """Keep each seat's conversation, and tell it only what is new."""
    seed: int = 0


class Games(vf.Taskset[GameTask, GamesConfig]):
    INFINITE = True

    def load(self) -> Iterator[GameTask]:
        config = self.config
        # Either default would let a model be tested on the games that it was trained on.
        if config.split is None:
            raise ValueError("choose the games by --env.taskset.split, train or test")
        shared = {"settings": config.settings, "follow_ups": config.follow_ups}
        for number, deal in enumerate(deals(config.split, config.seed, config.opponents)):
            if number == 0:
                check_table(_without_rivals(deal.seats), config.settings)
            yield GameTask(GameData(**deal._asdict(), **shared), config.task)


class GamesEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = LOCAL
    rival: vf.AgentConfig = LOCAL
    """It plays the opponents named `rival`, and is not trained."""


class GamesEnv(vf.Env[GamesEnvConfig]):
    """Each of the models' seats has a trace, with that seat's prompts alone and its return."""

    async def setup(self, agents: vf.Agents) -> None:
        agents.rival.trainable = False

    async def run(self, task: GameTask, agents: vf.Agents) -> None:
        data, roles = task.data, {None: agents.agent, RIVAL: agents.rival}
        async with contextlib.AsyncExitStack() as stack:
            seated = {
                seat: await stack.enter_async_context(roles[name].interaction(task))
                for seat, name in enumerate(data.seats)
                if name in roles
            }
            spent = set[int]()

            async def ask(seat: int, prompt: Prompt) -> Reply | None:
                """A seat that reaches a limit of turns or tokens plays on by the defaults."""
                trace = seated[seat].trace
                if seat not in spent and not (await seated[seat].turn(str(prompt))).terminated:
                    return _last_reply(trace)
                if trace.last_error is not None:
                    raise RuntimeError(f"seat {seat} got no reply: {trace.last_error.message}")
                spent.add(seat)
                return None

            deal = Deal(data.seed, _without_rivals(data.seats))
            outcomes = await play(deal, data.settings | {"follow_ups": data.follow_ups}, ask)
            for seat, outcome in outcomes.items():
                trace = seated[seat].trace
                trace.info["seat"] = seat
                trace.record_reward("return", outcome.pop("reward"))
                trace.record_metrics(outcome)


def _without_rivals(seats: Seats) -> Seats:
    return [None if name == RIVAL else name for name in seats]
