"""`llm:MODEL`: a language model in a seat."""

import re
import threading
from pathlib import Path
from typing import Any

from gridfound_env import Prompt, TextPlayer
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import user_path
from gridfound_env.plumbing.notices import notice
from gridfound_env.text.player import USAGE, point_out_unfinished
from gridfound_env.text.replies import Reply
from gridfound_env.text.schemas import strict

from .cache import FILE, ReplyCache, digest
from .completions import Completion
from .options import PREFIX, Options


class Model:
    """A function from a prompt to a reply, by way of the cache, if it has one, and the server."""

    def __init__(self, name: str) -> None:
        with needs("llm"):
            from .server import Server

        named = re.fullmatch(r"(\w+)=(.*)", name, re.ASCII)
        self.name, self.label, self.model = name, *(named.groups() if named else ("", name))
        if not self.model:
            raise ValueError("name the model as its server does: llm:MODEL or llm:NAME=MODEL")
        self.options = Options.from_environment(self.label)
        self.server, folder = Server(self.options), self.options.cache
        is_kept = folder.lower() not in ("", "off")
        self.cache = ReplyCache(user_path(folder).absolute() / FILE) if is_kept else None
        self.answered_as, self.is_reported = set[str](), False
        self._locks: dict[str, threading.Lock] = {}
        self._counted: set[str] = set()

    def __call__(self, prompt: Prompt) -> Reply:
        messages = [{"role": "user", "content": str(prompt)}]
        request = {"model": self.model, "messages": messages} | self.options.request
        if self.options.schema and prompt.schema:
            schema = {"name": prompt.question, "strict": True, "schema": strict(prompt.schema)}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        got = self._once(request, self.cache) if self.cache else self.server.complete(request)
        self.answered_as.add(got.model)
        reply = Reply(got.text)
        reply.ending, reply.reasoning = got.ending, got.reasoning
        return reply

    def _once(self, request: dict[str, Any], cache: ReplyCache) -> Completion:
        """A game that asks what another is asking waits for that reply."""
        name = digest(self.options.url + self.label, request)
        with self._locks.setdefault(name, threading.Lock()):
            if (completion := cache.get(name)) is None:
                try:
                    completion = cache.keep(name, self.server.complete(request))
                except RuntimeError as error:
                    error.args = (f"{error}. The same command goes on from the replies so far",)
                    raise
            elif name in self._counted:
                self.server.count(cached=1)
            else:
                self.server.count(cached=1, **completion.tokens)
                whose = "earlier runs" if self.options.cache else "an unfinished run"
                notice(
                    f"llm:{self.name} reuses the replies of {whose}. If the model has changed "
                    f"since, set {self.options.variables['CACHE']}=off, or delete {cache.path}"
                )
            self._counted.add(name)
        return completion

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle holds no key. Whoever loads it reads the environment anew.
        return Model, (self.name,)


class LanguageModel(TextPlayer):
    def __init__(self, name: str) -> None:
        self.model = Model(name)
        super().__init__(self.model, self.model.options.concurrency)
        # Even one call at a time stays in this process, where the budget is counted.
        self.waits = True

    def begin_run(self, replies: Path | None, namesake: TextPlayer) -> None:
        # A model that sits in the games of two rulesets has one budget and one count.
        if isinstance(namesake, LanguageModel):
            self.respond = self.model = namesake.model
        if not self.model.options.cache:
            if replies is None:
                raise ValueError(f"no folder is writable for replies. Set {PREFIX}CACHE to one")
            self.model.cache = ReplyCache(replies)

    def report(self) -> dict[str, Any]:
        model, usage, options = self.model, self.model.server.count(), self.model.options
        asked: dict[str, Any] = {
            "url": options.url,
            "model": model.model,
            "options": options.request,
        }
        asked |= {"schema": options.schema, "answered_as": sorted(model.answered_as - {""})}
        model.is_reported = True
        return {name: int(usage[name]) for name in USAGE} | {"server": asked}

    def close(self) -> None:
        """It says what it cost and what went wrong, unless a result has."""
        name, usage = f"llm:{self.model.name}", self.model.server.count()
        self.model.server.close()
        if usage["calls"] and not self.model.is_reported:
            defaults = sum(n for fault, n in self.faults.items() if fault.startswith("defaults"))
            notice(
                f"{name} made {usage['calls'] + usage['failed_calls']:,} calls, of "
                f"{usage['input_tokens']:,} tokens in and {usage['output_tokens']:,} out, and "
                f"took {defaults:,} defaults"
            )
            point_out_unfinished(name, self.faults)


def llm(model: str = "") -> LanguageModel:
    """The player named `llm:MODEL`, or `llm:NAME=MODEL` for one with settings of its own."""
    return LanguageModel(model.strip())
