"""DuckDB with the attached tables in view and nothing else in reach."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from react_ui.files.content import Table
from react_ui.files.database import literal
from react_ui.files.limits import QUERY_MEMORY_BYTES
from react_ui.files.numbers import LEADING_NUMBER

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# clock() counts a time in its last unit, and the two after it write such a count as a time.
_MACROS = f"""
CREATE MACRO number(value) AS
    TRY_CAST(replace(regexp_extract(value::VARCHAR, '{LEADING_NUMBER}', 1), ',', '') AS DOUBLE);
CREATE MACRO clock(value) AS if(value::VARCHAR LIKE '-%', -1, 1) * list_reduce(
    TRY_CAST(string_split(value::VARCHAR, ':') AS DOUBLE[]), lambda a, b: 60 * abs(a) + b);
CREATE MACRO short_clock(n) AS if(n < 0, '-', '') || floor(abs(round(n, 2)) / 60)::BIGINT || ':' ||
    replace(format('{{:05.2f}}', abs(round(n, 2)) % 60), '.00', '');
CREATE MACRO long_clock(n) AS if(n < 0, '-', '') || floor(abs(round(n, 2)) / 3600)::BIGINT || ':' ||
    if(abs(round(n, 2)) % 3600 < 600, '0', '') || short_clock(abs(round(n, 2)) % 3600)
"""


def open_tables(database: "DuckDBPyConnection", tables: Sequence[Table], with_rowid: bool) -> None:
    """Case is ignored unless it tells a column's values apart. `rowid` counts rows from 1."""
    database.execute(_MACROS)
    for index, table in enumerate(tables):
        columns = []
        for column in table.columns:
            any_case = column.type == "text" and not column.case_clashes
            columns.append(f'"{column.name}"{" COLLATE NOCASE" * any_case} AS "{column.name}"')
        if with_rowid and all(column.name != "rowid" for column in table.columns):
            columns.append("rowid + 1 AS rowid")
        database.execute(
            f'ATTACH {literal(str(table.database))} AS "file {index}" (READ_ONLY);'
            f' CREATE VIEW "{table.name}" AS SELECT {", ".join(columns)} FROM "file {index}".data'
        )
    database.execute(
        f"SET memory_limit = '{QUERY_MEMORY_BYTES * 3 // 4}B'; SET temp_directory = '';"
        " SET python_enable_replacements = false; SET enable_external_access = false;"
        " SET lock_configuration = true"
    )
