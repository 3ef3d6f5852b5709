"""Decides which columns of a result are the axes and series of its chart."""

import math
import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from react_ui.errors import InputError
from react_ui.files.dates import MONTHS
from react_ui.files.sql.results import Result, show
from react_ui.files.text import shorten

Kind = Literal["bar", "line", "scatter"]

MAX_BARS = 60
MAX_POINTS = 50_000
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAYS = {name: number for number, day in enumerate(_DAYS, 1) for name in (day, day[:3])}
MAX_SERIES = 8


@dataclass(frozen=True)
class Chart:
    x_name: str
    y_name: str
    series: dict[str, tuple[list[Any], list[float]]]
    labels: list[Any]  # the x of all the series, in the order of the axis


def _in_order(
    labels: list[Any], result: Result, x: int | None, keys: list[int], split: bool
) -> list[Any]:
    """Groups come in no order at all, and "ORDER BY month" puts April first."""
    ranked = any(each not in keys for each in result.ordered_by[:1])
    unordered = bool(result.grouped_by) or split
    if ranked or not (unordered or result.ordered_by) or not isinstance(labels[0], str):
        return labels
    if all(map(_in_calendar, labels)):
        return sorted(labels, key=_in_calendar)
    return labels if result.ordered_by[:1] == (x,) else sorted(labels, key=_natural)


def _in_calendar(label: str) -> tuple[int, ...]:
    """Empty unless the label is like "Monday", "March" or "Mar 2024"."""
    match = re.fullmatch(r"([^\W\d]+)(?:[ -](\d{4}|\d\d))?", label.lower())
    position = match and (MONTHS | _WEEKDAYS).get(match[1])
    return (int(match[2] or 0), position) if match and position else ()


def _natural(label: str) -> list[str | float]:
    """Week 2 comes before week 10."""
    parts = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", label.lower())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]


def _in_words(heading: str) -> str:
    heading = re.sub(r"\bsum\((\w+)\)", r"total \1", heading)
    return re.sub(r"\bavg\((\w+)\)", r"average \1", heading).replace("count(*)", "count")


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def arrange(result: Result, kind: Kind) -> Chart:
    """x is the first column of labels, a second one splits the series, and numbers are y."""
    names, rows = [*map(_in_words, result.columns)], result.rows
    columns = list(zip(*rows, strict=True))
    numeric = [
        index
        for index, values in enumerate(columns)
        if is_number(next((value for value in values if value is not None), None))
    ]
    if kind != "scatter":  # a year, or a number that is grouped by, names a row and is no amount
        named = [i for i in numeric if i in result.grouped_by or _are_years(names[i], columns[i])]
        numeric = [index for index in numeric if index not in named] or numeric
    labels = [index for index in range(len(names)) if index not in numeric]
    advice = "Select a label and a number, as in SELECT name, SUM(amount) ... GROUP BY name."
    if not numeric or len(labels) > 2 or len(numeric) > MAX_SERIES:
        raise InputError(f"These columns make no chart: {shorten(', '.join(names), 200)}. {advice}")
    if result.row_count > MAX_POINTS:
        raise InputError(
            f"{result.row_count} rows are too many to draw. Use GROUP BY or LIMIT.", "too_large"
        )
    if len(rows) == 1 and not labels and kind == "bar":
        values = [(names[i], float(rows[0][i])) for i in numeric]
        headings = [x for x, _ in values]
        return Chart("column", "value", {"": (headings, [y for _, y in values])}, headings)
    leads = numeric[0] == 0 and (kind != "bar" or any(each < numeric[-1] for each in labels))
    numeric_x = len(numeric) > 1 and (not labels or leads)
    numeric_x |= len(numeric) > 1 and kind == "scatter"
    x = numeric.pop(0) if numeric_x else labels.pop(0) if labels else None
    split = labels[0] if labels else None
    if split is not None and len(set(map(show, columns[split]))) * len(numeric) > MAX_SERIES:
        if kind != "scatter":
            raise InputError(
                f"{names[split]} has too many values for one chart. {advice}", "too_large"
            )
        split = None
    series: dict[str, tuple[list[Any], list[float]]] = {}
    seen: dict[Any, None] = {}
    for position, row in enumerate(rows, 1):
        for y in numeric:
            at = position if x is None else row[x]
            if row[y] is None or not math.isfinite(row[y]) or (at is None and kind != "bar"):
                continue
            parts = [] if split is None else [show(row[split])]
            name = " ".join(parts + [names[y]] * (len(numeric) > 1))
            xs, ys = series.setdefault(name, ([], []))
            continuous = kind != "bar" and (is_number(at) or isinstance(at, date))
            xs.append(at if continuous else show(at))
            ys.append(float(row[y]))
            seen[xs[-1]] = None
    if not series:
        raise InputError(f"The result has no numbers to draw. {advice}")
    x_name = "row" if x is None else names[x]
    _check_labels(series, kind, x_name, names[numeric[0]])
    own = [label for xs, _ in series.values() for label in xs]
    axis = list(seen) if seen.keys() >= set(own) else list(dict.fromkeys(own))
    keys = [index for index in (x, split) if index is not None]
    axis = _in_order(axis, result, x, keys, split is not None)
    return Chart(x_name, ", ".join(names[y] for y in numeric), series, axis)


def _are_years(name: str, values: tuple[Any, ...]) -> bool:
    if name.startswith(("total", "count")) or not all(isinstance(each, int) for each in values):
        return False
    return name == "year" or all(1900 <= value <= 2100 for value in values)


def _check_labels(
    series: dict[str, tuple[list[Any], list[float]]], kind: Kind, x_name: str, y_name: str
) -> None:
    """Rows that share a label would hide each other, so the label is numbered."""
    marks = sum(len(xs) for xs, _ in series.values())
    for xs, _ in series.values():
        if kind != "scatter" and isinstance(xs[0], str) and len(set(xs)) < len(xs):
            if marks > MAX_BARS:
                raise InputError(
                    f"Many rows have the same {x_name}."
                    f" Use SELECT {x_name}, SUM({y_name}) ... GROUP BY {x_name}, or AVG."
                )
            counts = [xs[: index + 1].count(x) for index, x in enumerate(xs)]
            xs[:] = [x if n == 1 else f"{x} ({n})" for x, n in zip(xs, counts, strict=True)]
    if kind == "bar" and marks > MAX_BARS:
        raise InputError(
            f"{marks} bars are too many. Use GROUP BY, LIMIT {MAX_BARS} or a line.", "too_large"
        )
