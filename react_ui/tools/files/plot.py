"""The tool that draws a query's result."""

from functools import partial

from react_ui.files.charts.arrange import Kind
from react_ui.files.charts.draw import draw_query
from react_ui.tools.files.query_table import on_tables
from react_ui.tools.tool import Appearance, ToolContext, ToolResult, make_tool


def _plot(sql: str, kind: Kind, context: ToolContext) -> ToolResult:
    """Draws a bar, line or scatter chart of an SQL SELECT of two columns, x then y."""
    text, picture = on_tables(partial(draw_query, sql, kind), context)
    return ToolResult(text, pictures=(picture,))


plot = make_tool(
    _plot,
    name="plot",
    needs="table",
    looks_up=False,
    gives="anything",
    appearance=Appearance("Chart", "Drew a chart", "result"),
)
