"""Against `transformers serve`, which refuses any field that it does not know."""

import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import httpx2
import pytest

from react_ui.models.counting import estimate_tokens
from react_ui.models.protocol import Request
from react_ui.models.server import ServerModel

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
ASK = Request([{"role": "user", "content": "What is the capital of France?"}], 12, seed=1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path_factory.mktemp("serve") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", NAME, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 300
            while not is_up(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield ServerModel(f"http://127.0.0.1:{port}")
        finally:
            server.terminate()


def is_up(port):
    try:
        return httpx2.get(f"http://127.0.0.1:{port}/health").is_success
    except httpx2.TransportError:
        return False


def test_streams_stops_and_cancels(model):
    assert model.name == NAME
    cancelled = model.generate(replace(ASK, max_tokens=500))
    next(chunk for chunk in cancelled if chunk.text)
    cancelled.close()

    chunks = list(model.generate(replace(ASK, grammar='root ::= "no"', repetition_penalty=1.1)))
    assert "Paris" in "".join(chunk.text for chunk in chunks)
    assert sum(bool(chunk.text) for chunk in chunks) > 1

    stopped = "".join(chunk.text for chunk in model.generate(replace(ASK, stop=(" of",))))
    assert "capital" in stopped
    assert "France" not in stopped

    cut = list(model.generate(replace(ASK, max_tokens=3)))
    assert cut[-1].cut_off
    assert sum(chunk.tokens for chunk in cut) == 3


@pytest.mark.parametrize(
    "text",
    [
        "Three tickets at $12 and popcorn at $8 come to 44 dollars altogether.",
        "def twice(x):\n    return [2 * n for n in range(x)]\n",
        "一共有八十四本书，每个书架十二本。",
        "Wie viel kosten drei Fahrkarten für die Straßenbahn?",
        '{"id": "9f3a7c1e", "total": 1234567.89}',
    ],
)
def test_the_estimate_is_no_lower_than_the_real_count(model, text):
    assert estimate_tokens(text) >= model.count_tokens(text) > 0
