"""Messages in the form that chat templates and servers take, less whatever a model lacks."""

import json
from collections.abc import Collection, Sequence
from typing import Any, Literal

from react_ui.models.protocol import Message, ToolCall

Feature = Literal["system", "tools", "calls"]  # "calls" are those in the model's earlier turns
Wire = list[dict[str, Any]]

_HOW_TO_CALL = "To call one of these tools, write the following and then stop:"
_SAMPLE_CALL = ToolCall("the tool's name", '{"input_name": "value"}')


def to_wire(messages: Sequence[Message], lacks: Collection[Feature] = ()) -> tuple[Wire, Wire]:
    """The messages and the tools. What the model has no place for is written out as text."""
    tools = [{"type": "function", "function": tool} for tool in messages[0].get("tools", ())]
    chat: Wire = []
    for index, message in enumerate(messages):
        role, content, call = message["role"], message["content"], message.get("call")
        if call and "tools" not in lacks and "calls" not in lacks:
            function = {"name": call.name, "arguments": call.arguments}
            calls = [{"id": _call_id(index), "type": "function", "function": function}]
            chat.append({"role": role, "content": content, "tool_calls": calls})
        elif role != "tool":
            chat.append({"role": role, "content": _with_call(message)})
        elif "tools" in lacks:
            chat.append(
                {"role": "user", "content": f"<tool_response>\n{content}\n</tool_response>"}
            )
        else:
            chat.append({"role": role, "content": content, "tool_call_id": _call_id(index - 1)})
    if "tools" in lacks:
        chat[0]["content"], tools = as_text(messages[0]), []
    if "system" in lacks and chat[0]["role"] == "system":
        system = chat.pop(0)
        chat[0]["content"] = f"{system['content']}\n\n{chat[0]['content']}"
    return chat, tools


def as_text(message: Message) -> str:
    """All that a message holds, with its tools or its call."""
    if tools := message.get("tools"):
        listed = "\n".join(json.dumps(tool, ensure_ascii=False) for tool in tools)
        parts = [f"<tools>\n{listed}\n</tools>", _HOW_TO_CALL, write_call(_SAMPLE_CALL)]
        return "\n".join([message["content"], "", *parts])
    return _with_call(message)


def write_call(call: ToolCall) -> str:
    """In the form that most open models were trained on."""
    name = json.dumps(call.name, ensure_ascii=False)
    return f'<tool_call>\n{{"name": {name}, "arguments": {call.arguments or "{}"}}}\n</tool_call>'


def plain_transcript(messages: Sequence[Message]) -> str:
    """The prompt of a model whose chat template is not at hand."""
    return "\n\n".join(f"[{message['role']}]\n{as_text(message)}" for message in messages)


def _with_call(message: Message) -> str:
    call = message.get("call")
    return f"{message['content']}\n{write_call(call)}".lstrip() if call else message["content"]


def _call_id(index: int) -> str:
    return f"call{index:05}"  # Mistral takes nine letters and digits, and nothing else
