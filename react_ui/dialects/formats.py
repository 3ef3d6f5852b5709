"""The three ways to write an action. Each describes, writes and constrains its own."""

import json
from typing import Protocol

from react_ui.dialects.gbnf import line_not_starting, literal, members
from react_ui.settings import DialectName
from react_ui.tools.tool import Arguments, Tool


class Dialect(Protocol):
    template: str  # shown to the model

    def opening(self, tool: Tool) -> str:
        """How each action with this tool begins, as far as it takes to tell tools apart."""

    def rest(self, tool: Tool, arguments: Arguments) -> str: ...

    def rest_grammar(self, tool: Tool) -> str: ...


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _code(arguments: Arguments) -> str:
    [code] = arguments.values()
    return str(code)


def _object_grammar(tool: Tool) -> str:
    return '"{" space ' + members(tool, '"{}": ') + ' "}"'


class ActionInput:
    template = "Action: the tool's name\nAction Input: the tool's input"

    def opening(self, tool: Tool) -> str:
        return f"Action: {tool.name}\n"

    def rest(self, tool: Tool, arguments: Arguments) -> str:
        if tool.language:
            return f"Action Input:\n```{tool.language}\n{_code(arguments)}\n```"
        return f"Action Input: {arguments.get(tool.text_parameter or '') or _json(arguments)}"

    def rest_grammar(self, tool: Tool) -> str:
        if tool.language:
            fence = literal(f"Action Input:\n```{tool.language}\n")
            return f'{fence} ({line_not_starting(["```"])} "\\n")+ "```"'
        if tool.text_parameter:  # it may have several lines, so the model or the reader ends it
            return '"Action Input: " [^ \\n\\x00] [^\\x00]*'
        return f'"Action Input: " {_object_grammar(tool)}'


class JsonBlob:
    template = (
        'Action:\n```json\n{"action": "the tool\'s name", "action_input": "the tool\'s input"}\n```'
    )

    def opening(self, tool: Tool) -> str:
        return f'Action:\n```json\n{{"action": {_json(tool.name)},'

    def rest(self, tool: Tool, arguments: Arguments) -> str:
        value = arguments.get(tool.text_parameter or "", arguments)
        return f' "action_input": {_json(value)}}}\n```'

    def rest_grammar(self, tool: Tool) -> str:
        value = "string" if tool.text_parameter else _object_grammar(tool)
        return f'" \\"action_input\\": " {value} space "}}\\n```"'


class CallDialect:
    template = 'Action: tool_name(input_name="value")'

    def opening(self, tool: Tool) -> str:
        return f"Action: {tool.name}("

    def rest(self, tool: Tool, arguments: Arguments) -> str:
        if tool.language:
            return f'{tool.text_parameter}="""\n{_code(arguments)}\n""")'
        return ", ".join(f"{name}={_json(value)}" for name, value in arguments.items()) + ")"

    def rest_grammar(self, tool: Tool) -> str:
        if tool.language:  # anything, up to the first three quotes that a bracket follows
            code = r'([^"\x00] | "\""{1,2} [^"\x00] | "\""{3,} [^")\x00])+ "\""{3,} ")"'
            key, quotes = literal(f"{tool.text_parameter}="), literal('"""')
            return f'{key} ({quotes} {code} | string space ")")'
        # A model that has no value yet may copy the signature. Refused that, it would make one up.
        signature = literal(", ".join(tool.parameters))
        return f'({members(tool, "{}=")} | {signature}) ")"' if tool.parameters else '")"'


DIALECTS: dict[DialectName, Dialect] = {
    "action_input": ActionInput(),
    "json": JsonBlob(),
    "call": CallDialect(),
}
