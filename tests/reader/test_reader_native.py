"""Seeded properties of the reader for a model's own format."""

import json
import random

from reader_tools import TOOLS
from test_reader_properties import ORDINARY_LINES, WORDS, call, thought

from react_ui.dialects.reader import Action
from react_ui.dialects.reader.native import has_more_calls, preview_native, read_call, read_native
from react_ui.models.chat import write_call
from react_ui.models.protocol import ToolCall


def turns(chance):
    remark, (name, arguments) = thought(chance, ORDINARY_LINES), call(chance)
    made = ToolCall(name, json.dumps(arguments))
    bare = json.dumps({"name": name, "arguments": arguments})
    for written in (write_call(made), bare, f"[{bare}]"):
        turn = f"{remark}\n{written}"
        yield turn, made, Action(remark, name, arguments, len(turn))


def test_a_call_is_read_as_written_and_never_cut_short():
    chance = random.Random(1)
    for _ in range(150):
        for turn, made, expected in turns(chance):
            assert read_native(turn, TOOLS) == expected, turn
            assert read_call("", made, TOOLS).arguments == expected.arguments
            twice = f"{turn}\n{write_call(made)}"
            assert read_native(twice, TOOLS) == expected and has_more_calls(twice, TOOLS), turn
            assert not has_more_calls(turn, TOOLS)
            for cut in chance.choices(range(len(turn)), k=8):
                assert not preview_native(turn[:cut], TOOLS).over, turn[:cut]
                result = read_native(turn[:cut], TOOLS)
                assert not isinstance(result, Action) or result.arguments == expected.arguments


def test_no_text_raises():
    chance = random.Random(2)
    for _ in range(400):
        for turn, _, _ in turns(chance):
            start = chance.randrange(len(turn))
            text = turn[:start] + chance.choice(WORDS) + turn[start + chance.randrange(9) :]
            assert 0 <= read_native(text, TOOLS).end <= len(text)
            assert preview_native(text, TOOLS).action in text
