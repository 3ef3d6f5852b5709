"""Run as a program: the real `spaces` package and a real fork, with only CUDA left out."""

import json
import os
import sys
import time
from types import SimpleNamespace

sys.modules["torch"] = None  # `spaces` then schedules and forks, but moves no weights

from react_ui import Agent, ScriptedModel  # noqa: E402
from react_ui.errors import ModelError  # noqa: E402
from react_ui.models.protocol import Chunk, Request  # noqa: E402
from react_ui.models.sharing.zero_gpu import load_on_zero_gpu  # noqa: E402


class Model(ScriptedModel):
    def generate(self, request):
        asked = request.messages[-1]["content"]
        if "explain" in asked:
            raise ModelError("Shorten the question.")
        if "crash" in asked:
            raise MemoryError("CUDA is out of memory")
        if "die" in asked:
            os._exit(1)
        while "forever" in asked:
            time.sleep(0.01)
            yield Chunk("x")
        if "Observation" in asked:
            yield Chunk(f"Final Answer: The worker is {os.getpid()}")
        else:
            yield Chunk("Action: process_id()")


def process_id() -> str:
    """Says where tools run."""
    return "parent" if os.getpid() == PARENT else "worker"


def load():
    assert "spaces" in sys.modules
    return Model([])


def visit(token, question):
    """Wrapped as Gradio wraps a page's handler, from which `spaces` learns who is asking."""
    from gradio import utils
    from starlette.datastructures import Headers

    request = SimpleNamespace(headers=Headers({"x-ip-token": token}), request=None)
    return utils.get_function_with_locals(ask, None, None, False, request, state=None)(question)


def ask(question):
    if question == "forever":
        chunks = model.generate(Request([{"role": "user", "content": question}], 900))
        next(chunk for chunk in chunks if chunk.text)
        return chunks.close()
    run = agent.run(question)
    return {"answer": run.answer, "error": run.error, "seen": [s.observation for s in run.steps]}


PARENT = os.getpid()
model = load_on_zero_gpu(load)
agent = Agent(model, tools=[process_id])
agent.warm()
visits = {"a": "where", "b": "explain", "c": "crash", "d": "die", "e": "forever", "spent": "where"}
results = {token: visit(token, question) for token, question in (visits | {"f": "where"}).items()}
print(json.dumps(results | {"parent": PARENT}))
