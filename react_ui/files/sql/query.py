"""One SELECT, run in a worker."""

from collections.abc import Sequence
from dataclasses import replace

import duckdb
from duckdb import DuckDBPyConnection
from sqlglot import exp

from react_ui.errors import InputError
from react_ui.files.content import Table
from react_ui.files.database import connect, literal
from react_ui.files.sql.draft import Query
from react_ui.files.sql.hints import explain_error, explain_miss, find_misses, loosen
from react_ui.files.sql.repair import repair
from react_ui.files.sql.results import Result, schema_line
from react_ui.files.sql.views import open_tables
from react_ui.files.text import shorten

_MAX_SQL_CHARACTERS = 20_000


def select(sql: str, tables: Sequence[Table], max_rows: int) -> Result:
    """Raises InputError with a message for the model."""
    if len(sql) > _MAX_SQL_CHARACTERS:
        raise InputError(f"The query is longer than {_MAX_SQL_CHARACTERS} characters.", "too_large")
    try:
        query = repair(sql, tables)
    except RecursionError:
        raise InputError("The query is nested too deeply.", "too_large") from None
    with_rowid = any(each.name.lower() == "rowid" for each in query.tree.find_all(exp.Column))
    with connect() as database:
        try:
            open_tables(database, query.tables, with_rowid)
        except duckdb.Error:
            raise InputError(
                "The file was removed. Ask the user to attach it again.", "not_found"
            ) from None
        try:
            statements = database.extract_statements(query.sql)
            if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
                raise InputError(f"Write exactly one SELECT. {schema_line(tables)}")
            return _run(database, query, max_rows)
        except duckdb.Error as error:
            raise InputError(explain_error(error, query, tables)) from None


def _run(database: DuckDBPyConnection, query: Query, max_rows: int) -> Result:
    result = _fetch(database, query, max_rows)
    valueless = result.row_count == 1 and all(value is None for value in result.rows[0])
    if result.rows and result.rows != [(0,)] and not valueless:
        return result
    misses = find_misses(database, query)
    hints = [explain_miss(database, miss) for miss in misses[:2]]
    if result.rows == [(0,)]:
        return replace(result, remarks=[f"({hint})" for hint in hints[:1]] + result.remarks)
    # Rows can be judged by whoever reads them. A count or a sum over guessed rows cannot.
    if not query.tree.find(exp.Count, exp.Sum, exp.Avg) and loosen(misses):
        near = _fetch(database, query, max_rows)
        if near.rows:
            held = " and ".join(
                f"{m.column.name} contains {literal(shorten(m.value, 60))}" for m in misses
            )
            return replace(near, remarks=[f"(These are the rows where {held}.)", *near.remarks])
    if not (hints or valueless) and query.tree.find(exp.And):
        hints = ["Try fewer conditions."]
    query.mention_doubtful_rows()
    verdict = "The result has no value." if valueless else "No rows match."
    return Result(result.columns, [], 0, [" ".join([verdict, *hints]), *query.remarks])


def _fetch(database: DuckDBPyConnection, query: Query, max_rows: int) -> Result:
    cursor = database.execute(sql := query.sql)
    columns = [each[0].replace("_star()", "(*)") for each in cursor.description]
    rows = cursor.fetchmany(max_rows + 1)
    row_count = len(rows)
    if row_count > max_rows:
        cursor.abort()
        [(row_count,)] = database.sql(sql).aggregate("count(*)").fetchall()
    grouped, ordered = (_positions(query.tree, clause) for clause in ("group", "order"))
    return Result(columns, rows[:max_rows], row_count, query.remarks, grouped, ordered)


def _positions(tree: exp.Expr, clause: str) -> tuple[int | None, ...]:
    """Of each term of the clause among the result's columns."""
    items = tree.expressions if isinstance(tree, exp.Select) else []
    places = {
        spelling.lower(): index
        for index, item in enumerate(items)
        for spelling in (str(index + 1), item.alias_or_name, item.unalias().sql())
    }
    terms = [
        each.this if isinstance(each, exp.Ordered) else each
        for each in getattr(tree.args.get(clause), "expressions", ())
    ]
    return tuple(
        places.get(each.sql().lower(), places.get(each.name.lower() or "?")) for each in terms
    )
