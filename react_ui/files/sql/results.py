"""A query's result as a few short lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from math import floor, isfinite, log10
from typing import Any

from react_ui.files.content import Table
from react_ui.files.text import listed, shorten, tidy

_CHARACTERS = 900
_SHORTEST_CUT_CELL = 40


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[tuple[Any, ...]]  # the first ones
    row_count: int
    remarks: list[str]
    # The position among the columns of each term of GROUP BY and ORDER BY, if it is one of them.
    grouped_by: tuple[int | None, ...] = ()
    ordered_by: tuple[int | None, ...] = ()


def schema_line(tables: Sequence[Table]) -> str:
    room = 600 // min(len(tables), 3)
    lines = [
        f"Table {table.name} has columns: {listed([c.name for c in table.columns], room)}."
        for table in tables[:3]
    ]
    if tables[3:]:
        lines.append(f"Other tables: {listed([table.name for table in tables[3:]], 600)}.")
    return " ".join(lines)


def _room_for_a_cell(lengths: Sequence[int]) -> int:
    """The long cells share the room that the short ones leave."""
    room = _CHARACTERS - len(" | ") * len(lengths)
    for done, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - done)):
            return max(share, _SHORTEST_CUT_CELL)
        room -= length
    return max(_CHARACTERS // 4, *lengths)


def render(result: Result) -> str:
    columns, rows, row_count = result.columns, result.rows, result.row_count
    if row_count == 1 and len(columns) == 1:
        return shorten(show(rows[0][0]), _CHARACTERS)
    longest = _room_for_a_cell([len(show(value)) for row in rows[:4] for value in row])
    lines = [shorten(" | ".join(columns), _CHARACTERS // 2)]
    room = _CHARACTERS
    for row in rows:
        line = shorten(" | ".join(shorten(show(value), longest) for value in row), _CHARACTERS)
        if (room := room - len(line) - 1) < 0 and lines[1:]:
            break
        lines.append(line)
    shown = len(lines) - 1
    if shown < row_count:
        # With the count last, a small model answers with the number of rows that it sees.
        lines.insert(0, f"{row_count} rows in all. Only the first are shown:")
    elif row_count > 3:
        lines.append(f"({row_count} rows)")
    return "\n".join(lines)


def show(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).lower()
        case float() | Decimal():
            return _show_number(float(value))
        case datetime() if value.time() == time.min:
            return str(value.date())
        case list():
            return ", ".join(map(show, value[:200]))
    return tidy(str(value)[: 2 * _CHARACTERS])


def _show_number(value: float) -> str:
    """Keeps the digits that were in the data, and cuts those that arithmetic made."""
    if not isfinite(value) or abs(value) >= 1e21 or 0 < abs(value) < 1e-9:
        return f"{value:.6g}"
    whole_digits = floor(log10(abs(value))) + 1 if value else 1
    exact = _with_decimals(value, max(2, 12 - whole_digits))
    short = len(exact.replace(".", "").lstrip("-0")) <= 10
    return (
        exact
        if short
        else _with_decimals(value, max(2 if whole_digits > 7 else 4, 6 - whole_digits))
    )


def _with_decimals(value: float, decimals: int) -> str:
    return f"{value + 0.0:.{decimals}f}".rstrip("0").removesuffix(".")
