"""Turns a failed or empty query into a sentence that says what to try."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from duckdb import CatalogException, DuckDBPyConnection
from sqlglot import exp

from react_ui.files.content import Column, Table
from react_ui.files.database import literal
from react_ui.files.sql.draft import Query
from react_ui.files.sql.results import schema_line, show
from react_ui.files.text import listed, shorten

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
_VALUES_TO_SHOW = 4


@dataclass(frozen=True)
class Miss:
    """A condition of the query that no row meets."""

    condition: exp.Expr
    table: Table
    column: Column
    value: str


def explain_error(error: Exception, query: Query, tables: Sequence[Table]) -> str:
    message = str(error).partition("\n")[0]
    advice = shorten(re.sub(r"^[\w ]+ Error: | You might need.*", "", message), 200).rstrip(".!")
    advice += "."
    for pattern, wording in _ADVICE.items():
        if match := re.search(pattern, message):
            advice = wording.format(*(shorten(part, 60) for part in match.groups() if part))
            break
    values = {each.right.name for each in query.tree.find_all(exp.EQ) if not each.right.is_string}
    if (name := re.search(r'column "(.*?)" not found', message)) and name[1] in values:
        advice += " Text goes in single quotes."
    relevant = tables if isinstance(error, CatalogException) else query.tables or tables
    return f"{advice} {schema_line(relevant)}"


def find_misses(database: DuckDBPyConnection, query: Query) -> list[Miss]:
    misses = []
    for test in islice(query.tree.find_all(exp.EQ, exp.Like, exp.ILike, bfs=False), 8):
        subject, value = test.this, test.expression
        while isinstance(subject, exp.Lower | exp.Upper | exp.Cast | exp.Collate | exp.Anonymous):
            subject = next(subject.iter_expressions(), None)
        holders = query.holders(subject) if isinstance(value, exp.Literal) else []
        exact = isinstance(test, exp.EQ)
        if holders and not any(_has(database, *each, exact, value.name) for each in holders):
            misses.append(Miss(test, *holders[0], value.name))
    return misses[:4]


def loosen(misses: list[Miss]) -> bool:
    """Makes their query look for each text as words within a value, if it can."""
    words = [re.findall(r"\w+", miss.value.lower()) for miss in misses]
    if not (misses and all(words) and all(miss.column.type == "text" for miss in misses)):
        return False
    for miss, own in zip(misses, words, strict=True):
        pattern = literal(r"(^|[^\pL\d])" + r"[^\pL\d]+".join(own) + r"($|[^\pL\d])")
        name = next(miss.condition.find_all(exp.Column)).sql("duckdb")
        test = f"regexp_matches(strip_accents(lower({name})), strip_accents({pattern}))"
        miss.condition.replace(exp.condition(test, "duckdb"))
    return True


def explain_miss(database: DuckDBPyConnection, miss: Miss) -> str:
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
    database: DuckDBPyConnection, table: Table, column: Column, exact: bool, value: str
) -> bool:
    comparison = "=" if exact else "ILIKE"
    test = f'"{column.name}"::VARCHAR {comparison} {literal(value)}'
    if column.type != "text":
        test += f' OR "{column.name}" = try(cast_to_type({literal(value)}, "{column.name}"))'
    return bool(_values(database, f'SELECT 1 FROM "{table.name}" WHERE {test} LIMIT 1'))


def _values(database: DuckDBPyConnection, sql: str) -> list[str]:
    return [literal(shorten(show(value), 60)) for (value,) in database.execute(sql).fetchall()]
