"""A Tool from a JSON Schema, which is how LangChain and MCP describe theirs."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from react_ui.tools.docstrings import described
from react_ui.tools.tool import Arguments, Tool, ToolContext, ToolError

_LENIENT = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
_PLAIN_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": int | float,
    "boolean": bool,
    "array": list,
    "object": dict,
}


def tool_from_schema(
    name: str,
    description: str,
    schema: Mapping[str, Any],
    call: Callable[[Arguments, ToolContext], object],
) -> Tool:
    """Checks names and plain types, reading "3" as 3. The tool's own side checks the rest."""
    parameters = dict(schema.get("properties", {}))
    required = list(schema.get("required", ()))

    def check(arguments: Arguments) -> Arguments:
        unknown = [] if schema.get("additionalProperties") else arguments.keys() - parameters
        faults = [f"{each}: Field required" for each in required if each not in arguments]
        faults += [f"{each}: Extra inputs are not permitted" for each in sorted(unknown)]
        if faults:
            raise ToolError("; ".join(faults))
        return {
            key: _typed(key, value, whole["properties"].get(key, {}))
            for key, value in arguments.items()
        }

    whole = {**schema, "type": "object", "properties": parameters, "required": required}
    summary, whole = described(description, whole)
    return Tool(tool_name(name), summary, whole, check, call)


def tool_name(name: str) -> str:
    """A name with spaces or dots could not be written as a call."""
    return re.sub(r"\W", "_", name)


def _typed(name: str, value: object, schema: Mapping[str, Any]) -> object:
    kind = _PLAIN_TYPES.get(str(schema.get("type")))
    if kind is None:
        return value
    try:
        return TypeAdapter(kind, config=_LENIENT).validate_python(value)
    except ValidationError as error:
        raise ToolError(f"{name}: {error.errors()[-1]['msg']}") from None
