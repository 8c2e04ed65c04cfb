"""Requests to a server that speaks OpenAI's chat completions. The `openai` client retries them."""

import contextlib
import random
import threading
import time
from collections import Counter
from typing import Any

import httpx2
import openai
from openai import _base_client

from .completions import FAILED, Completion, read_completion
from .options import Options

MAX_BYTES = 2**24
# Local servers take any word for a key, and blanking one such as "a" would garble every reply.
_REAL_KEY = 6
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
# The client's pauses would draw from the global generator, under a seeded game on another thread.
vars(_base_client)["random"] = random.SystemRandom().random


class ServerError(RuntimeError):
    """The server gave no reply, or the budget is spent. Neither is played as a default."""


class Server:
    def __init__(self, options: Options) -> None:
        self._options, self._lock = options, threading.Lock()
        self._slots, self._usage = threading.Semaphore(options.concurrency), Counter[str]()
        self._client = self._new_client()

    def _new_client(self) -> openai.OpenAI:
        url, timeout, retries = self._options.url, self._options.timeout, self._options.retries
        http = _Http(self._options, self)
        return openai.OpenAI(
            base_url=url, api_key="unused", timeout=timeout, max_retries=retries, http_client=http
        )

    def complete(self, request: dict[str, Any]) -> Completion:
        where, key = f"the server at {self._options.url}", self._options.key
        try:
            with self._slots:
                got = self._client.post("chat/completions", body=request, cast_to=httpx2.Response)
            fields = got.extensions["completion"]
            secret = key if len(key) >= _REAL_KEY else ""
            return Completion._make(_blanked(e, secret) if type(e) is str else e for e in fields)
        except openai.APITimeoutError:
            limit = f"{self._options.timeout} s ({self._options.variables['TIMEOUT']})"
            failure = f"{where} gave no reply in {limit}"
        except openai.APIConnectionError as error:
            failure = f"{where} cannot be reached: {error.__cause__}"
        except openai.APIStatusError as error:
            failure = f"{where} {error.response.extensions['failure']}"
        except openai.OpenAIError as error:
            failure = str(error)
        # Raised out here, with no cause attached, since the server's words may hold the key.
        raise ServerError(_blanked(failure, key)[:500])

    def count(self, **counts: int) -> Counter[str]:
        """Add to the usage, and return it. A call counts as failed until it is answered."""
        with self._lock:
            sent = self._usage["calls"] + self._usage["failed_calls"]
            if counts.get("failed_calls", 0) + sent > (budget := self._options.calls):
                variable = self._options.variables["CALLS"]
                raise openai.OpenAIError(f"the budget of {budget:,} calls ({variable}) is spent")
            self._usage.update(counts)
            return self._usage.copy()

    def close(self) -> None:
        client, self._client = self._client, self._new_client()
        client.close()


class _Http(httpx2.Client):
    """Sends each of the client's tries, and shows it a failure under status 200 as a 502."""

    def __init__(self, options: Options, server: Server) -> None:
        # A proxy could read what is not encrypted.
        is_encrypted = options.url.lower().startswith("https:")
        super().__init__(trust_env=is_encrypted, follow_redirects=False, limits=httpx2.Limits())
        self._options, self._server = options, server

    def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        # The client adds what it finds in OPENAI_ variables, which is not for this server.
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        if key := self._options.key:
            request.headers["authorization"] = f"Bearer {key}"
        self._server.count(failed_calls=1)
        deadline, body = time.monotonic() + self._options.timeout, bytearray()
        with contextlib.closing(super().send(request, stream=True)) as got:
            # The client's own timeout begins anew with each piece that comes.
            for piece in got.iter_bytes():
                body += piece
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("too slow")
                if len(body) > MAX_BYTES:
                    raise httpx2.ReadError("it sent too much")
        completion = read_completion(text := body.decode(errors="replace").strip(), got.is_success)
        is_answer = completion.ending != FAILED
        self._server.count(calls=is_answer, failed_calls=-is_answer, **completion.tokens)
        failure = f"answered {got.status_code}{' with no finished reply' * got.is_success}: {text}"
        return httpx2.Response(
            200 if is_answer else 502 if got.is_success else got.status_code,
            headers={name: value for name, value in got.headers.items() if "retry" in name},
            request=request,
            extensions={"completion": completion, "failure": failure},
        )


def _blanked(text: str, key: str) -> str:
    """Also as JSON may spell it."""
    for spelling in filter(None, (key, key.replace("/", "\\/"))):
        text = text.replace(spelling, "(the key)")
    return text
