"""`llm:MODEL`: a language model in a seat."""

from typing import Any

from gridfound_env import Prompt, TextPlayer
from gridfound_env.plumbing.extras import needs

from .cache import Completion, ReplyCache, digest
from .options import Options

USAGE = ("calls", "cached", "input_tokens", "output_tokens")


class Reply(str):
    """A reply's text, with what it adds to its seat's tally."""

    usage: dict[str, int]


class Model:
    """A function from a prompt to a reply, by way of the cache and then the server."""

    def __init__(self, name: str) -> None:
        with needs("llm"):
            from .server import Server

        self.name, self.options = name, Options.from_environment()
        self.server = Server(self.options)
        self._cache = None if self.options.cache is None else ReplyCache(self.options.cache)

    def __call__(self, prompt: Prompt) -> Reply:
        request = {"model": self.name, "messages": [{"role": "user", "content": str(prompt)}]}
        request |= self.options.request | (_format(prompt) if self.options.schema else {})
        name = digest(self.options.url, request)
        if self._cache and (kept := self._cache.get(name)):
            return _reply(kept, is_cached=True)
        completion = self.server.complete(request)
        return _reply(self._cache.keep(name, completion) if self._cache else completion, False)

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle holds no key. Whoever loads it reads the environment anew.
        return Model, (self.name,)


def _format(prompt: Prompt) -> dict[str, Any]:
    schema = {"name": prompt.question, "schema": prompt.schema}
    return {"response_format": {"type": "json_schema", "json_schema": schema}}


def _reply(completion: Completion, is_cached: bool) -> Reply:
    reply = Reply(completion.text)
    counts = int(not is_cached), int(is_cached), completion.input_tokens, completion.output_tokens
    reply.usage = dict(zip(USAGE, counts, strict=True))
    return reply


class LanguageModel(TextPlayer):
    def __init__(self, name: str) -> None:
        self.model = Model(name)
        super().__init__(self.model, self.model.options.concurrency)
        # Even one call at a time stays in this process, where the budget is counted.
        self.waits = True

    def close(self) -> None:
        self.model.server.close()


def llm(model: str = "") -> LanguageModel:
    """The player named `llm:MODEL`."""
    if not model.strip():
        raise ValueError("name the model as its server does: llm:MODEL")
    return LanguageModel(model.strip())
