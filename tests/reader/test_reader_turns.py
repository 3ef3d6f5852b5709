import json
from pathlib import Path

import pytest

from react_ui.reader import Action, Answer, read
from react_ui.tools.tool import make_tool


def calculator(expression: str): ...
def web_search(query: str): ...
def code_interpreter(code: str): ...
def convert(value: float, unit_from: str, unit_to: str): ...


TOOLS = {f.__name__: make_tool(f) for f in (calculator, web_search, code_interpreter, convert)}
LINES = Path(__file__).with_name("model_turns.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["kind"])
def test_each_kind_of_turn(case):
    result = read(case["output"], TOOLS)
    if isinstance(result, Action):
        seen = {"type": "action", "tool": result.tool, "arguments": result.arguments}
    elif isinstance(result, Answer):
        seen = {"type": "answer", "text": result.text}
    else:
        seen = {"type": "retry"}
    assert seen == case["expect"], result
