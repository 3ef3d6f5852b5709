"""One SELECT, run in a worker."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from react_ui.files.content import Table
from react_ui.files.sql.database import open_tables
from react_ui.files.sql.hints import explain_empty, explain_error, schema_line
from react_ui.files.sql.repair import Repaired, repair
from react_ui.files.sql.results import render
from react_ui.settings import InputError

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
            return _fetch(database, query, max_rows)
        except duckdb.Error as error:
            raise InputError(explain_error(error, query, tables)) from None


def _fetch(database: "DuckDBPyConnection", query: Repaired, max_rows: int) -> Result:
    cursor = database.execute(query.sql)
    columns = [_heading(each[0]) for each in cursor.description]
    rows = cursor.fetchmany(max_rows + 1)
    row_count = len(rows)
    if row_count > max_rows:
        [(row_count,)] = database.sql(query.sql).aggregate("count(*)").fetchall()
    remarks = query.remarks
    if not rows or (row_count == 1 and all(value is None for value in rows[0])):
        return Result(columns, [], 0, [explain_empty(database, query, bool(rows)), *remarks])
    if rows == [(0,)] and (hint := explain_empty(database, query, None)):
        remarks = [hint, *remarks]
    return Result(columns, rows[:max_rows], row_count, remarks)


def _heading(name: str) -> str:
    return re.sub(r"\bnumber\((\w+)[^()]*\)", r"\1", name.replace('"', "")).replace(
        "_star()", "(*)"
    )
