"""Tools of each shape, and turns in each of the three formats."""

import json
from typing import Literal

from react_ui.tools.tool import make_tool


def calculator(expression: str): ...
def web_search(query: str): ...
def code_interpreter(code: str): ...
def convert(value: float, unit_from: str, unit_to: str): ...
def clock(): ...
def lookup(title: str, limit: int = 3): ...
def mean(numbers: list[float]): ...
def paint(colour: Literal["red", "green"]): ...
def roll(sides: int = 6, loaded: bool = False): ...


FUNCTIONS = (calculator, web_search, code_interpreter, convert, clock, lookup, mean, paint, roll)
PLAIN_TOOLS = {function.__name__: make_tool(function) for function in FUNCTIONS}
TOOLS = PLAIN_TOOLS | {"code_interpreter": make_tool(code_interpreter, language="python")}


def in_each_format(name, arguments):
    tool = TOOLS[name]
    text = arguments.get(tool.text_parameter)
    pairs = ", ".join(f"{key}={json.dumps(value)}" for key, value in arguments.items())
    given, called = f" {text or json.dumps(arguments)}", json.dumps(text) if text else pairs
    if tool.language:
        given, called = f"\n```python\n{text}\n```", f'"""\n{text}\n"""'
    blob = json.dumps({"action": name, "action_input": text or arguments})
    return [
        f"Action: {name}\nAction Input:{given}",
        f"Action:\n```json\n{blob}\n```",
        f"Action: {name}({called})",
    ]
