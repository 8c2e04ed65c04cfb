"""A chat-completions server on loopback that fails as it is told to."""

import contextlib
import json
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gridfound_agents.language.player import llm
from gridfound_agents.language.reader import read
from gridfound_env.plumbing.notices import Notice
from text.helpers import Scripted

KEY = "sk-made-up-for-this-test"
PROMPT = Scripted().prompt


def choosing(**choice):
    return json.dumps({"choices": [choice]})


def completion(content, reason="stop", **more):
    choice = {"message": {"content": content, **more}, "finish_reason": reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    return json.dumps({"model": "snapshot-1", "choices": [choice], "usage": usage})


def ask(prompt=PROMPT, model="Org/Model:7b"):
    """One reply, from a new player."""
    player = llm(model)
    with warnings.catch_warnings(action="ignore", category=Notice), contextlib.closing(player):
        return player.respond(prompt)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with mock.lock:
            mock.requests.append(self)
            behave = mock.script.pop(0) if mock.script else mock.usually
        with contextlib.suppress(OSError):
            behave(self)

    def answer(self, status, text, **headers):
        self.send_response(status)
        for name, value in {"content-length": len(text.encode()), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def play(self):
        self.answer(200, completion(read(self.body["messages"][0]["content"])))

    def log_message(self, *_):
        pass


def answering(status, text="", **headers):
    return lambda request: request.answer(status, text, **headers)


class MockServer(ThreadingHTTPServer):
    """Each request is handled by the next of `script`, or else by `usually`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.usually, self.requests = [], Handler.play, []
        self.lock, self.stopping = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()
