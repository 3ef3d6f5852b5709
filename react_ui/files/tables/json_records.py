"""Reads JSON in the shapes that tables are usually saved in."""

import json
import re
from collections.abc import Iterator
from typing import Any

from react_ui.errors import InputError
from react_ui.files.numbers import stored_number
from react_ui.files.tables.grid import Sheet


def read_json(text: str) -> Iterator[Sheet]:
    value = _parse_json(text)
    found = dict(_record_lists(value, ""))
    if not found and isinstance(value, dict):
        found = {"": _records(value)}
    if not found and isinstance(value, list) and all(isinstance(row, list) for row in value):
        yield Sheet(enumerate(([*map(_cell, row)] for row in value), 1), place="item")
    elif not found:
        raise InputError(
            'it is not a list of records, such as [{"name": "Ann", "age": 31}].', "unreadable"
        )
    for name, records in found.items():
        flat = [_flattened(record) for record in records]
        header = list({key: None for record in flat for key in record})
        rows = ([v if type(v) is str else _cell(v) for v in map(each.get, header)] for each in flat)
        yield Sheet(enumerate(rows, 1), name=name, place="record", header=header)


def _records(value: dict[str, Any]) -> list[dict[str, Any]]:
    """An object of columns or of rows, as pandas writes them, or else a single record."""
    parts = list(value.values())
    if all(isinstance(part, list) for part in parts):
        if {"columns", "data"} <= value.keys() and all(type(r) is list for r in value["data"]):
            return [dict(zip(map(str, value["columns"]), r, strict=False)) for r in value["data"]]
        if len(set(map(len, parts))) == 1:
            return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if not parts or not all(isinstance(p, dict) and p.keys() == parts[0].keys() for p in parts):
        return [value]
    # The values of a column are all text or all not, and the numbers of rows are no headings.
    alike = all(len({type(v) is str for v in p.values() if v is not None}) < 2 for p in parts)
    if "".join(parts[0]).isdecimal() or (alike and not "".join(value).isdecimal()):
        value = {key: {name: part[key] for name, part in value.items()} for key in parts[0]}
    counted = list(value) == list(map(str, range(len(value))))
    return [row if counted else {"index": key, **row} for key, row in value.items()]


def _parse_json(text: str) -> Any:
    """One value, or a list of the values that follow each other, as in JSON Lines."""
    decoder, space = json.JSONDecoder(strict=False), re.compile(r"\s*")
    values, position = [], 0
    try:
        while (gap := space.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON. {error}.", "unreadable") from None
    return values[0] if len(values) == 1 else values


def _record_lists(value: Any, name: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        yield name, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _record_lists(inner, f"{name} {key}".strip())


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    if dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key} {inner}": each for inner, each in _flattened(value).items()}
        else:
            flat[key] = value
    return flat


def _cell(value: object) -> str:
    if type(value) is int:
        return str(value)
    if isinstance(value, float):
        return stored_number(value)
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)
