"""smolagents' two agents beside ours, all on our engine, so that only the agents differ.

.venv/bin/python benchmarks/peers/agents.py SET.jsonl
"""

import argparse
import copy
import json
import threading
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import smolagents

from react_ui import Agent, load_model
from react_ui.cli.evaluation.cases import Attempt, Case, read_cases
from react_ui.cli.evaluation.results import attempt, evaluate, setup_of
from react_ui.models.protocol import Request
from react_ui.tools.tool import Tool, ToolContext

STEPS = 7
REPLY_TOKENS = 400


class OnOurEngine(smolagents.Model):
    """Prompts as smolagents' TransformersModel does, with the chat template's own tool format."""

    def __init__(self, model):
        super().__init__(flatten_messages_as_text=True, model_id=model.name)
        self._model = copy.copy(model)
        self._model.render = lambda messages: messages[0]["content"]
        self.turns, self.tokens = [], 0

    def generate(self, messages, stop_sequences=None, tools_to_call_from=None, **unused):
        given = self._prepare_completion_kwargs(messages, tools_to_call_from=tools_to_call_from)
        prompt = self._model.tokenizer.apply_chat_template(
            given["messages"],
            tools=given.get("tools"),
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        text, request = "", Request([{"role": "user", "content": prompt}], REPLY_TOKENS)
        with closing(self._model.generate(request)) as chunks:
            for chunk in chunks:
                text, self.tokens = text + chunk.text, self.tokens + chunk.tokens
                # Its parser takes one call, where a server's would give it several.
                stops = [
                    text.find(s) for s in [*(stop_sequences or ()), "</tool_call>"] if s in text
                ]
                if stops:
                    text = text[: min(stops)]
                    break
        self.turns.append(text)
        return smolagents.ChatMessage(role="assistant", content=text)


def as_theirs(tool: Tool) -> smolagents.Tool:
    def forward(self, *values, **named):
        return tool.call(dict(zip(tool.parameters, values, strict=False)) | named, ToolContext())

    inputs = {
        name: {"description": "", **{k: v for k, v in schema.items() if k != "title"}}
        | ({} if name in tool.required else {"nullable": True})
        for name, schema in tool.parameters.items()
    }
    fields = {"name": tool.name, "description": tool.description, "inputs": inputs}
    fields |= {"output_type": "any", "skip_forward_signature_validation": True, "forward": forward}
    return type(tool.name, (smolagents.Tool,), fields)()


def solve(kind, model, case: Case, stop: threading.Event) -> Attempt:
    theirs, tools = OnOurEngine(model), list(map(as_theirs, case.own_tools() or ()))
    agent = kind(tools, theirs, max_steps=STEPS, verbosity_level=smolagents.LogLevel.OFF)
    started, reply = time.perf_counter(), agent.run(case.question)
    return Attempt(
        reply=reply if isinstance(reply, str) else json.dumps(reply, default=str),
        tokens=theirs.tokens,
        seconds=time.perf_counter() - started,
        trace=theirs.turns,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--limit", type=int, default=8)
    parser.add_argument("--results", type=Path, default=Path("agents.results.jsonl"))
    options = parser.parse_args()
    cases, model = read_cases(options.questions)[: options.limit], load_model(options.model)
    solvers = {"ReAct UI": partial(attempt, Agent(model), max_iterations=STEPS)}
    for kind in (smolagents.ToolCallingAgent, smolagents.CodeAgent):
        solvers[kind.__name__] = partial(solve, kind, model)
    print("| Agent | Right | Tokens written | Seconds for all |\n" + "|---" * 4 + "|")
    for name, solver in solvers.items():
        started, setup = time.perf_counter(), setup_of((name, model.name, time.time()))
        results = evaluate(cases, solver, setup, options.results, model.replies_at_once)
        right, tokens = sum(r.right for r in results), sum(r.tokens for r in results)
        seconds = time.perf_counter() - started
        print(f"| {name} | {right}/{len(cases)} | {tokens} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
