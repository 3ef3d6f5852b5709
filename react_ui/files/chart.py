"""Draws a query's result as SVG.

Labels stay text, so the viewer's fonts draw them and a server needs none for Chinese. The chart
brings its own white ground, so it reads the same on a dark page.
"""

import base64
import io
import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from react_ui.files.content import Table
from react_ui.files.sql.query import Result, select
from react_ui.files.sql.results import render, show
from react_ui.files.tables.dates import MONTHS
from react_ui.files.text import counted, shorten
from react_ui.run import Picture
from react_ui.settings import InputError

Kind = Literal["bar", "line", "scatter"]

MAX_BARS = 60
MAX_POINTS = 50_000
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAYS = {name: number for number, day in enumerate(_DAYS) for name in (day, day[:3])}
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c6d31"]
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "chart",
    "text.parse_math": False,
    "font.size": 14,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#dddddd",
    "date.converter": "concise",
}


@dataclass(frozen=True)
class _Data:
    x_name: str
    y_name: str
    series: dict[str, tuple[list[Any], list[float]]]


def draw_query(sql: str, kind: Kind, tables: Sequence[Table]) -> tuple[str, Picture]:
    """What the model is told, and the chart."""
    result = select(sql, tables, MAX_POINTS)
    if not result.rows:
        raise InputError(" ".join(result.remarks))
    data = _arrange(_in_natural_order(result, sql), kind)
    caption = shorten(f"{kind.capitalize()} chart of {data.y_name} by {data.x_name}", 200)
    svg = base64.b64encode(_draw(data, kind)).decode()
    lines = [f"{caption} is now shown to the user."]
    if result.row_count <= 12:
        lines.append(render(result.columns, result.rows, result.row_count))
    else:
        values = [y for _, ys in data.series.values() for y in ys]
        lines.append(
            f"It has {counted(len(values), 'value')},"
            f" from {show(min(values))} to {show(max(values))}."
        )
    picture = Picture(media_type="image/svg+xml", base64=svg, caption=caption)
    return "\n".join(lines + result.remarks), picture


def _in_natural_order(result: Result, sql: str) -> Result:
    """Groups come in no order at all, and "ORDER BY month" puts April first."""
    ordered_by = re.findall(r"(?i)\bORDER\s+BY\s+(\w+)", sql)
    by_label = not ordered_by or ordered_by[-1].lower() in ("1", result.columns[0].lower())
    labels = [str(row[0]).lower() for row in result.rows]
    grouped = re.search(r"(?i)\bGROUP\s+BY\b", sql)
    for calendar in (MONTHS, _WEEKDAYS):
        if by_label and (grouped or ordered_by) and all(label in calendar for label in labels):
            order = {label: calendar[label] for label in labels}
            return replace(result, rows=sorted(result.rows, key=lambda r: order[r[0].lower()]))
    if grouped and not ordered_by:
        return replace(result, rows=sorted(result.rows, key=_natural))
    return result


def _natural(row: tuple[Any, ...]) -> list[str | float]:
    """Week 2 comes before week 10."""
    if _is_number(row[0]):
        return ["", float(row[0])]
    parts = re.split(r"([0-9]+)", show(row[0]).lower())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _arrange(result: Result, kind: Kind) -> _Data:
    """x is the first column of labels, a second one splits the series, and numbers are y."""
    names, rows = result.columns, result.rows
    columns = list(zip(*rows, strict=True))
    numeric = [
        index
        for index, values in enumerate(columns)
        if _is_number(next((value for value in values if value is not None), None))
    ]
    labels = [index for index in range(len(names)) if index not in numeric]
    advice = "Select a label and a number, as in SELECT name, SUM(amount) ... GROUP BY name."
    if not numeric or len(labels) > 2 or len(numeric) > len(_COLOURS):
        raise InputError(f"These columns make no chart: {shorten(', '.join(names), 200)}. {advice}")
    if result.row_count > MAX_POINTS:
        raise InputError(f"{result.row_count} rows are too many to draw. Use GROUP BY or LIMIT.")
    if len(rows) == 1 and not labels and kind == "bar":
        values = [(names[i], float(rows[0][i])) for i in numeric]
        return _Data("column", "value", {"": ([x for x, _ in values], [y for _, y in values])})
    numeric_x = len(numeric) > 1 and (not labels or (kind != "bar" and numeric[0] == 0))
    numeric_x |= len(numeric) > 1 and kind == "scatter"
    x = numeric.pop(0) if numeric_x else labels.pop(0) if labels else None
    split = labels[0] if labels else None
    if split is not None and len(set(map(show, columns[split]))) * len(numeric) > len(_COLOURS):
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
            continuous = kind != "bar" and (_is_number(at) or isinstance(at, date))
            xs.append(at if continuous else show(at))
            ys.append(float(row[y]))
    if not series:
        raise InputError(f"The result has no numbers to draw. {advice}")
    x_name = "row" if x is None else names[x]
    _check_labels(series, kind, x_name, names[numeric[0]])
    return _Data(x_name, ", ".join(names[y] for y in numeric), series)


def _check_labels(
    series: dict[str, tuple[list[Any], list[float]]], kind: Kind, x_name: str, y_name: str
) -> None:
    for xs, _ in series.values():
        if kind != "scatter" and isinstance(xs[0], str) and len(set(xs)) < len(xs):
            raise InputError(
                f"Several rows have the same {x_name}."
                f" Use SELECT {x_name}, SUM({y_name}) ... GROUP BY {x_name}, or AVG."
            )
    bars = sum(len(xs) for xs, _ in series.values())
    if kind == "bar" and bars > MAX_BARS:
        raise InputError(f"{bars} bars are too many. Use GROUP BY, LIMIT {MAX_BARS} or a line.")


def _draw(data: _Data, kind: Kind) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(7, 4.2), layout="constrained")
        axes = figure.add_subplot()
        marks = _bars(axes, data) if kind == "bar" else _points(axes, data, kind)
        if len(marks) > 1:
            names = [shorten(name, 18) for name in data.series]
            figure.legend(marks, names, loc="outside upper center", ncols=3, frameon=False)
        output = io.BytesIO()
        figure.savefig(output, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return output.getvalue()


def _positions(data: _Data) -> dict[str, int]:
    labels = dict.fromkeys(x for xs, _ in data.series.values() for x in xs)
    return {label: position for position, label in enumerate(labels)}


def _bars(axes: Any, data: _Data) -> list[Any]:
    positions, count = _positions(data), len(data.series)
    bars = len(positions) * count
    sideways = len(positions) * (max(map(_width, positions)) + 2) > 54
    if sideways:
        axes.figure.set_figheight(max(3.2, 1.2 + 0.3 * bars))
        axes.invert_yaxis()
    marks = []
    for index, (xs, ys) in enumerate(data.series.values()):
        centres = [positions[x] + 0.8 * ((index + 0.5) / count - 0.5) for x in xs]
        draw = axes.barh if sideways else axes.bar
        marks.append(draw(centres, ys, 0.8 / count, color=_COLOURS[index]))
        if sideways or bars <= 8:
            axes.bar_label(marks[-1], [_label(y) for y in ys], padding=3, fontsize=12)
    across, along = (axes.yaxis, axes.xaxis) if sideways else (axes.xaxis, axes.yaxis)
    axes.margins(**({"x": 0.18, "y": 0.01} if sideways else {"y": 0.1}))
    across.set_ticks(list(positions.values()), [_fitted(label, 26) for label in positions])
    across.set_label_text(shorten(data.x_name, 30))
    _value_axis(along, data.y_name)
    return marks


def _points(axes: Any, data: _Data, kind: Kind) -> list[Any]:
    first = next(iter(data.series.values()))[0][0]
    positions = _positions(data) if isinstance(first, str) else {}
    marks = []
    for colour, (xs, ys) in zip(_COLOURS, data.series.values(), strict=False):
        points = sorted(zip([positions[x] for x in xs] if positions else xs, ys, strict=True))
        many = len(points) > 1_000
        marks += axes.plot(
            *zip(*points, strict=True),
            color=colour,
            linestyle="-" if kind == "line" else "",
            linewidth=1 if many else 2.5,
            marker="o" if kind == "scatter" or len(points) <= 40 else "",
            markersize=2 if many else 7,
            alpha=0.75 if kind == "scatter" else 1,
            rasterized=many,
        )
    if positions:
        labels = [_fitted(label, 16) for label in positions]
        step = math.ceil(len(labels) / 12)
        slanted = len(labels[::step]) * (max(map(_width, labels)) + 2) > 54
        slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        axes.set_xticks(range(0, len(labels), step), labels[::step], **slant)
    elif _is_number(first):
        axes.xaxis.set_major_formatter(lambda value, _: show(float(value)))
        axes.locator_params("x", integer=isinstance(first, int), nbins=6)
    axes.set_xlabel(shorten(data.x_name, 45))
    _value_axis(axes.yaxis, data.y_name)
    return marks


def _value_axis(axis: Any, name: str) -> None:
    axis.set_label_text(shorten(name, 30))
    axis.get_major_locator().set_params(nbins=4 if axis.axis_name == "x" else 6)
    axis.set_major_formatter(lambda value, _: f"{value + 0.0:,.12g}")
    axis.grid(True)


def _label(value: float) -> str:
    return f"{round(value, 2):,.12g}" if abs(value) >= 1 else f"{value:.3g}"


def _width(text: str) -> int:
    """In Latin letters. A Chinese character takes two."""
    return sum(2 if character >= "\u2e80" else 1 for character in text)


def _fitted(text: str, width: int) -> str:
    return shorten(text, max(4, width * len(text) // max(1, _width(text))))
