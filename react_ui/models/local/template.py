"""Messages -> the prompt, through the model's own chat template."""

import json
import re
from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedTokenizerFast

from react_ui.errors import ModelError
from react_ui.models.chat import Feature, to_wire
from react_ui.models.protocol import THINK_CLOSE, THINK_OPEN, Message, ToolCall

_MARK = "marker7"
_USER: Message = {"role": "user", "content": "Hello."}
_TOOL = {"name": "tool", "description": _MARK, "parameters": {"type": "object", "properties": {}}}


def _exchange(value: str) -> list[Message]:
    call = ToolCall("tool", json.dumps({"input": value}))
    result: Message = {"role": "tool", "content": "Done."}
    return [_USER, {"role": "assistant", "content": "", "call": call}, result]


# A template has the feature if the mark comes through it. Some lose a system message only
# after a tool's result.
_TRIALS: dict[Feature, list[Message]] = {
    "tools": [{**_USER, "tools": [_TOOL]}],
    "calls": _exchange(_MARK),
    "system": [{"role": "system", "content": _MARK}, *_exchange("")],
}


class ChatTemplate:
    def __init__(self, tokenizer: PreTrainedTokenizerFast) -> None:
        self._tokenizer = tokenizer
        special = [each.content for each in tokenizer.added_tokens_decoder.values() if each.special]
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")
        self._lacks: set[Feature] = set()
        for feature, messages in _TRIALS.items():
            if _MARK not in self._tried(messages):
                self._lacks.add(feature)
        # The token that ends the model's reasoning, if it has one.
        self.think_close: int | None = tokenizer.get_added_vocab().get(THINK_CLOSE)
        asked, not_asked = (self._tried([{**_USER, "reasons": each}]) for each in (True, False))
        self._can_reason = self.think_close is not None and asked != not_asked

    def render(self, messages: Sequence[Message]) -> str:
        """It ends inside a think block exactly when the model is to reason first."""
        prompt = self._apply(messages)
        reasons = messages[0].get("reasons") and self.think_close is not None
        if opens_reasoning(prompt):  # some templates always do, and have no switch
            return prompt if reasons else f"{prompt}\n{THINK_CLOSE}\n\n"
        return f"{prompt}{THINK_OPEN}\n" if reasons and self._can_reason else prompt

    def _tried(self, messages: Sequence[Message]) -> str:
        try:
            return self._apply(messages)
        except ModelError:
            return ""

    def _apply(self, messages: Sequence[Message]) -> str:
        chat, tools = to_wire(messages, self._lacks)
        for message in chat:
            for call in message.get("tool_calls", ()):  # a template takes values, not JSON
                call["function"]["arguments"] = json.loads(call["function"]["arguments"])
        reasons = messages[0].get("reasons", False)
        chat, tools = self._as_text(chat), self._as_text(tools)
        try:
            prompt = self._tokenizer.apply_chat_template(
                chat,
                tools=[*tools] or None,
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=reasons,
                thinking=reasons,  # the name that Granite and DeepSeek give it
            )
        except Exception as error:  # a template is a program, and may raise anything
            raise ModelError(f"The model's chat template refused this chat: {error}") from None
        return str(prompt)

    def _as_text(self, value: Any) -> Any:
        """A zero-width space keeps a marker in a file or web page from ending the turn."""
        if isinstance(value, str):
            return self._special.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", value)
        if isinstance(value, dict):
            return {self._as_text(key): self._as_text(each) for key, each in value.items()}
        return list(map(self._as_text, value)) if isinstance(value, list) else value


def opens_reasoning(prompt: str) -> bool:
    return prompt.rstrip().endswith(THINK_OPEN)
