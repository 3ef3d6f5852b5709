"""The tool that runs SQL on the attached tables."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from react_ui.errors import InputError
from react_ui.files.attachments import tables_in
from react_ui.files.content import Table
from react_ui.files.limits import QUERY_MEMORY_BYTES, QUERY_SECONDS
from react_ui.files.sql.results import render
from react_ui.files.worker import Aborted, run_isolated
from react_ui.tools.tool import Appearance, ToolContext, ToolError, make_tool

T = TypeVar("T")

_ROWS_TO_SHOW = 60


def on_tables(job: Callable[[Sequence[Table]], T], context: ToolContext) -> T:
    """Does the job in a worker, within the limits of a query."""
    if not (tables := tables_in(context.files)):
        raise ToolError("No table is attached.")
    try:
        return run_isolated(
            partial(job, tables), QUERY_SECONDS, QUERY_MEMORY_BYTES, context.cancelled
        )
    except InputError as error:
        raise ToolError(str(error)) from None
    except Aborted as error:
        raise ToolError(f"The query {error}. Try a simpler one.") from None


def _answer(sql: str, tables: Sequence[Table]) -> str:
    from react_ui.files.sql.query import select  # only the worker loads DuckDB and sqlglot

    result = select(sql, tables, _ROWS_TO_SHOW)
    return "\n".join(([render(result)] if result.rows else []) + result.remarks)


def _query_table(sql: str, context: ToolContext) -> str:
    """Runs one SQL SELECT on the attached tables, in which rowid is the row number."""
    return on_tables(partial(_answer, sql), context)


query_table = make_tool(
    _query_table,
    name="query_table",
    needs="table",
    language="sql",
    looks_up=False,
    gives="anything",
    appearance=Appearance("Table lookup", "Looked in the table", "result"),
)
