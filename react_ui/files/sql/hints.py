"""Turns a failed or empty query into a sentence that says what to try."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from react_ui.files.content import Column, Table
from react_ui.files.sql.database import literal
from react_ui.files.sql.repair import STRING, Repaired
from react_ui.files.sql.results import show
from react_ui.files.text import listed, shorten

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_ADVICE = {
    r'(?:Referenced column|column named) "(.*?)"': "There is no column {}.",
    r'Table with name "?(.*?)"? does not exist': "There is no table {}.",
    r'Function with name "?(.*?)"? does not exist': "There is no function {}.",
    r'column "?(.*?)"? must appear in the GROUP BY': (
        "Add GROUP BY {0}, or for the top row use ORDER BY ... DESC LIMIT 1 without MAX or MIN."
    ),
    r"WHERE clause cannot contain (?:aggregates|window)": (
        "WHERE cannot hold MAX, MIN or COUNT. For the top row use ORDER BY ... DESC LIMIT 1."
    ),
    r"argument types '(sum|avg)\(VARCHAR": (
        "{} needs numbers, and that column is text. To count rows use COUNT(*)."
    ),
    r"Could not convert string (.*?) to|invalid (?:date|timestamp) field format: (\".*?\")": (
        "{} does not fit the type that it is compared with. Text goes in single quotes, and"
        " a date is written '2024-01-31'."
    ),
    r"Cannot compare values of type VARCHAR": "That column is text. Use LIKE '%word%' on it.",
    r"Permission Error|disabled by configuration": "Only the attached tables can be read.",
    r"Out of Memory": "The query needs too much memory. Filter or group the rows.",
}
_FILTER = rf"(\w+)(?:::VARCHAR)?\)?\s*(=|I?LIKE|IN\s*\()\s*(?:{STRING}|(-?[\d.]+))"
_VALUES_TO_SHOW = 5


def schema_line(tables: Sequence[Table]) -> str:
    room = 600 // min(len(tables), 3)
    lines = [
        f"Table {table.name} has columns: {listed([c.name for c in table.columns], room)}."
        for table in tables[:3]
    ]
    if tables[3:]:
        lines.append(f"Other tables: {listed([table.name for table in tables[3:]], 600)}.")
    return " ".join(lines)


def explain_error(error: Exception, query: Repaired, tables: Sequence[Table]) -> str:
    message = str(error).partition("\n")[0]
    advice = shorten(re.sub(r"^[\w ]+ Error: | You might need.*", "", message), 200).rstrip(".!")
    advice += "."
    for pattern, wording in _ADVICE.items():
        if match := re.search(pattern, message):
            advice = wording.format(*(shorten(part, 60) for part in match.groups() if part))
            break
    if not re.match(r"\s*\(?\s*(?:SELECT|WITH|FROM)\b", query.shape, re.IGNORECASE):
        advice = f"Write SQL, such as SELECT * FROM {tables[0].name} LIMIT 5."
    relevant = tables if "no table" in advice else query.tables or tables
    return f"{advice} {schema_line(relevant)}"


def explain_empty(database: "DuckDBPyConnection", query: Repaired, has_row: bool | None) -> str:
    """`has_row` is None for a count of 0, which needs words only if a value was not found."""
    hints = []
    for name, operator, string, number in re.findall(_FILTER, query.shape, re.IGNORECASE)[:4]:
        value = query.strings[int(string)] if string else number
        for table in query.tables:
            column = next((each for each in table.columns if each.name == name.lower()), None)
            if column and (hint := _if_absent(database, table, column, value, operator)):
                hints.append(hint)
    if has_row is None:
        return f"({hints[0]})" if hints else ""
    if not hints and re.search(r"\bWHERE\b.*\bAND\b", query.shape, re.IGNORECASE | re.DOTALL):
        hints.append("Try fewer conditions.")
    return " ".join(["The result has no value." if has_row else "No rows match.", *hints[:2]])


def _if_absent(
    database: "DuckDBPyConnection", table: Table, column: Column, value: str, operator: str
) -> str:
    def first_column(sql: str) -> list[object]:
        return [row[0] for row in database.execute(sql).fetchall()]

    def text(column: Column) -> str:
        return f'lower("{column.name}"::VARCHAR)'

    source, wanted = f'FROM "{table.name}"', literal(value.lower())
    test = f"{text(column)} {'LIKE' if 'LIKE' in operator.upper() else '='} {wanted}"
    if column.type in ("integer", "number"):
        test += f' OR "{column.name}" = TRY_CAST({wanted} AS DOUBLE)'
    if first_column(f"SELECT 1 {source} WHERE {test} LIMIT 1"):
        return ""
    core = f"strip_accents({literal(value.lower().strip('%')[:100])})"
    own = "strip_accents(lower(v::VARCHAR))"
    near = first_column(
        f'SELECT v FROM (SELECT DISTINCT "{column.name}" AS v {source}) WHERE v IS NOT NULL'
        f" ORDER BY contains({own}, {core}) DESC, contains({core}, {own}) DESC,"
        f" jaro_winkler_similarity({own}[:100], {core}) DESC, v LIMIT {_VALUES_TO_SHOW}"
    )
    values = listed([literal(shorten(show(each), 60)) for each in near], 250)
    hint = f"No {column.name} is {literal(shorten(value, 60))}."
    if not any(value.lower().strip("%") in show(each).lower() for each in near):
        for other in [each for each in table.columns if each.type == "text"][:30]:
            found = f'SELECT "{other.name}" {source} WHERE contains({text(other)}, {core}) LIMIT 1'
            if len(value) > 2 and other != column and (there := first_column(found)):
                return f"{hint} The column {other.name} has {literal(shorten(show(there[0]), 60))}."
    return f"{hint} The nearest are {values}." if near else hint
