"""Qwen-Agent's ReActChat on its transformers back end, with our calculator."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from qwen_agent.agents import ReActChat, react_chat
from qwen_agent.llm.schema import Message
from qwen_agent.llm.transformers_llm import Transformers
from qwen_agent.tools.base import BaseTool

from react_ui.cli.evaluation.cases import Case
from react_ui.cli.evaluation.results import Attempt
from react_ui.tools.maths.calculator import calculator
from react_ui.tools.tool import ToolContext


class Calculator(BaseTool):
    name = calculator.name
    description = calculator.description
    parameters = {key: calculator.schema[key] for key in ("type", "properties", "required")}  # noqa: RUF012

    def call(self, params: str | dict[str, Any], **unused: Any) -> str:
        return str(calculator.call(self._verify_json_format_args(params), ToolContext()))


class OnTransformers5(Transformers):
    """As shipped it fails on transformers 5's chat templates, and does not pass on stop words."""

    def _get_inputs(self, messages: list[Message]) -> dict[str, Any]:
        chat = [message.model_dump() for message in messages]
        options = {"add_generation_prompt": True, "return_tensors": "pt"}
        return dict(self.tokenizer.apply_chat_template(chat, **options))

    def _chat_stream(
        self, messages: list[Message], delta_stream: bool, generate_cfg: dict[str, Any]
    ) -> Iterator[list[Message]]:
        limits = {"max_new_tokens": 250, "stop_strings": generate_cfg["stop"]}
        return super()._chat_stream(messages, delta_stream, limits | {"tokenizer": self.tokenizer})


def solver(name: str) -> Callable[[Case], Attempt]:
    react_chat.MAX_LLM_CALL_PER_RUN = 3  # as smolagents is held
    agent = ReActChat([Calculator()], OnTransformers5({"model": name}))

    def solve(case: Case) -> Attempt:
        started = time.perf_counter()
        *_, last = agent.run([{"role": "user", "content": case.question}])
        trace = last[-1]["content"]
        return Attempt(
            reply=trace.rpartition("Final Answer:")[2],
            seconds=time.perf_counter() - started,
            trace=[trace],
        )

    return solve
