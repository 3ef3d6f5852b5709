"""A tool's result as plain text, and which stretches of that text are the cells of a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from pydantic import JsonValue
from pydantic_core import from_json

_MOST_COLUMNS = 6  # a record with more fields, or with a long one, is set out a field a row
_LONG_CELL_CHARACTERS = 40
_BAR = " | "
_LINE = re.compile(r"[^\n]*\n?")


@dataclass(frozen=True)
class ResultTable:
    headings: Sequence[str]
    rows: Sequence[Sequence[slice]]
    upright: bool = False  # its one row is shown as a column


@dataclass(frozen=True)
class LaidOut:
    text: str
    parts: Sequence[slice | ResultTable]


def plain(value: JsonValue) -> str:
    """A value without JSON's brackets and quotes."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {plain(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    if value is None or isinstance(value, bool):
        return {None: "nothing", True: "yes", False: "no"}[value]
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def lay_out(observation: str) -> LaidOut:
    match _as_json(observation):
        case dict() as record if record:
            return _records([record])
        case [_, *_] as values if all(isinstance(each, dict) for each in values):
            return _records([each for each in values if isinstance(each, dict)])
        case [str() | dict(), *_] as values:
            return LaidOut(plain(values), [slice(0, None)])
    return LaidOut(observation, list(_text_and_rows(observation)))


def _as_json(text: str) -> JsonValue:
    try:
        value: JsonValue = from_json(text) if text.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None
    return value


def _records(records: Sequence[dict[str, JsonValue]]) -> LaidOut:
    pieces: list[str] = []
    rows: list[dict[str, slice]] = []
    end = 0
    for record in records:
        rows.append({})
        for key, value in record.items():
            label = ("; " if rows[-1] else "\n" if pieces else "") + f"{key}: "
            pieces += [label, plain(value)]
            start, end = end + len(label), end + len(label) + len(pieces[-1])
            rows[-1][key] = slice(start, end)
    grids = [_grid(keys, list(alike)) for keys, alike in groupby(rows, key=tuple) if keys]
    return LaidOut("".join(pieces), grids)


def _grid(keys: Sequence[str], rows: Sequence[dict[str, slice]]) -> ResultTable:
    long = any(cell.stop - cell.start > _LONG_CELL_CHARACTERS for cell in rows[0].values())
    return ResultTable(
        [key.replace("_", " ") for key in keys],
        [list(row.values()) for row in rows],
        upright=len(rows) == 1 and (long or len(keys) > _MOST_COLUMNS),
    )


def _text_and_rows(text: str) -> Iterator[slice | ResultTable]:
    """Two or more lines with the same number of bars are a table, as a query gives one."""
    done = 0
    for bars, alike in groupby(_LINE.finditer(text), key=lambda line: line[0].count(_BAR)):
        head, *rows = alike
        # Headings are not searched for origins, so a first line that is data stays text.
        if bars and rows and not any(cell.strip()[:1].isdigit() for cell in head[0].split(_BAR)):
            if head.start() > done:
                yield slice(done, head.start() - 1)
            yield ResultTable(head[0].rstrip("\n").split(_BAR), [list(_cells(row)) for row in rows])
            done = rows[-1].end()
    if done < len(text):
        yield slice(done, None)


def _cells(line: re.Match[str]) -> Iterator[slice]:
    start = line.start()
    for cell in line[0].rstrip("\n").split(_BAR):
        yield slice(start, start + len(cell))
        start += len(cell) + len(_BAR)
