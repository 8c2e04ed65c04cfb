"""Reading a server's response: the model's answer, its reasoning, its cost, and how it ended."""

import json
import re
from typing import Any, NamedTuple

from gridfound_env.text.replies import BLOCKED, CUT_OFF, MAX_REPLY

FAILED = "failed"
# By `finish_reason`. Any other, such as "error" or "abort", is the server's failure.
_ENDINGS = {
    "": r"|stop(_sequence)?|eos(_token)?|end(_turn)?|completed?|tool_calls|function_call",
    CUT_OFF: r".*(length|max_|context_window|repetition).*",
    BLOCKED: r".*(filter|refusal|safety|recitation|sensitive|prohibited|blocklist|malformed).*",
}
# Error codes of a filter that turns the prompt away, as it would on every rerun.
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")


class Completion(NamedTuple):
    text: str  # of a failure, what the server said
    input_tokens: int = 0
    output_tokens: int = 0
    ending: str = ""  # a key of `_ENDINGS`, or FAILED
    reasoning: str = ""
    model: str = ""  # as the server names it

    @property
    def tokens(self) -> dict[str, int]:
        return {"input_tokens": self.input_tokens, "output_tokens": self.output_tokens}


def read_completion(body: str, is_success: bool) -> Completion:
    spent = 0, 0
    try:
        data = json.loads(body)
        spent = _tokens(data.get("usage"))
        match data.get("error"):
            case {"code": code} if code in _FILTERED:
                return Completion("", *spent, BLOCKED)
            case {"metadata": {"flagged_input": _}}:
                return Completion("", *spent, BLOCKED)
        choice = data["choices"][0]
        if is_success and not data.get("error") and not choice.get("error"):
            text, ending, reasoning = _answer(choice)
            return Completion(text, *spent, ending, reasoning, _words(data.get("model")))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    return Completion(body, *spent, FAILED)


def _answer(choice: dict[str, Any]) -> tuple[str, str, str]:
    reason = (choice.get("finish_reason") or "").lower()
    *_, ending = (each for each, known in _ENDINGS.items() if re.fullmatch(known, reason))
    message = (choice.get("message") or {}) if reason else choice["message"]
    content, thoughts = message.get("content"), []
    if isinstance(content, list):
        thoughts = [e for e in content if e.get("thought") or e.get("type", "text") != "text"]
        content = [each for each in content if each not in thoughts]
    text = _words(content)
    if not text.strip() and choice.get("finish_reason", "") is None:
        raise ValueError("the model did not run")
    fields = (message.get(key) for key in ("reasoning", "reasoning_content", "reasoning_details"))
    reasoning = _words(next(filter(None, fields), thoughts))
    return text[: MAX_REPLY + 1], BLOCKED if message.get("refusal") else ending, reasoning


def _words(content: Any) -> str:
    """The text in a string or in nested parts. Lone surrogates, which no file holds, become `?`."""
    if isinstance(content, list):
        return "".join(map(_words, content))
    if isinstance(content, dict):
        return _words(content.get("text") or content.get("thinking") or content.get("summary"))
    return "" if content is None else content.encode(errors="replace").decode()


def _tokens(usage: Any) -> tuple[int, int]:
    """Some servers count thinking only in the total."""
    names = "prompt_tokens", "completion_tokens", "total_tokens"
    counts = map(usage.get, names) if isinstance(usage, dict) else (0, 0, 0)
    read, written, total = (n if type(n) is int and 0 <= n < 2**31 else 0 for n in counts)
    return read, max(written, total - read)
