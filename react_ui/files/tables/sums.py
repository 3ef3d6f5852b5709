"""Which numbers in a column follow from which others."""

import math
import statistics
from collections.abc import Iterator, Sequence

from react_ui.files.dates import clock_seconds
from react_ui.files.numbers import PLAIN_NUMBER
from react_ui.files.tables.grid import Cells

Amounts = list[float | None]
Span = Sequence[int]  # of rows


def agreement(
    value: float, parts: list[float], mean: bool, ranks: bool, labelled: bool
) -> int | None:
    """The fewer the parts and the rounder the value, the likelier that they agree by chance."""
    whole, _, fraction = f"{abs(value):.12g}".partition(".")
    digits = len((whole + fraction).strip("0"))
    rounding = 0.5 * 10 ** -len(fraction) if fraction or labelled else 0
    used = len(parts) - parts.count(0)
    if used == 1 and same(value, sum(parts)):
        return -2
    if used > 1 and same(value, sum(parts), min(2 * rounding * used**0.5, abs(value) / 200)):
        return (2 if used > 2 else digits > 1) + (digits > 2) + (digits > 4)
    if mean and len(set(parts)) > 1 and same(value, statistics.fmean(parts), rounding):
        finer = bool(fraction) and all(part.is_integer() for part in parts)
        return (len(parts) > 2) + 2 * finer + (digits > 3)
    if ranks and parts and value in (min(parts), max(parts), statistics.median(parts), len(parts)):
        return 0
    return None


def same(one: float, other: float, rounding: float = 0) -> bool:
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=rounding + 1e-9)


def running_totals(values: Amounts) -> Iterator[int]:
    """The rows that equal the sum of several since the last such row."""
    total, count = 0.0, 0
    for index, value in enumerate(values):
        if value and count > 1 and same(value, total):
            yield index
            total, count = 0.0, 0
        else:
            total, count = total + (value or 0), count + 1


def nest(values: Amounts, rows: list[int], levels: int) -> dict[int, Span] | None:
    """Each total with its rows of data. With two levels, a total's rows add up to twice itself."""
    if not levels:
        return {}
    for order in (rows[::-1], rows):
        groups: dict[int, list[int]] = {}
        total, members, missing = 0.0, list[int](), 0.0
        for index in order:
            value = values[index] or 0
            if value and (
                not groups or (members and same(total * levels - missing, total * levels))
            ):
                total, missing = value, value * levels
                members = groups[index] = []
            else:
                members.append(index)
                missing -= value
        if groups and members and same(total * levels - missing, total * levels):
            inner = nest(values, [index for index in rows if index not in groups], levels - 1)
            if inner is not None and (levels == 1 or len(inner) > len(groups)):
                return inner | {
                    i: [m for m in span if m not in inner] for i, span in groups.items()
                }
    return None


def amounts_of(cells: Cells, separator: str) -> Amounts:
    plain = set(filter(PLAIN_NUMBER.fullmatch, cells.distinct))
    others = cells.distinct.keys() - plain
    numbers = {text: number for text in others if (number := cells.number(text))}
    marks = {number.mark for number in numbers.values()}
    comma = "," in marks or (separator == ";" and "." not in marks)
    values = {text: clock_seconds(text) for text in others - numbers.keys()}
    values |= zip(plain, map(float, plain), strict=True)
    values |= {text: float(number.plain(comma)) for text, number in numbers.items()}
    return list(map(values.get, cells.values))
