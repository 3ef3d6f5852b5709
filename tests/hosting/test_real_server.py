"""Against `transformers serve`, which refuses any field that it does not know."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest
from stand_in import running

from react_ui.models.protocol import Request
from react_ui.models.server import ServerModel

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
ASK = Request([{"role": "user", "content": "What is the capital of France?"}], 12, seed=1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    command = [Path(sys.executable).with_name("transformers"), "serve", NAME, "--device", "cpu"]
    with running([*command, "--dtype", "float32"], tmp_path_factory.mktemp("serve") / "log") as url:
        yield ServerModel(url)


def test_streams_and_cancels(model):
    assert model.name == NAME
    cancelled = model.generate(replace(ASK, max_tokens=500))
    next(chunk for chunk in cancelled if chunk.text)
    cancelled.close()

    chunks = list(model.generate(replace(ASK, grammar='root ::= "no"', repetition_penalty=1.1)))
    assert "Paris" in "".join(chunk.text for chunk in chunks)
    assert sum(bool(chunk.text) for chunk in chunks) > 1

    cut = list(model.generate(replace(ASK, max_tokens=3)))
    assert cut[-1].cut_off
    assert sum(chunk.tokens for chunk in cut) == 3
