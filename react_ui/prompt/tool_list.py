"""Tells the model what each tool does and takes, as Python functions.

Shown a JSON schema, a small model chooses worse, and tends to write the schema back.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from react_ui.tools.tool import Tool

_DEEPEST = 5
_PYTHON_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "array": "list",
    "object": "dict",
}


def describe_tools(tools: Iterable[Tool]) -> str:
    return "\n\n".join(map(_function, tools))


def _function(tool: Tool) -> str:
    parameters = []
    for name in sorted(tool.parameters, key=lambda name: name not in tool.required):
        field = _resolved(tool.parameters[name], tool.schema)
        default = "" if name in tool.required else f" = {_value(field.get('default'))}"
        parameters.append(f"{name}: {_type(field, tool.schema)}{default}")
    docstring = "\n".join([tool.description, *_field_lines(tool.schema, tool.schema, ())])
    return f'def {tool.name}({", ".join(parameters)}):\n    """{docstring}"""'


def _field_lines(schema: Any, root: Mapping[str, Any], within: tuple[Any, ...]) -> Iterator[str]:
    """What the signature does not say: descriptions, limits, and the fields inside a field."""
    if len(within) > _DEEPEST or schema.get("properties") in within:
        return
    for name, written in schema.get("properties", {}).items():
        field = _resolved(written, root)
        facts = [_type(field, root)] if within else []
        facts += [] if name in schema.get("required", ()) or not within else ["optional"]
        facts += _limits(field, root)
        inner = [
            line
            for record in _records(field, root)
            for line in _field_lines(record, root, (*within, schema["properties"]))
        ]
        about = " ".join(str(field.get("description", "")).split())
        if facts or about or inner:
            noted = f" ({', '.join(facts)})" if facts else ""
            yield f"{'    ' * (len(within) + 1)}{name}{noted}: {about}".rstrip()
            yield from inner


def _limits(field: Mapping[str, Any], root: Mapping[str, Any]) -> Iterator[str]:
    for option in _options(field, root) or [field]:
        for key, words in (("minimum", "at least"), ("maximum", "at most"), ("format", "as")):
            if key in option:
                yield f"{words} {'YYYY-MM-DD' if option[key] == 'date' else option[key]}"


def _type(field: Mapping[str, Any], root: Mapping[str, Any], within: tuple[Any, ...] = ()) -> str:
    if values := field.get("enum", [field["const"]] if "const" in field else None):
        return f"Literal[{', '.join(map(_value, values))}]"
    if len(within) > _DEEPEST or field in within:
        return "Any"
    options = _options(field, root)
    inner = [_type(each, root, (*within, field)) for each in options or _contents(field, root)]
    if options:
        return " | ".join(dict.fromkeys(inner))
    if "prefixItems" in field:
        return f"tuple[{', '.join(inner)}]"
    kind = _PYTHON_TYPES.get(str(field.get("type")), "dict" if "properties" in field else "Any")
    return f"{kind}[{'str, ' * (kind == 'dict')}{inner[0]}]" if inner else kind


def _records(field: Mapping[str, Any], root: Mapping[str, Any], depth: int = 0) -> Iterator[Any]:
    """The objects with named fields that `field` is, may be, or holds."""
    if "properties" in field:
        yield field
    elif depth <= _DEEPEST:
        for each in _options(field, root) or _contents(field, root):
            yield from _records(each, root, depth + 1)


def _options(field: Mapping[str, Any], root: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    written = field.get("anyOf") or field.get("oneOf") or field.get("allOf") or ()
    if isinstance(field.get("type"), list):
        written = [{**field, "type": kind} for kind in field["type"]]
    options = [_resolved(option, root) for option in written]
    return [option for option in options if option.get("type") != "null"] or options


def _contents(field: Mapping[str, Any], root: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    written = field.get("prefixItems") or [field.get("items") or field.get("additionalProperties")]
    return list(filter(None, (_resolved(each, root) for each in written)))


def _resolved(schema: Any, root: Mapping[str, Any]) -> Mapping[str, Any]:
    """Follows a $ref. A schema that says nothing, or that cannot be followed, allows anything."""
    if not isinstance(schema, Mapping):
        return {}
    target: Any = root if "$ref" in schema else {}
    for key in str(schema.get("$ref", "")).split("/")[1:]:
        steps = (
            {str(n): each for n, each in enumerate(target)} if isinstance(target, list) else target
        )
        target = steps.get(key) if isinstance(steps, Mapping) else None
    return {**target, **schema} if isinstance(target, Mapping) else schema


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
