"""Pieces of GBNF, the grammar notation that llguidance, llama.cpp and vLLM all take."""

import json
from collections.abc import Collection, Mapping
from typing import Any

LINE_CHARACTERS = 600
_MAX_NESTING = 3

JSON_RULES = r"""
char ::= [^"\\\x00-\x1f] | "\\" ["\\nrt]
string ::= "\"" char{0,1500} "\""
text ::= "\"" [^"\\\x00-\x20] char{0,1500} "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,30})
number ::= integer ("." [0-9]{1,20})? ([eE] "-"? [0-9]{1,2})?
boolean ::= "true" | "false"
scalar ::= string | number | boolean | "null"
"""


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def either(*options: str) -> str:
    return f"({' | '.join(options)})"


def line_not_starting(prefixes: Collection[str]) -> str:
    """One line, without its newline, that starts with none of `prefixes`. Needs a `rest` rule."""
    firsts = sorted({prefix[0] for prefix in prefixes})
    options = [f"[^\\n{''.join(firsts)}] rest"]
    for first in firsts:
        tails = [prefix[1:] for prefix in prefixes if prefix[0] == first]
        if all(tails):
            options.append(f"{literal(first)} {line_not_starting(tails)}")
    return f"{either(*options)}?"


def json_value(schema: Any, root: Mapping[str, Any], depth: int = 0) -> str:
    """The shape of a JSON Schema. Finer limits, such as a range, are left to the tool's check."""
    if not isinstance(schema, Mapping) or depth > _MAX_NESTING:
        return "scalar"
    if "$ref" in schema:
        target: Any = root
        for key in schema["$ref"].split("/")[1:]:
            target = target.get(key, {})
        return json_value(target, root, depth + ("$ref" in target))
    if values := schema.get("enum", [schema["const"]] if "const" in schema else None):
        return either(*(literal(json.dumps(value, ensure_ascii=False)) for value in values))
    kind = schema.get("type")
    options = schema.get("anyOf") or schema.get("oneOf")
    if isinstance(kind, list):
        options = [{**schema, "type": each} for each in kind]
    if options:
        return either(*(json_value(option, root, depth + 1) for option in options))
    if kind == "array":
        if items := schema.get("prefixItems"):
            listed = ' ", " '.join(json_value(item, root, depth + 1) for item in items)
            return f'"[" {listed} "]"'
        return f'"[" {_listed(json_value(schema.get("items"), root, depth + 1))} "]"'
    if kind == "object" and "properties" in schema:
        return f'"{{" {members(schema, root, depth=depth + 1)} "}}"'
    if kind == "object":
        value = json_value(schema.get("additionalProperties"), root, depth + 1)
        return '"{" ' + _listed(f'string ": " {value}') + ' "}"'
    if kind in ("string", "integer", "number", "boolean"):
        return str(kind)
    return literal("null") if kind == "null" else "scalar"


def members(
    schema: Mapping[str, Any], root: Mapping[str, Any], key: str = '"{}": ', depth: int = 0
) -> str:
    """An object's members between commas: the required ones, then any of the rest."""
    written = {
        name: f"{literal(key.format(name))} {json_value(value, root, depth)}"
        for name, value in schema.get("properties", {}).items()
    }
    required = [written.pop(name) for name in schema.get("required", ()) if name in written]
    optional = list(written.values())

    def any_from(start: int) -> str:
        return " ".join(f'(", " {member})?' for member in optional[start:])

    if required:
        return ' ", " '.join(required) + " " + any_from(0)
    starts = [f"{member} {any_from(index + 1)}" for index, member in enumerate(optional)]
    return f"{either(*starts)}?" if starts else ""


def _listed(item: str) -> str:
    return f'({item} (", " {item}){{0,100}})?'
