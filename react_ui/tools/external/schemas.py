"""Brings anyone's JSON Schema into the one form that prompts, grammars and the reader expect."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

_DEEPEST = 32
_BY_NAME = ("properties", "$defs", "definitions")
_LISTS = ("anyOf", "oneOf", "allOf", "prefixItems")
_KINDS: dict[str, type] = {
    "$ref": str,
    "enum": list,
    "required": list,
    **dict.fromkeys(_BY_NAME, dict),
    **dict.fromkeys(_LISTS, list),
}


def arguments_schema(written: Mapping[str, Any]) -> Schema:
    """An object that lists all its parameters itself, wherever `written` put them."""
    root = _tidied(written)
    parameters: Schema = {}
    required: dict[str, None] = {}
    for part, always in _parts(root, root, True, set()):
        for name, field in part.get("properties", {}).items():
            parameters[name] = field | parameters.get(name, {})
        required |= dict.fromkeys(part.get("required", ()) if always else ())
    parameters |= {name: {} for name in required if name not in parameters}
    rest = {key: root[key] for key in root if key not in ("$ref", "allOf", "anyOf", "oneOf")}
    return rest | {"type": "object", "properties": parameters, "required": list(required)}


def _tidied(written: object, depth: int = 0) -> Schema:
    """`true` becomes {}, and a keyword of the wrong kind goes. The tool still checks its input."""
    if not isinstance(written, Mapping) or depth > _DEEPEST:
        return {}
    schema: Schema = {}
    for key, value in written.items():
        if not issubclass(type(value), _KINDS.get(key, object)):
            continue
        if key in _BY_NAME:
            value = {name: _tidied(each, depth + 1) for name, each in value.items()}
        elif key in _LISTS or (key == "items" and isinstance(value, list)):
            value = [_tidied(each, depth + 1) for each in value]
        elif key == "required":
            value = [name for name in value if isinstance(name, str)]
        elif isinstance(value, Mapping) and key not in ("default", "const"):
            value = _tidied(value, depth + 1)
        schema[key] = value
    return schema


def _parts(
    schema: Schema, root: Schema, always: bool, seen: set[int]
) -> Iterator[tuple[Schema, bool]]:
    """Each schema that describes the same object, and whether it always applies."""
    if id(schema) in seen:
        return
    seen.add(id(schema))
    yield schema, always
    for part in (*_referred_to(schema, root), *schema.get("allOf", ())):
        yield from _parts(part, root, always, seen)
    for part in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _parts(part, root, False, seen)


def _referred_to(schema: Schema, root: Schema) -> list[Schema]:
    match unquote(schema.get("$ref", "")).split("/"):
        case ["#", group, name] if group in _BY_NAME and name in root.get(group, {}):
            return [root[group][name]]
    return []
