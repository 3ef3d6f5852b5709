"""A Tool from a JSON Schema, which is how LangChain and MCP describe theirs."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from react_ui.tools.docstrings import described
from react_ui.tools.external.schemas import arguments_schema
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
    summary, whole = described(description, arguments_schema(schema))
    writable = _writable_names(whole["properties"])
    original = {new: old for old, new in writable.items()}
    parameters = {writable[old]: field for old, field in whole["properties"].items()}
    required = [writable[old] for old in whole["required"]]
    takes_others = whole.get("additionalProperties", False) is not False or (
        "patternProperties" in whole
    )

    def check(arguments: Arguments) -> Arguments:
        unknown = [] if takes_others else arguments.keys() - parameters
        faults = [f"{each}: Field required" for each in required if each not in arguments]
        faults += [f"{each}: Extra inputs are not permitted" for each in sorted(unknown)]
        if faults:
            raise ToolError("; ".join(faults))
        return {
            key: _typed(key, value, parameters.get(key, {})) for key, value in arguments.items()
        }

    def call_by_its_own_names(arguments: Arguments, context: ToolContext) -> object:
        return call({original.get(key, key): value for key, value in arguments.items()}, context)

    offered = whole | {"properties": parameters, "required": required}
    return Tool(tool_name(name), summary, offered, check, call_by_its_own_names)


def tool_name(name: str) -> str:
    """A name with spaces or dots could not be written as a call."""
    return re.sub(r"\W", "_", name)


def _writable_names(names: Collection[str]) -> dict[str, str]:
    """For each parameter, a name that a call can hold: `max_results` for `max-results`."""
    writable: dict[str, str] = {}
    for name in names:
        new = name if name.isidentifier() else re.sub(r"^(?=\d|$)", "_", tool_name(name))
        while new != name and (new in names or new in writable.values()):
            new += "_"
        writable[name] = new
    return writable


def _typed(name: str, value: object, schema: Mapping[str, Any]) -> object:
    kind = _PLAIN_TYPES.get(str(schema.get("type")))
    if kind is None:
        return value
    try:
        return TypeAdapter(kind, config=_LENIENT).validate_python(value)
    except ValidationError as error:
        raise ToolError(f"{name}: {error.errors()[-1]['msg']}") from None
