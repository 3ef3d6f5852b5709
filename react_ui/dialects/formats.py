"""The three ways to write an action. Each describes, writes and constrains its own."""

import json
from typing import Protocol

from react_ui.dialects.gbnf import json_value, line_not_starting, literal, members
from react_ui.settings import DialectName
from react_ui.tools.tool import Arguments, Tool

_CODE_LINES = 40


class Dialect(Protocol):
    template: str  # shown to the model
    closers: tuple[str, ...]  # what can end an action whose input is still open

    def opening(self, tool: Tool) -> str:
        """How each action with this tool begins, as far as it takes to tell tools apart."""

    def rest(self, tool: Tool, arguments: Arguments) -> str: ...

    def rest_grammar(self, tool: Tool) -> str: ...


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _code(arguments: Arguments) -> str:
    [code] = arguments.values()
    return str(code)


class ActionInput:
    template = "Action: the tool's name\nAction Input: the tool's input"
    closers: tuple[str, ...] = ("\n```",)

    def opening(self, tool: Tool) -> str:
        return f"Action: {tool.name}\n"

    def rest(self, tool: Tool, arguments: Arguments) -> str:
        if tool.language:
            return f"Action Input:\n```{tool.language}\n{_code(arguments)}\n```"
        return f"Action Input: {arguments.get(tool.text_parameter or '') or _json(arguments)}"

    def rest_grammar(self, tool: Tool) -> str:
        if tool.language:
            fence = literal(f"Action Input:\n```{tool.language}\n")
            lines = f'({line_not_starting(["```"])} "\\n"){{0,{_CODE_LINES}}}'
            return f'{fence} [^ \\n`] rest "\\n" {lines} "```"'
        if tool.text_parameter:
            return '"Action Input: " [^ \\n`{] rest'
        return f'"Action Input: " {json_value({"type": "object", **tool.schema}, tool.schema)}'


class JsonBlob:
    template = (
        'Action:\n```json\n{"action": "the tool\'s name", "action_input": "the tool\'s input"}\n```'
    )
    closers: tuple[str, ...] = ('"}\n```',)

    def opening(self, tool: Tool) -> str:
        return f'Action:\n```json\n{{"action": {_json(tool.name)},'

    def rest(self, tool: Tool, arguments: Arguments) -> str:
        value = arguments.get(tool.text_parameter or "", arguments)
        return f' "action_input": {_json(value)}}}\n```'

    def rest_grammar(self, tool: Tool) -> str:
        schema = {"type": "object", **tool.schema}
        value = "text" if tool.text_parameter else json_value(schema, schema)
        return f'" \\"action_input\\": " {value} "}}\\n```"'


class Call:
    template = 'Action: tool_name("the tool\'s input")'
    closers: tuple[str, ...] = ('\n""")', '")')

    def opening(self, tool: Tool) -> str:
        return f"Action: {tool.name}("

    def rest(self, tool: Tool, arguments: Arguments) -> str:
        if tool.language:
            return f'"""\n{_code(arguments)}\n""")'
        if tool.text_parameter in arguments:
            return f"{_json(arguments[tool.text_parameter])})"
        return ", ".join(f"{name}={_json(value)}" for name, value in arguments.items()) + ")"

    def rest_grammar(self, tool: Tool) -> str:
        if tool.language:
            quotes = literal('"""')
            line = r'("\""{0,2} [^"\n])* "\""{0,2} "\n"'  # never three quotes together
            return f'{quotes} "\\n" [^ \\n"`] ({line}){{1,{_CODE_LINES}}} {quotes} ")"'
        if tool.text_parameter:
            return 'text ")"'
        return f'{members(tool.schema, tool.schema, key="{}=")} ")"'


DIALECTS: dict[DialectName, Dialect] = {
    "action_input": ActionInput(),
    "json": JsonBlob(),
    "call": Call(),
}
