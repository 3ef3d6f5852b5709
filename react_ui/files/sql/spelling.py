"""Parses a query, and finds the tables and columns that it means, however it spells them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise

import sqlglot
from sqlglot import Token, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from react_ui.errors import InputError
from react_ui.files.content import Column, Table
from react_ui.files.names import name_key
from react_ui.files.sql.draft import Query
from react_ui.files.sql.results import schema_line
from react_ui.files.text import quoted

_LONGEST_NAME = 12  # in tokens
_MOST_APOSTROPHES_TRIED = 12
_SYNTAX = {"select", "from", "where", "limit", "top", "and", "or", "not", "is", "in", "as", "on"}
_BEFORE_A_COLUMN = {"select", "distinct", "where", "and", "or", "group by", "order by", *",(."}
_AFTER_A_COLUMN = {"from", "like", "is", "in", "not", "between", "asc", "desc", "limit", "order by"}
_AFTER_A_COLUMN |= {"<>", "!=", "<=", ">=", "", *",)=<>;"}


def parse(sql: str, tables: Sequence[Table]) -> Query:
    advice = f"Write SQL, such as SELECT * FROM {tables[0].name} LIMIT 5."
    try:
        statements = _statements(sql, tables)
    except ParseError as error:
        if "select" in sql.lower() and error.errors:
            advice = f"The SQL is not valid near {quoted(error.errors[0]['highlight'] or '')}."
        raise InputError(f"{advice} {schema_line(tables)}") from None
    except SqlglotError:
        statements = _with_an_apostrophe(sql, tables)
    statements = [each for each in statements if not isinstance(each, exp.Semicolon)]
    if len(statements) != 1:
        raise InputError(f"Write exactly one SELECT. {schema_line(tables)}")
    [tree] = statements
    if isinstance(tree, exp.Show | exp.Command):
        return Query(tree, list(tables))
    if not isinstance(tree, exp.Query | exp.Describe | exp.Summarize):
        raise InputError(f"{advice} Only SELECT is allowed. {schema_line(tables)}")
    query = _with_tables(tree, tables)
    _resolve_quotes(query)
    return query


def _statements(sql: str, tables: Sequence[Table]) -> list[exp.Expr]:
    return [each for each in sqlglot.parse(_respelt(sql, tables), "duckdb") if each]


def _with_an_apostrophe(sql: str, tables: Sequence[Table]) -> list[exp.Expr]:
    """Told to write an apostrophe twice, a small model says that it will and then does not."""
    readings = []
    for mark in islice(re.finditer(r"\w'", sql), _MOST_APOSTROPHES_TRIED):
        with suppress(SqlglotError):
            readings.append(_statements(f"{sql[: mark.end()]}'{sql[mark.end() :]}", tables))
    if len(readings) != 1:
        raise InputError("A quotation mark is not closed. Write an apostrophe twice: 'O''Neil'.")
    return readings[0]


def _respelt(sql: str, tables: Sequence[Table]) -> str:
    """Mends what would not parse: Unit Price, [Unit Price], `From`, 203-77.csv and TOP 3."""
    outside_strings = enumerate(sql.split("'"))
    source = "'".join(part if at % 2 else part.replace("`", '"') for at, part in outside_strings)
    tokens = sqlglot.tokenize(source, "duckdb")
    words = [source[token.start : token.end + 1] for token in tokens]
    lowered = [" ".join(word.lower().split()) for word in words]
    known = _spellings([column for table in tables for column in table.columns])
    for word, following in pairwise(lowered):  # a name that the query gives is left as it is
        if word == "as" and following not in known.values():
            known.pop(name_key(following), None)
    own = {
        name_key(word) for at, word in enumerate(words) if lowered[at + 1 : at + 3] == ["as", "("]
    }
    parts: list[str] = []
    ending, at = "", 0
    while at < len(tokens):
        before, name, size = lowered[at - 1] if at else "", None, 1
        for size in range(min(_LONGEST_NAME, len(tokens) - at), 0, -1):
            run, after = tokens[at : at + size], "".join(lowered[at + size : at + size + 1])
            text = source[run[0].start : run[-1].end + 1]
            if before in ("from", "join") and (size == 1 or not {*text} & {*" \n),;"}):
                table = _table(text.strip("'\""), tables)
                exact = table and table.name == text.lower()
                name = table.name if table and (exact or name_key(text) not in own) else None
                name = name or (tables[0].name if text.lower() == "table" else None)
            name = name or _column_name(text, run, known, before, after)
            if name:
                break
        if lowered[at] == "top" and not name and before in ("select", "distinct"):
            size = 4 if words[at + 1 : at + 2] == ["("] else 2
            name, ending = " ", " LIMIT " + "".join(words[at + 1 : at + size])
        glued = at and tokens[at - 1].end + 1 == tokens[at].start and not name
        parts.append(" " * (not glued) + (name or words[at]))
        at += size
    return "".join(parts).rstrip("; ") + ending


def _column_name(
    text: str, run: list[Token], known: dict[str, str], before: str, after: str
) -> str | None:
    if text[0] == "[" and text[-1] == "]" and (before in _BEFORE_A_COLUMN or before in "+-*/<>="):
        return known.get(text[1:-1].lower()) or known.get(name_key(text[1:-1]))
    words = text.lower().split()
    if after == "(" or not "".join(words).replace("_", "").isalnum() or text[0].isdigit():
        return None
    name = known.get(text.lower()) or known.get(name_key(text))
    if name and len(run) > 1:
        separate = any(word in known.values() for word in words[:1]) and name != "_".join(words)
        return None if words[0] in _SYNTAX or words[-1] in _SYNTAX or separate else name
    if name and name.endswith("_"):  # named after a keyword, such as from_
        return name if before in _BEFORE_A_COLUMN and after in _AFTER_A_COLUMN else None
    return name if run[0].token_type == TokenType.VAR and after != "." and before != "as" else None


def _spellings(columns: Sequence[Column]) -> dict[str, str]:
    """The more exact a spelling, the later it comes, so that it wins."""
    columns = columns[::-1]
    spellings = {name_key(column.heading): column.name for column in columns}
    spellings |= {name_key(column.name): column.name for column in columns}
    spellings |= {column.heading.lower(): column.name for column in columns}
    spellings |= {column.name: column.name for column in columns}
    spellings.pop("", None)
    return spellings


def _table(text: str, tables: Sequence[Table]) -> Table | None:
    key = name_key(text)
    exact = [table for table in tables if table.name == text.lower()]
    as_written = [table for table in tables if text in table.aliases]
    alike = [table for table in tables if key in map(name_key, (table.name, *table.aliases))]
    worded = [table for table in tables if key == name_key(f"table {table.name}")]
    worded += [table for table in tables if key == name_key(f"{table.name} table")]
    return next(iter(exact + as_written + alike + worded), None) if key else None


def _with_tables(tree: exp.Expr, tables: Sequence[Table]) -> Query:
    """A query on the only table's columns means that table, whatever its FROM says."""
    sources = list(tree.find_all(exp.Table))
    names = {source.name.lower() for source in sources}
    if "sqlite_master" in names or any(each.db == "information_schema" for each in sources):
        return Query(tree, list(tables))
    query = Query(tree, [table for table in tables if table.name in names])
    for column in tree.find_all(exp.Column):
        aliased = any(
            each.alias.lower() == column.table.lower()
            for each in tree.find_all(exp.Table, exp.Subquery, exp.CTE)
        )
        if column.table and not aliased and (table := _table(column.table, query.tables)):
            column.set("table", exp.to_identifier(table.name))
    if query.tables or len(tables) > 1 or tree.find(exp.CTE):
        return query
    guess = Query(tree, list(tables))
    uses_columns = any(map(guess.column, tree.find_all(exp.Column)))
    if isinstance(tree, exp.Select) and not tree.find(exp.From):
        if uses_columns or tree.find(exp.Star):
            tree.from_(exp.table_(tables[0].name), copy=False)
            return guess
    elif (
        uses_columns
        and len(names) == 1
        and all(isinstance(s.this, exp.Identifier) for s in sources)
    ):
        guess.remark(f"There is no table {sources[0].name[:60]}, so {tables[0].name} was used.")
        for source in sources:
            source.replace(exp.table_(tables[0].name, alias=source.alias_or_name))
        return guess
    return query


def _resolve_quotes(query: Query) -> None:
    """Double quotes may hold a heading or a value, and single quotes a column's name."""
    known = _spellings([column for table in query.tables for column in table.columns])
    aliases = {each.alias.lower() for each in query.tree.find_all(exp.Alias)}
    for node in list(query.tree.find_all(exp.Column, exp.Literal)):
        text, parent = node.name, node.parent
        name = known.get(text.lower()) or known.get(name_key(text))
        if isinstance(node, exp.Literal):
            summed = isinstance(parent, exp.AggFunc) and node.arg_key == "this"
            if name and node.is_string and summed:
                node.replace(exp.column(name))
            elif node.is_string and _is_tested_against_a_value(node):
                node.replace(exp.column(name or text, quoted=True))
        elif node.this.args.get("quoted") and text.lower() not in aliases:
            compared = isinstance(parent, exp.Predicate) and node.arg_key != "this"
            is_value = (compared or node.arg_key in ("true", "default")) and not node.text("table")
            if is_value and text.lower() not in known:
                node.replace(exp.Literal.string(text))
            elif name:
                node.set("this", exp.to_identifier(name))


def _is_tested_against_a_value(node: exp.Literal) -> bool:
    """As in WHERE 'Unit Price' = 3, which as written would quietly match no row."""
    test = node.parent
    if not isinstance(test, exp.Predicate) or node.arg_key != "this":
        return False
    others = [each for each in test.iter_expressions() if each is not node]
    return all(isinstance(each, exp.Literal | exp.Null) and each != node for each in others)
