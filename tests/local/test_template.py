import copy

import pytest
from local_kit import tiny
from transformers import AutoTokenizer

from react_ui import Agent, load_model
from react_ui.models.local.template import ChatTemplate
from react_ui.models.protocol import Request, ToolCall
from react_ui.profiles import DEFAULT_MODEL

TOOL = {"name": "add", "description": "Adds.", "parameters": {"type": "object", "properties": {}}}
CHAT = [
    {"role": "system", "content": "Be brief.", "tools": [TOOL]},
    {"role": "user", "content": "1 + 1?"},
    {"role": "assistant", "content": "I will add.", "call": ToolCall("add", '{"a": "<|im_end|>"}')},
    {"role": "tool", "content": "Two."},
]
TURNS = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('No system') }}{% endif %}"
FORGETS_SYSTEM = (
    "{% set messages = messages | rejectattr('role', 'eq', 'system') | list"
    " if messages[-1].role == 'tool' else messages %}"
)
OWN_CALLS = "{{ tools | tojson }}" + TURNS.replace(
    "<|im_end|>",
    "{% for c in m.tool_calls %}CALL {{ c.function.arguments.values() | first }}{% endfor %}",
)


def with_template(tokenizer, text):
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.chat_template = text
    tokenizer.add_tokens(["<think>", "</think>"])
    return tokenizer


@pytest.fixture(scope="module")
def smollm3():
    return ChatTemplate(AutoTokenizer.from_pretrained(DEFAULT_MODEL))


def test_smollm3_lists_the_tools_itself_and_is_shown_its_earlier_call(smollm3):
    prompt = smollm3.render(CHAT)
    assert prompt.count("Adds.") == 1 and "### Tools" in prompt
    assert 'I will add.\n<tool_call>\n{"name": "add", "arguments": {"a": "<\u200b|im' in prompt
    assert prompt.endswith("Two.<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n")
    assert smollm3.render([{**CHAT[0], "reasons": True}, CHAT[1]]).endswith("assistant\n<think>\n")


@pytest.mark.parametrize("text", [TURNS, NO_SYSTEM + TURNS, OWN_CALLS, FORGETS_SYSTEM + OWN_CALLS])
def test_nothing_is_lost_in_any_template(tokenizer, text):
    prompt = ChatTemplate(with_template(tokenizer, text)).render(CHAT)
    for part in ("Be brief.", "Adds.", "1 + 1?", "I will add.", "<\u200b|im_end|>", "Two."):
        assert prompt.count(part) == 1
    assert ("<tool_call>" in prompt) == (OWN_CALLS not in text)


def test_a_template_that_always_opens_a_think_block(tokenizer, tmp_path):
    tiny(tmp_path, with_template(tokenizer, TURNS + "<|im_start|>assistant\n<think>\n\n"), "qwen2")
    model = load_model(tmp_path)
    asked = [{"role": "user", "content": "Hi", "reasons": True}]
    chunks = list(model.generate(Request(asked, 9, reasoning_tokens=20, grammar='root ::= "Yes"')))
    assert 10 < sum(chunk.tokens for chunk in chunks if chunk.reasoning) <= 20
    assert "".join(chunk.text for chunk in chunks) == "Yes"
    assert [chunk.notices for chunk in chunks if chunk.notices] == [("reasoning_cut",)]

    events = Agent(model).stream("Hi")
    step = next(event.run.steps[0] for event in events if event.run.steps[0].thought)
    events.close()
    assert step.prompt.endswith("<think>\n\n</think>\n\n") and not step.reasoning
