"""Requests to a server that speaks OpenAI's chat completions: limits, retries and the key."""

import json
import random
import threading
import time
from typing import Any

import httpx2
import openai

from gridfound_env.text.replies import MAX_REPLY

from .cache import Completion
from .options import PREFIX, Options

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0
MAX_BYTES = 2**24
# Local servers take any word for a key, and blanking one such as "a" would garble every reply.
_REAL_KEY = 6
_PASSING_STATUSES = (408, 409, 429)
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
# The client reads this one back, to learn that it is to leave the body to us.
_HEADERS.add("x-stainless-raw-response")


class ServerError(RuntimeError):
    """The server gave no reply. That is never played as a default."""


class BudgetError(RuntimeError):
    """All the calls that were allowed have been made."""


class _FailureError(Exception):
    def __init__(self, message: str, may_pass: bool = True, pause: float = 0) -> None:
        super().__init__(message)
        self.may_pass, self.pause = may_pass, pause


class Server:
    def __init__(self, options: Options) -> None:
        self._options, self._lock = options, threading.Lock()
        self._slots = threading.Semaphore(options.concurrency)
        self._client: openai.OpenAI | None = None
        self.requests = 0  # sent so far, failed ones too

    def complete(self, request: dict[str, Any]) -> Completion:
        options = self._options
        with self._slots:
            client = self._connected()
            for attempt in range(options.retries + 1):
                self._spend()
                try:
                    return self._send(client, request)
                except _FailureError as error:
                    failure = error
                if not failure.may_pass or attempt == options.retries:
                    break
                # Not the global generator, which games are seeded by.
                pause = FIRST_PAUSE * 2**attempt * random.SystemRandom().uniform(1, 1.25)
                time.sleep(min(max(pause, failure.pause), LONGEST_PAUSE))
                if client.is_closed():
                    break
        # Raised out here, with no cause attached, since the server's words may hold the key.
        tries = f" ({attempt + 1} tries)" if attempt else ""
        raise ServerError(
            f"the server at {options.url} {self._redacted(str(failure))[:300]}{tries}"
        )

    def _spend(self) -> None:
        with self._lock:
            if self.requests >= self._options.calls:
                cached = " Replies are cached, so the same command goes on from here."
                raise BudgetError(
                    f"the budget of {self._options.calls:,} calls ({PREFIX}CALLS) is spent."
                    + cached * (self._options.cache is not None)
                )
            self.requests += 1

    def _connected(self) -> openai.OpenAI:
        url = self._options.url
        with self._lock:
            self._client = self._client or openai.OpenAI(
                base_url=url,
                api_key="unused",
                timeout=self._options.timeout,
                max_retries=0,
                http_client=httpx2.Client(
                    # A redirect would lead elsewhere, and a proxy could read what is not encrypted.
                    follow_redirects=False,
                    trust_env=url.lower().startswith("https:"),
                    event_hooks={"request": [self._sign]},
                    limits=httpx2.Limits(max_connections=self._options.concurrency),
                ),
            )
            return self._client

    def _sign(self, request: httpx2.Request) -> None:
        """The client adds what it finds in OPENAI_ variables, which is not for this server."""
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        if self._options.key:
            request.headers["authorization"] = f"Bearer {self._options.key}"

    def _send(self, client: openai.OpenAI, request: dict[str, Any]) -> Completion:
        late = f"gave no reply in {self._options.timeout} s ({PREFIX}TIMEOUT)"
        deadline, body = time.monotonic() + self._options.timeout, bytearray()
        try:
            with client.chat.completions.with_streaming_response.create(
                model=request["model"], messages=request["messages"], extra_body=request
            ) as response:
                # The client's own timeout begins anew with each piece that comes.
                for piece in response.iter_bytes():
                    body += piece
                    if time.monotonic() > deadline or len(body) > MAX_BYTES:
                        raise _FailureError(late if len(body) <= MAX_BYTES else "sent too much")
        except (openai.APITimeoutError, httpx2.TimeoutException):
            raise _FailureError(late) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            raise _FailureError(f"cannot be reached: {error.__cause__ or error}") from None
        except openai.APIStatusError as error:
            status, asked = error.status_code, error.response.headers.get("retry-after", "")
            raise _FailureError(
                f"answered {status}: {error.body or 'with no reason'}",
                may_pass=status >= 500 or status in _PASSING_STATUSES,
                pause=float(asked) if asked.isdecimal() else 0,
            ) from None
        return self._completion(bytes(body))

    def _completion(self, body: bytes) -> Completion:
        try:
            data = json.loads(body)
            text = _text(data["choices"][0]["message"].get("content"))
            usage = data["usage"] if isinstance(data.get("usage"), dict) else {}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            words = body.decode(errors="replace")
            raise _FailureError(f"sent something that is not a chat completion: {words}") from None
        counts = (usage.get(name) for name in ("prompt_tokens", "completion_tokens"))
        text = self._redacted(text) if len(self._options.key) >= _REAL_KEY else text
        # A reply that is too long stays so, and lone surrogates cannot be stored.
        text = text[: MAX_REPLY + 1].encode(errors="replace").decode()
        return Completion(text, *(n if type(n) is int and 0 <= n < 2**31 else 0 for n in counts))

    def _redacted(self, text: str) -> str:
        return text.replace(self._options.key, "(the key)") if self._options.key else text

    def close(self) -> None:
        with self._lock:
            client, self._client = self._client, None
        if client is not None:
            client.close()


def _text(content: Any) -> str:
    """A model that refuses, or spends all its tokens on thought, has no content."""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    if not isinstance(content, str | None):
        raise TypeError(content)
    return content or ""
