"""DuckDB, as both the storing and the querying of tables use it."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def connect(path: Path | str = ":memory:") -> "DuckDBPyConnection":
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    database = duckdb.connect(path, config={**offline, "threads": 4})
    database.execute("SET enable_progress_bar = false")
    return database
