"""Makes a query sort, compare and add clock times as times. As text, 10:02 comes before 9:05."""

from sqlglot import exp

from react_ui.files.content import Column
from react_ui.files.dates import read_clock
from react_ui.files.sql.draft import EQUALITY, EXTREMES, RANKING, SUMS, Query, call

_COMPUTED = (*SUMS, exp.Add, exp.Sub)


def use_times(query: Query) -> None:
    """Each step takes times and gives a time, as text, so that steps can be nested."""
    if not any(column.clock for table in query.tables for column in table.columns):
        return
    uses = query.tree.find_all(*_COMPUTED, *EXTREMES, *RANKING, *EQUALITY, exp.Ordered, bfs=False)
    found = [(use, [_source(query, each) for each in use.iter_expressions()]) for use in uses]
    for use, sources in reversed(found):  # the innermost first
        if not (column := next(filter(None, sources), None)):
            continue
        if isinstance(use, (*RANKING, *EQUALITY)) and (clock := _as_time(use.expression, column)):
            use.set("expression", exp.Literal.string(clock))
        elif not all(sources):
            continue
        if isinstance(use, EXTREMES):
            by = exp.Anonymous(this="clock", expressions=[use.this.copy()])
            use.replace(exp.Anonymous(this=f"arg_{use.key}", expressions=[use.this, by]))
            continue
        for operand in list(use.iter_expressions()):
            call("clock", operand)
        if isinstance(use, _COMPUTED):
            whole = use.parent if isinstance(use.parent, exp.Window | exp.Filter) else use
            call("short_clock" if column.clock == "short" else "long_clock", whole)
        if column.left_out and isinstance(use, (*_COMPUTED, *RANKING)):
            query.remark(f"Left out of {column.name} as not times: {column.left_out}.")


def _source(query: Query, node: exp.Expr, by_name: bool = True) -> Column | None:
    """The column of times that this is worked out from, if it is itself a time."""
    if isinstance(node, exp.Select):
        return _source(query, node.expressions[0], by_name) if node.expressions else None
    if isinstance(node, (*_COMPUTED, *EXTREMES, exp.Paren, exp.Alias, exp.Subquery)):
        operands = [node.this, node.expression] if isinstance(node, exp.Binary) else [node.this]
        sources = [_source(query, each, by_name) for each in operands]
        return sources[0] if all(sources) else None
    if by_name and isinstance(node, exp.Column) and not query.column(node):
        named = (each for each in query.tree.find_all(exp.Alias) if each.alias == node.name)
        return next((_source(query, each, by_name=False) for each in named), None)
    column = query.column(node)
    return column if column and column.clock else None


def _as_time(value: exp.Expr, column: Column) -> str | None:
    """With as many parts as the column's own times. A bare number is hours."""
    if not isinstance(value, exp.Literal):
        return None
    hours = value.is_number and column.clock == "long"
    clock = f"0:0:{float(value.name) * 3600}" if hours else read_clock(value.name)
    if clock and column.clock == "long" and clock.count(":") == 1:
        return f"{clock}:00"
    if clock and column.clock == "short" and clock.count(":") == 2:
        return clock.removesuffix(":00")
    return clock
