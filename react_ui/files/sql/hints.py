"""Turns a failed or empty query into a sentence that says what to try."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from react_ui.files.content import Column, Table
from react_ui.files.sql.database import literal
from react_ui.files.sql.draft import STRING, Draft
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
_FILTER = re.compile(
    rf"(?:(?:LOWER|UPPER)\((\w+)\)|(\w+))(?:::VARCHAR)?\s*(=|I?LIKE|IN\s*\()\s*"
    rf"(?:{STRING}|(-?[\d.]+)(?!\s*[-+*/\d.]))",
    re.IGNORECASE,
)
_VALUES_TO_SHOW = 4


@dataclass(frozen=True)
class Miss:
    """A condition of the query that no row meets."""

    condition: str
    table: Table
    column: Column
    value: str


def schema_line(tables: Sequence[Table]) -> str:
    room = 600 // min(len(tables), 3)
    lines = [
        f"Table {table.name} has columns: {listed([c.name for c in table.columns], room)}."
        for table in tables[:3]
    ]
    if tables[3:]:
        lines.append(f"Other tables: {listed([table.name for table in tables[3:]], 600)}.")
    return " ".join(lines)


def explain_error(error: Exception, query: Draft, tables: Sequence[Table]) -> str:
    message = str(error).partition("\n")[0]
    advice = shorten(re.sub(r"^[\w ]+ Error: | You might need.*", "", message), 200).rstrip(".!")
    advice += "."
    for pattern, wording in _ADVICE.items():
        if match := re.search(pattern, message):
            advice = wording.format(*(shorten(part, 60) for part in match.groups() if part))
            break
    if not re.match(r"\s*\(?\s*(?:SELECT|WITH|FROM)\b", query.shape, re.IGNORECASE):
        advice = f"Write SQL, such as SELECT * FROM {tables[0].name} LIMIT 5."
    if (name := re.match(r"There is no column (\w+)", advice)) and f"= {name[1]}" in query.shape:
        advice += " Text goes in single quotes."
    relevant = tables if "no table" in advice else query.tables or tables
    return f"{advice} {schema_line(relevant)}"


def find_misses(database: "DuckDBPyConnection", query: Draft) -> list[Miss]:
    misses = []
    for match in islice(_FILTER.finditer(query.shape), 4):
        name, operator, string, number = (match[1] or match[2]).lower(), *match.groups()[2:]
        value = query.strings[int(string)] if string else number
        holders = [(t, column) for t in query.tables for column in t.columns if column.name == name]
        if holders and not any(_has(database, *each, operator, value) for each in holders):
            misses.append(Miss(match[0], *holders[0], value))
    return misses


def loosened(query: Draft, misses: list[Miss]) -> Draft | None:
    """The query with each text that it did not find looked for as words within a value."""
    loose = replace(query, strings=[*query.strings])
    for miss in misses:
        words = re.findall(r"\w+", miss.value.lower())
        if (
            miss.column.type != "text"
            or not words
            or miss.condition.count("(") > miss.condition.count(")")
        ):
            return None
        pattern = loose.string(r"(^|[^\pL\d])" + r"[^\pL\d]+".join(words) + r"($|[^\pL\d])")
        test = f"regexp_matches(strip_accents(lower({miss.column.name})), strip_accents({pattern}))"
        loose.rewrite(rf"(?<![\w.]){re.escape(miss.condition)}", test)
    return loose if loose.shape != query.shape else None


def explain_miss(database: "DuckDBPyConnection", miss: Miss) -> str:
    source, core = f'FROM "{miss.table.name}"', miss.value.lower().strip("%")[:100]
    wanted, own = f"strip_accents({literal(core)})", "strip_accents(lower(v::VARCHAR))"
    closeness = (
        f"abs(v - TRY_CAST({literal(core)} AS DOUBLE))"
        if miss.column.type in ("integer", "number")
        else f"contains({own}, {wanted}) DESC, contains({wanted}, {own}) DESC,"
        f" jaro_winkler_similarity({own}[:100], {wanted}) DESC"
    )
    near = _values(
        database,
        f'SELECT v FROM (SELECT DISTINCT "{miss.column.name}" AS v {source}) WHERE v IS NOT NULL'
        f" ORDER BY {closeness}, v LIMIT {_VALUES_TO_SHOW}",
    )
    hint = f"No {miss.column.name} is {literal(shorten(miss.value, 60))}."
    if len(core) > 2 and not any(core in each.lower() for each in near):
        others = [
            each for each in miss.table.columns if each.type == "text" and each != miss.column
        ]
        for other in others[:30]:
            holds = f'contains(lower("{other.name}"), {literal(core)})'
            if there := _values(database, f'SELECT "{other.name}" {source} WHERE {holds} LIMIT 1'):
                return f"{hint} The column {other.name} has {there[0]}."
    return f"{hint} The nearest are {listed(near, 200)}." if near else hint


def _has(
    database: "DuckDBPyConnection", table: Table, column: Column, operator: str, value: str
) -> bool:
    comparison = "ILIKE" if "LIKE" in operator.upper() else "="
    test = f'"{column.name}"::VARCHAR {comparison} {literal(value)}'
    if column.type != "text":
        test += f' OR "{column.name}" = try(cast_to_type({literal(value)}, "{column.name}"))'
    return bool(_values(database, f'SELECT 1 FROM "{table.name}" WHERE {test} LIMIT 1'))


def _values(database: "DuckDBPyConnection", sql: str) -> list[str]:
    return [literal(shorten(show(value), 60)) for (value,) in database.execute(sql).fetchall()]
