"""Talking to a model as it was trained to use tools: its template or its server lists them, it
calls them in its own format, and results come back in the tool role."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from react_ui.dialects.reader import Action, Answer, PartialTurn, Retry
from react_ui.dialects.reader.native import has_more_calls, preview_native, read_native
from react_ui.models.chat import as_text
from react_ui.models.protocol import Message, Request, ToolCall
from react_ui.prompt.examples import Example, suitable_examples
from react_ui.prompt.words import today_is
from react_ui.run import Step
from react_ui.tools.tool import Tool

_ROLE = """You are a helpful assistant. You work step by step, and call a tool when you need one.

Rules:
- Before each call, say briefly what you have learnt and what you still need. Then make the call \
in the same reply. A reply with no call is your final answer.
- Call one tool at a time, and wait for its result.
- Take a tool's inputs from the question or a result. Never make one up, and leave out optional \
ones that were not asked for.
- The user does not know codes or ids. When a result gives one, look it up with the matching tool.
- After an error, read what it says and try something different.
- Chat, writing and general knowledge need no tool.
- If no tool can find or do something, say so. Never claim to have done what no tool did.
- Write the final answer in the language of the question."""


class Native:
    must_answer = "You cannot use any more tools. Answer now. If you have no answer, say so."
    format_reminder = "Call a tool with the inputs that it takes, or reply to the user."

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._tools = tools

    def system(self, examples: Sequence[str], instructions: str, today: date) -> Message:
        """A profile's template switch is left out: SmolLM3's would hide the tools."""
        written = ["\n".join(_lines(each)) for each in suitable_examples(examples, self._tools)]
        parts = [_ROLE, "Here are some made-up examples." if written else ""]
        parts += [f"<example>\n{example}\n</example>" for example in written]
        parts += [instructions.strip(), today_is(today)]
        tools = [
            {
                "name": tool.name,
                "description": tool.description,
                "parameters": {"type": "object", "properties": {}, **tool.schema},
            }
            for tool in self._tools.values()
        ]
        text = "\n\n".join(filter(None, parts))
        return {"role": "system", "content": text, "tools": tools}

    def step(self, step: Step, written: str, observation: str) -> list[Message]:
        """`written` is the model's own text, as far as it is to be shown again."""
        if step.tool is None:  # there was no call that a result could answer
            return [
                {"role": "assistant", "content": written},
                {"role": "user", "content": observation},
            ]
        return [_calling(step), {"role": "tool", "content": observation}]

    def answer(self, answer: str, thought: str) -> str:
        return answer

    def guided(self, request: Request, must_answer: bool, constrain: bool) -> Request:
        """The format is the model's own, so the app has no grammar for it."""
        return request

    def preview(self, text: str) -> PartialTurn:
        return preview_native(text, self._tools)

    def read(self, text: str) -> Action | Answer | Retry:
        return read_native(text, self._tools)

    def has_more_calls(self, text: str) -> bool:
        return has_more_calls(text, self._tools)


def _calling(step: Step) -> Message:
    call = ToolCall(step.tool or "", json.dumps(step.arguments, ensure_ascii=False))
    return {"role": "assistant", "content": step.remark, "call": call}


def _lines(example: Example) -> Iterator[str]:
    yield f"User: {example.question}"
    for step in example.steps:
        if step.tool:
            yield f"Assistant: {as_text(_calling(step))}"
            yield f"Tool: {step.observation}"
        else:
            yield f"Assistant: {step.answer}"
