"""Play a short game with a real model behind `transformers serve`, on this machine alone."""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from gridfound_agents.cli import main as gridfound

HOST = "127.0.0.1"
# Seconds for the server to start, which includes downloading the model.
PATIENCE = 1800


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def wait_for(server, port, log):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(1)
    sys.exit(f"The server did not start. See {log}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transformers", default="transformers", help="the path of that command")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--quarters", default="2")
    parser.add_argument("--games", default="1")
    parser.add_argument("--out", type=Path, default=Path("runs/llm"))
    arguments = parser.parse_args()
    out, port = arguments.out, free_port()
    out.mkdir(parents=True, exist_ok=True)
    os.environ.update(
        GRIDFOUND_LLM_URL=f"http://{HOST}:{port}/v1",
        GRIDFOUND_LLM_KEY="",
        GRIDFOUND_LLM_CACHE="off",
        GRIDFOUND_LLM_CONCURRENCY="1",
        GRIDFOUND_LLM_TIMEOUT="600",
        GRIDFOUND_LLM_OPTIONS=json.dumps({"temperature": 0, "max_tokens": 100}),
    )
    serve = [arguments.transformers, "serve", arguments.model, "--device", "cpu"]
    serve += ["--host", HOST, "--port", str(port)]
    evaluate = ["evaluate", "--policy", f"llm:{arguments.model}", "--games", arguments.games]
    evaluate += ["--rule", f"quarters={arguments.quarters}", "--json", str(out / "results.json")]
    evaluate += ["--transcripts", str(out / "transcripts.jsonl")]
    log = out / "server.log"
    with log.open("w") as file, subprocess.Popen(serve, stdout=file, stderr=file) as server:
        try:
            wait_for(server, port, log)
            return gridfound(evaluate)
        finally:
            server.terminate()


if __name__ == "__main__":
    sys.exit(main())
