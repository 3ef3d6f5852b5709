"""Decides which columns of a result are the axes and series of its chart."""

import math
import re
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from react_ui.errors import InputError
from react_ui.files.sql.query import Result
from react_ui.files.sql.results import show
from react_ui.files.tables.dates import MONTHS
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


def _in_natural_order(result: Result, sql: str) -> Result:
    """Groups come in no order at all, and "ORDER BY month" puts April first."""
    ordered_by = re.findall(r"(?i)\bORDER\s+BY\s+(\w+)", sql)
    by_label = not ordered_by or ordered_by[-1].lower() in ("1", result.columns[0].lower())
    grouped = re.search(r"(?i)\bGROUP\s+BY\b", sql)
    times = {label: _in_calendar(label) for label in {str(row[0]) for row in result.rows}}
    if by_label and (grouped or ordered_by) and all(times.values()):
        return replace(result, rows=sorted(result.rows, key=lambda row: times[str(row[0])]))
    if grouped and not ordered_by:
        return replace(result, rows=sorted(result.rows, key=_natural))
    return result


def _in_calendar(label: str) -> tuple[int, ...]:
    """Empty unless the label is like "Monday", "March" or "Mar 2024"."""
    match = re.fullmatch(r"([^\W\d]+)(?:[ -](\d{4}|\d\d))?", label.lower())
    position = match and (MONTHS | _WEEKDAYS).get(match[1])
    return (int(match[2] or 0), position) if match and position else ()


def _natural(row: tuple[Any, ...]) -> list[str | float]:
    """Week 2 comes before week 10."""
    if is_number(row[0]):
        return ["", float(row[0])]
    parts = re.split(r"([0-9]+)", show(row[0]).lower())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]


def _in_words(heading: str) -> str:
    heading = re.sub(r"\bsum\((\w+)\)", r"total \1", heading)
    return re.sub(r"\bavg\((\w+)\)", r"average \1", heading).replace("count(*)", "count")


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def arrange(result: Result, sql: str, kind: Kind) -> Chart:
    """x is the first column of labels, a second one splits the series, and numbers are y."""
    names, rows = [*map(_in_words, result.columns)], _in_natural_order(result, sql).rows
    columns = list(zip(*rows, strict=True))
    numeric = [
        index
        for index, values in enumerate(columns)
        if is_number(next((value for value in values if value is not None), None))
    ]
    labels = [index for index in range(len(names)) if index not in numeric]
    advice = "Select a label and a number, as in SELECT name, SUM(amount) ... GROUP BY name."
    if not numeric or len(labels) > 2 or len(numeric) > MAX_SERIES:
        raise InputError(f"These columns make no chart: {shorten(', '.join(names), 200)}. {advice}")
    if result.row_count > MAX_POINTS:
        raise InputError(f"{result.row_count} rows are too many to draw. Use GROUP BY or LIMIT.")
    if len(rows) == 1 and not labels and kind == "bar":
        values = [(names[i], float(rows[0][i])) for i in numeric]
        return Chart("column", "value", {"": ([x for x, _ in values], [y for _, y in values])})
    numeric_x = len(numeric) > 1 and (not labels or (kind != "bar" and numeric[0] == 0))
    numeric_x |= len(numeric) > 1 and kind == "scatter"
    x = numeric.pop(0) if numeric_x else labels.pop(0) if labels else None
    split = labels[0] if labels else None
    if split is not None and len(set(map(show, columns[split]))) * len(numeric) > MAX_SERIES:
        if kind != "scatter":
            raise InputError(f"{names[split]} has too many values for one chart. {advice}")
        split = None
    series: dict[str, tuple[list[Any], list[float]]] = {}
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
    if not series:
        raise InputError(f"The result has no numbers to draw. {advice}")
    x_name = "row" if x is None else names[x]
    _check_labels(series, kind, x_name, names[numeric[0]])
    return Chart(x_name, ", ".join(names[y] for y in numeric), series)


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
        raise InputError(f"{marks} bars are too many. Use GROUP BY, LIMIT {MAX_BARS} or a line.")
