"""Finds the tables and columns that a query means, however it spells or quotes them."""

import re
from collections.abc import Sequence

from react_ui.errors import InputError
from react_ui.files.content import Column, Table
from react_ui.files.names import name_key
from react_ui.files.sql.draft import ARITHMETIC, STRING, Draft

_LEXEME = re.compile(
    r"""'((?:[^']|'')*)'|"((?:[^"]|"")*)"|`([^`]*)`|(?<![\w)\]])\[([^\W\d][^\]\[,']*)\]"""
    r"|--[^\n]*|/\*.*?\*/",
    re.DOTALL,
)
_SYNTAX = re.compile(r"(?:select|from|where|limit|top|and|or|not|is|in|as|on|\w+_by)(?:_|$)")
_BEFORE_A_VALUE = re.compile(
    r"(?:[=<>]|\b(?:I?LIKE|BETWEEN|THEN|ELSE)|\bIN ?\((?:'\d+', ?)*|\bBETWEEN '\d+' AND)\s*$", re.I
)


def resolve_names(sql: str, tables: Sequence[Table]) -> Draft:
    query = Draft("", [])
    _resolve_quotes(query, sql.strip(), tables)
    _resolve_tables(query, tables)
    _resolve_columns(query)
    query.shape = query.shape.rstrip("; \n\t")
    return query


def _resolve_quotes(query: Draft, sql: str, tables: Sequence[Table]) -> None:
    """Any quotes may hold a name as the file spells it, and double quotes may hold a value."""
    known = _spellings([column for table in tables for column in table.columns])
    position = 0
    for match in _LEXEME.finditer(sql):
        query.shape += sql[position : match.start()]
        position = match.end()
        if match.lastindex is None:
            query.shape += " "
            continue
        text, before = match[match.lastindex], query.shape[-200:]
        name = known.get(text.lower()) or known.get(name_key(text))
        is_value = _BEFORE_A_VALUE.search(before) and not sql.startswith(".", position)
        if re.search(r"\b(?:FROM|JOIN)\s*$", before, re.I) and (table := _table(text, tables)):
            query.shape += f" {table.name} "
        elif sql.startswith(".", position) and (table := _table(text, tables)):
            query.shape += table.name
        elif match.lastindex == 1:
            summed = re.search(rf"\b(?:{ARITHMETIC})\($", before, re.I)
            query.shape += name if name and summed else query.string(text.replace("''", "'"))
        elif name and not (is_value and text.lower() not in known):
            query.shape += name
        elif is_value:
            query.shape += query.string(text.replace('""', '"'))
        else:
            query.shape += '"' + text.replace("'", "’") + '"'
    query.shape += sql[position:]
    if re.sub(STRING, "", query.shape).count("'"):
        raise InputError("A quotation mark is not closed. Write an apostrophe twice: 'O''Neil'.")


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
    return next(iter(exact + as_written + alike), None) if key else None


def _resolve_tables(query: Draft, tables: Sequence[Table]) -> None:
    def real_name(match: re.Match[str]) -> str:
        own = re.search(rf"\b{re.escape(match[2])}\s+AS\s*\(", query.shape, re.IGNORECASE)
        table = None if own else _table(match[2], tables)
        if table is None and match[2].lower() == "table" and len(tables) == 1:
            table = tables[0]
        return match[1] + table.name if table else match[0]

    query.shape = re.sub(r"(?i)(\b(?:FROM|JOIN)\s+)([\w.-]+)", real_name, query.shape)
    lowered = query.shape.lower()
    query.tables = [table for table in tables if re.search(_word(table.name), lowered)]
    if not query.tables and len(tables) == 1:
        _assume_table(query, tables[0])


def _assume_table(query: Draft, table: Table) -> None:
    """A query on the only table's columns means that table, whatever its FROM says."""
    query.tables = [table]
    sources = list(re.finditer(r"(?i)\b(?:FROM|JOIN)\b\s*([\w-]+\b(?![.(]))?", query.shape))
    names = {source[1] for source in sources}
    if not sources and (query.columns or re.search(r"\(\*\)|SELECT\s+\*", query.shape, re.I)):
        rest = r"(?i)(?=\s(?:WHERE|GROUP|ORDER|LIMIT)\b|;|$)"
        query.shape = re.sub(rest, f" FROM {table.name}", query.shape, count=1)
    elif len(names) == 1 and (name := names.pop()):
        named = [column.name for column in query.columns]
        if named and name.lower() not in named:
            query.rewrite(rf"(?<![\w']){re.escape(name)}(?![\w'(])", table.name)
            query.remarks.append(f"(There is no table {name[:60]}, so {table.name} was used.)")


def _resolve_columns(query: Draft) -> None:
    """Unit Price and UnitPrice both mean unit_price."""
    columns = [column for table in query.tables for column in table.columns]
    lowered = query.shape.lower()
    taken = {column.name for column in columns} | {table.name for table in query.tables}
    for column in sorted(columns, key=lambda column: -len(column.name)):
        words = column.name.split("_")
        if words[0] not in lowered:
            continue
        if words[1:] == [""]:  # named after a keyword, such as from_
            before = r"((?:[,(.]|\b(?:SELECT|DISTINCT|WHERE|AND|OR|BY)\s)\s*)"
            after = r"(?=\s*(?:[,)=<>!;]|$|(?:FROM|LIKE|IS|IN|BETWEEN|ASC|DESC|LIMIT|ORDER)\b))"
            query.rewrite(rf"{before}{words[0]}\b{after}", rf"\g<1>{column.name}")
        if len(words) > 1 and all(words) and "".join(words) not in taken:
            spelt = "[ _]?" if taken.isdisjoint(words) and not _SYNTAX.match(column.name) else "_?"
            query.rewrite(
                rf"(?<![\w\"']){spelt.join(map(re.escape, words))}\b(?![(\"])", column.name
            )


def _word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"
