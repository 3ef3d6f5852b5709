"""Draws a query's result as SVG.

Labels stay text, so the viewer's fonts draw them and a server needs none for Chinese. The chart
brings its own white ground, so it reads the same on a dark page.
"""

import base64
import io
import math
import warnings
from collections.abc import Sequence
from typing import Any

from react_ui.errors import InputError
from react_ui.files.charts.arrange import MAX_POINTS, Chart, Kind, arrange, is_number
from react_ui.files.content import Table
from react_ui.files.sql.results import render, show
from react_ui.files.text import counted, shorten
from react_ui.run import Picture

_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c6d31"]
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "chart",
    "text.parse_math": False,
    "font.size": 14,
    "figure.constrained_layout.w_pad": 0.12,
    "figure.constrained_layout.h_pad": 0.12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#dddddd",
    "date.converter": "concise",
}


def draw_query(sql: str, kind: Kind, tables: Sequence[Table]) -> tuple[str, Picture]:
    """What the model is told, and the chart."""
    from react_ui.files.sql.query import select

    result = select(sql, tables, MAX_POINTS)
    if not result.rows:
        raise InputError(" ".join(result.remarks))
    data = arrange(result, kind)
    caption = shorten(f"{kind.capitalize()} chart of {data.y_name} by {data.x_name}", 200)
    svg = base64.b64encode(_svg(data, kind)).decode()
    lines = [f"{caption} is now shown to the user."]
    if result.row_count <= 12:
        lines.append(render(result))
    else:
        values = [y for _, ys in data.series.values() for y in ys]
        lines.append(
            f"It has {counted(len(values), 'value')},"
            f" from {show(min(values))} to {show(max(values))}."
        )
    picture = Picture(media_type="image/svg+xml", base64=svg, caption=caption)
    return "\n".join(lines + result.remarks), picture


def _svg(data: Chart, kind: Kind) -> bytes:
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


def _positions(data: Chart) -> dict[str, int]:
    return {label: position for position, label in enumerate(data.labels)}


def _bars(axes: Any, data: Chart) -> list[Any]:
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


def _points(axes: Any, data: Chart, kind: Kind) -> list[Any]:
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
    elif is_number(first):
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
