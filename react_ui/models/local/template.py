"""Messages -> the prompt, through the model's own chat template."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

import jinja2
from transformers import PreTrainedTokenizerFast

from react_ui.errors import ModelError
from react_ui.models.chat import Feature, to_wire
from react_ui.models.protocol import THINK_CLOSE, THINK_OPEN, Message, ToolCall

_MARK = "marker7"
_SYSTEM: Message = {"role": "system", "content": "Hello."}
_USER: Message = {"role": "user", "content": "Hello."}
_TOOL = {"name": "tool", "description": _MARK, "parameters": {"type": "object", "properties": {}}}
# A template has the feature if the mark comes through it.
_TRIALS: dict[Feature, list[Message]] = {
    "system": [{"role": "system", "content": _MARK}, _USER],
    "tools": [{**_SYSTEM, "tools": [_TOOL]}, _USER],
    "calls": [
        _SYSTEM,
        _USER,
        {"role": "assistant", "content": "", "call": ToolCall("tool", f'{{"a": "{_MARK}"}}')},
        {"role": "tool", "content": "Done."},
    ],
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
        try:
            prompt = self._apply(messages, self._lacks)
        except jinja2.TemplateError as error:
            raise ModelError(f"The model's chat template refused this chat: {error}") from None
        reasons = messages[0].get("reasons") and self.think_close is not None
        if opens_reasoning(prompt):  # some templates always do, and have no switch
            return prompt if reasons else f"{prompt}\n{THINK_CLOSE}\n\n"
        return f"{prompt}{THINK_OPEN}\n" if reasons and self._can_reason else prompt

    def _tried(self, messages: Sequence[Message]) -> str:
        try:
            return self._apply(messages, self._lacks)
        except (jinja2.TemplateError, TypeError):
            return ""

    def _apply(self, messages: Sequence[Message], lacks: Collection[Feature]) -> str:
        chat, tools = to_wire(messages, lacks)
        for message in chat:
            for call in message.get("tool_calls", ()):  # a template takes values, not JSON
                call["function"]["arguments"] = json.loads(call["function"]["arguments"])
        reasons = messages[0].get("reasons", False)
        return str(
            self._tokenizer.apply_chat_template(
                self._as_text(chat),
                tools=self._as_text(tools) or None,
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=reasons,
                thinking=reasons,  # the name that Granite and DeepSeek give it
            )
        )

    def _as_text(self, value: Any) -> Any:
        """A zero-width space keeps a marker in a file or web page from ending the turn."""
        if isinstance(value, str):
            return self._special.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", value)
        if isinstance(value, dict):
            return {self._as_text(key): self._as_text(each) for key, each in value.items()}
        return list(map(self._as_text, value)) if isinstance(value, list) else value


def opens_reasoning(prompt: str) -> bool:
    return prompt.rstrip().endswith(THINK_OPEN)
