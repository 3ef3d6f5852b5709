"""One SELECT, run in a worker."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from react_ui.errors import InputError
from react_ui.files.content import Table
from react_ui.files.sql.database import literal, open_tables
from react_ui.files.sql.draft import Draft
from react_ui.files.sql.hints import explain_error, explain_miss, find_misses, loosened, schema_line
from react_ui.files.sql.repair import repair
from react_ui.files.sql.results import render
from react_ui.files.text import shorten

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MAX_SQL_CHARACTERS = 20_000
_ROWS_TO_SHOW = 60


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[tuple[Any, ...]]  # the first ones
    row_count: int
    remarks: list[str]


def answer_query(sql: str, tables: Sequence[Table]) -> str:
    result = select(sql, tables, _ROWS_TO_SHOW)
    shown = [render(result.columns, result.rows, result.row_count)] if result.rows else []
    return "\n".join(shown + result.remarks)


def select(sql: str, tables: Sequence[Table], max_rows: int) -> Result:
    """Raises InputError with a message for the model."""
    import duckdb

    if len(sql) > _MAX_SQL_CHARACTERS:
        raise InputError(f"The query is longer than {_MAX_SQL_CHARACTERS} characters.")
    query = repair(sql, tables)
    with_rowid = bool(re.search(r"\browid\b", query.shape, re.IGNORECASE))
    everything = re.search(r"^\s*SHOW\b|information_schema|sqlite_master", query.shape, re.I)
    with open_tables(tables if everything else query.tables, with_rowid) as database:
        try:
            statements = database.extract_statements(query.sql)
            if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
                raise InputError(f"Write exactly one SELECT. {schema_line(tables)}")
            return _run(database, query, max_rows)
        except duckdb.Error as error:
            raise InputError(explain_error(error, query, tables)) from None


def _run(database: "DuckDBPyConnection", query: Draft, max_rows: int) -> Result:
    result = _fetch(database, query, max_rows)
    valueless = result.row_count == 1 and all(value is None for value in result.rows[0])
    if result.rows and result.rows != [(0,)] and not valueless:
        return result
    misses = find_misses(database, query)
    hints = [explain_miss(database, miss) for miss in misses[:2]]
    if result.rows == [(0,)]:
        return replace(result, remarks=[f"({hint})" for hint in hints[:1]] + result.remarks)
    # Rows can be judged by whoever reads them. A count or a sum over guessed rows cannot.
    if not re.search(r"(?i)\b(?:COUNT|SUM|AVG)\b", query.shape) and (
        loose := loosened(query, misses)
    ):
        near = _fetch(database, loose, max_rows)
        if near.rows:
            held = " and ".join(
                f"{m.column.name} contains {literal(shorten(m.value, 60))}" for m in misses
            )
            return replace(
                near, remarks=[f"(No exact match, so this is where {held}.)", *near.remarks]
            )
    if not (hints or valueless) and re.search(r"(?is)\bWHERE\b.*\bAND\b", query.shape):
        hints = ["Try fewer conditions."]
    verdict = "The result has no value." if valueless else "No rows match."
    return Result(result.columns, [], 0, [" ".join([verdict, *hints]), *result.remarks])


def _fetch(database: "DuckDBPyConnection", query: Draft, max_rows: int) -> Result:
    cursor = database.execute(query.sql)
    columns = [_heading(each[0]) for each in cursor.description]
    rows = cursor.fetchmany(max_rows + 1)
    row_count = len(rows)
    if row_count > max_rows:
        cursor.abort()
        [(row_count,)] = database.sql(query.sql).aggregate("count(*)").fetchall()
    return Result(columns, rows[:max_rows], row_count, query.remarks)


def _heading(name: str) -> str:
    name = re.sub(r"(?i)\barg_(max|min)\((\w+), clock\(\w+\)\)", r"\1(\2)", name)
    return re.sub(r"\bnumber\((\w+)[^()]*\)", r"\1", name.replace('"', "")).replace(
        "_star()", "(*)"
    )
