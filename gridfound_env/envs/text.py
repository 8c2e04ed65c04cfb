"""The PettingZoo AEC environment of strings: a prompt goes out, and a reply comes back."""

import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ..core.board import SEATS
from ..core.rewards import call_reward
from ..game.game import Game, engine_of
from ..game.moves import SAY, Answer
from ..game.settings import Settings
from ..players.lookup import find_player
from ..players.protocols import PlayerLike, close_players
from ..players.table import Table
from ..plumbing.checks import choose, flag
from ..text.clerk import Clerk
from ..text.orders import require_words
from ..text.prompts import Prompt
from ..text.replies import CAUSES, MAX_REPLY, checked_reply
from ..text.scene import Scene
from . import common
from .guard import Guard
from .multi_agent import AGENTS, METADATA, SEAT_OF
from .screen import Screen


class AnyText(spaces.Text):
    """Chat may be in any script, so this holds every string. Its samples are short, in ASCII."""

    def __init__(self) -> None:
        super().__init__(MAX_REPLY, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is None and probability is None:
            mask = int(self.np_random.integers(80)), None
        return super().sample(mask, probability)


class GridfoundTextEnv(AECEnv):
    metadata = METADATA | {"name": "gridfound_text_v0"}

    def __init__(
        self,
        seats: Sequence[PlayerLike | None] = (None,) * SEATS,
        render_mode: str | None = None,
        *,
        follow_ups: bool = False,
        **settings: Any,
    ) -> None:
        self._settings, self._screen = Settings(**settings), Screen(render_mode)
        ruleset, self._follow_ups = self._settings.ruleset, flag(follow_ups, "follow_ups")
        require_words(ruleset)
        if self._settings.orders:
            raise ValueError("the text env has orders of its own, in words: leave out `orders`")
        if isinstance(seats, str) or not isinstance(seats, Sequence) or len(seats) != SEATS:
            raise ValueError(f"a table is a list of {SEATS} seats, not {seats!r}")
        self.possible_agents = [AGENTS[seat] for seat in range(SEATS) if seats[seat] is None]
        if not self.possible_agents:
            raise ValueError("at least one seat must be None, which is yours to play")
        # A name that is given twice is one player, as in a batch.
        specs = {each if isinstance(each, str) else id(each): each for each in seats}
        found = {key: find_player(each, ruleset) for key, each in specs.items() if each is not None}
        self._players = [found.get(each if isinstance(each, str) else id(each)) for each in seats]
        self.render_mode = self._screen.mode
        self.observation_spaces = {agent: AnyText() for agent in self.possible_agents}
        self.action_spaces = {agent: AnyText() for agent in self.possible_agents}
        self.state_space = common.vector_space(ruleset.state)
        self._dealt: Table | None = None
        self._guard = Guard()

    @property
    def _table(self) -> Table:
        if self._dealt is None:
            raise RuntimeError(common.NOT_RESET)
        return self._dealt

    @property
    def game(self) -> Game:
        return self._table.game

    def observation_space(self, agent: str) -> spaces.Text:
        return self.observation_spaces[choose(agent, self.possible_agents, "agent")]

    def action_space(self, agent: str) -> spaces.Text:
        return self.action_spaces[choose(agent, self.possible_agents, "agent")]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        settings = common.settings_for(self._settings, options)
        if "games" in common.checked_options(options):
            raise ValueError(
                "the text env cannot start from given games, since it tells their story"
            )
        seed = common.following_seed(seed, None if self._dealt is None else self.game.seed)
        with self._guard:
            self._guard.clear()
            self._dealt = Table.dealt(settings, seed, self._players, listening=True)
            seats = (SEAT_OF[each] for each in self.possible_agents)
            self._clerks = {seat: Clerk(seat, self._follow_ups) for seat in seats}
            self.agents = list(self.possible_agents)
            self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
            # What is paid before the first prompt comes with the first step.
            self._unpaid, self._heard = np.zeros(SEATS), 0
            self._guard.attempt(self._run_to_a_prompt)
            self._book(pay=False)

    def step(self, action: Any) -> None:
        with self._guard:
            self._guard.require_whole()
            if self.game.is_over:
                if not self.agents:
                    raise RuntimeError("the game is over: call reset()")
                self._was_dead_step(action)
                return
            agent, reply = self.agent_selection, checked_reply(action)
            self._clerks[SEAT_OF[agent]].take(reply, Scene(self.game, SEAT_OF[agent]))
            self._guard.attempt(self._run_to_a_prompt)
            self._cumulative_rewards[agent] = 0.0
            self._book(pay=True)

    def _run_to_a_prompt(self) -> None:
        """Seats that decide at one instant go in order. Their choices are sealed until all have."""
        table, game = self._table, self.game
        while True:
            self._pass_on_events()
            if game.is_over:
                self.agent_selection = self.agents[0]
                return
            seat = game.to_act[0]
            if (clerk := self._clerks.get(seat)) is None:
                self._play(seat, table.ask(seat))
                continue
            scene = Scene(game, seat)
            if (prompt := clerk.prompt(scene)) is not None:
                self.agent_selection, self._prompt = AGENTS[seat], prompt
                return
            self._play(seat, clerk.answer(scene))

    def _pass_on_events(self) -> None:
        # The user may be listening to this list too, and a copied game starts a new one.
        heard = self.game.listen()
        events, self._heard = heard[self._heard :], len(heard)
        self._table.tell(events)
        for seat, clerk in self._clerks.items():
            clerk.hear(each for each in events if seat in each["seen_by"])

    def _play(self, seat: int, answer: Answer) -> None:
        game = self.game
        if self._table.play(seat, answer, skip=False) and _is_chat(answer):
            return
        self._collect_pay()
        if not game.to_act and not game.is_over:
            game.tick(None)
            self._collect_pay()

    def _collect_pay(self) -> None:
        function, accounts = self._settings.reward_function, engine_of(self.game).accounts
        paid = accounts["reward"] if function is None else call_reward(function, accounts)
        self._unpaid += paid[0]

    def _book(self, pay: bool) -> None:
        paid = self._unpaid.tolist() if pay else [0.0] * SEATS
        self._unpaid -= paid
        self.rewards = {agent: paid[SEAT_OF[agent]] for agent in self.agents}
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, self.game.is_over)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: self._info(agent) for agent in self.agents}
        if self._screen.is_live:
            self.render()

    def _is_asked(self, agent: str) -> bool:
        return agent == self.agent_selection and not self.game.is_over

    def _info(self, agent: str) -> dict[str, Any]:
        clerk, prompt = self._clerks[SEAT_OF[agent]], self._is_asked(agent) and self._prompt
        return {
            "question": prompt.question if prompt else None,
            "schema": prompt.schema if prompt else None,
            "problem": clerk.transcript[-1].problem if clerk.transcript else None,
            "prompts": clerk.tally["prompts"],
            "defaults": {cause: clerk.tally[f"defaults.{cause}"] for cause in CAUSES},
        }

    def observe(self, agent: str) -> Prompt:
        game, agent = self.game, choose(agent, self.possible_agents, "agent")
        if self._is_asked(agent):
            return self._prompt
        return self._clerks[SEAT_OF[agent]].report(Scene(game, SEAT_OF[agent]))

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        return self.game and super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        return self.game and super().last(observe)

    def state(self) -> Any:
        return self.game.state()

    def render(self) -> Any:
        return self._screen.render(self.game)

    def close(self) -> None:
        close_players(self._players)
        self._screen.close()


def _is_chat(answer: Answer) -> bool:
    return isinstance(answer, tuple) and answer[0] == SAY
