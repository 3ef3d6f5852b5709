"""Reads sloppy SQL as it was meant, wherever there is only one thing that it can mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from react_ui.files.content import Column, Table
from react_ui.files.names import name_key
from react_ui.files.sql.database import literal
from react_ui.files.tables.dates import read_date
from react_ui.files.tables.numbers import is_missing, read_number
from react_ui.settings import InputError

# While the query is repaired, each string stands as '0', '1' and so on, out of the patterns' way.
STRING = r"'(\d+)'"
QUALIFIER = r"(?:\w+\.)?"
_LEXEME = re.compile(
    r"""'((?:[^']|'')*)'|"((?:[^"]|"")*)"|`([^`]*)`|(?<![\w)\]])\[([^\W\d][^\]\[,']*)\]"""
    r"|--[^\n]*|/\*.*?\*/",
    re.DOTALL,
)
_BEFORE_A_VALUE = re.compile(
    r"(?:[=<>]|\b(?:I?LIKE|BETWEEN|THEN|ELSE)|\bIN ?\((?:'\d+', ?)*|\bBETWEEN '\d+' AND)\s*$", re.I
)
_COMPARISON = r"(?:<=|>=|<>|!=|==?|<|>)"
_ARITHMETIC = "SUM|AVG|MIN|MAX|MEDIAN|MEAN|STDDEV|ROUND|ABS"


@dataclass
class Repaired:
    shape: str  # the query without its strings
    strings: list[str]
    tables: list[Table] = field(default_factory=list)  # those that it names
    remarks: list[str] = field(default_factory=list)  # repairs that bear on the result

    @property
    def sql(self) -> str:
        return re.sub(STRING, lambda match: literal(self.strings[int(match[1])]), self.shape)

    @property
    def columns(self) -> list[Column]:
        """Those that it names."""
        words = set(re.findall(r"\w+", self.shape.lower()))
        found = {each.name: each for table in reversed(self.tables) for each in table.columns}
        return [column for name, column in found.items() if name in words]

    def string(self, text: str) -> str:
        self.strings.append(text)
        return f"'{len(self.strings) - 1}'"

    def rewrite(self, pattern: str, replacement: str) -> bool:
        self.shape, count = re.subn(pattern, replacement, self.shape, flags=re.IGNORECASE)
        return count > 0


def repair(sql: str, tables: Sequence[Table]) -> Repaired:
    query = Repaired("", [])
    _resolve_quotes(query, sql.strip(), tables)
    _resolve_tables(query, tables)
    _resolve_columns(query)
    query.rewrite(r"(?s)^SELECT\s+TOP\s*\(?(\d+)\)?\s([^;]*)", r"SELECT \2 LIMIT \1")
    query.rewrite(r"\bLIMIT\s+(\d+)\s*,\s*(\d+)", r"LIMIT \2 OFFSET \1")
    for column in query.columns:
        name = rf"(?<![\w.'\"]){QUALIFIER}{re.escape(column.name)}(?![\w.'\"]|\s*\()"
        if column.doubt:
            _refuse_if_compared(query, column, name)
        if column.decimal_mark:
            _use_as_number(query, column, name)
        _fit_values(query, column, name)
    return query


def _resolve_quotes(query: Repaired, sql: str, tables: Sequence[Table]) -> None:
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
            summed = re.search(rf"\b(?:{_ARITHMETIC})\($", before, re.I)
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
    spellings: dict[str, str] = {}
    for spell in (
        lambda column: column.name,
        lambda column: column.heading.lower(),
        lambda column: name_key(column.name),
        lambda column: name_key(column.heading),
    ):
        for column in columns:
            spellings.setdefault(spell(column), column.name)
    spellings.pop("", None)
    return spellings


def _table(text: str, tables: Sequence[Table]) -> Table | None:
    key = name_key(text)
    exact = [table for table in tables if table.name == text.lower()]
    as_written = [table for table in tables if text in table.aliases]
    alike = [table for table in tables if key in map(name_key, (table.name, *table.aliases))]
    return next(iter(exact + as_written + alike), None) if key else None


def _resolve_tables(query: Repaired, tables: Sequence[Table]) -> None:
    def real_name(match: re.Match[str]) -> str:
        own = re.search(rf"\b{re.escape(match[2])}\s+AS\s*\(", query.shape, re.IGNORECASE)
        table = None if own else _table(match[2], tables)
        if table is None and match[2].lower() == "table" and len(tables) == 1:
            table = tables[0]
        return match[1] + table.name if table else match[0]

    query.shape = re.sub(r"(?i)(\b(?:FROM|JOIN)\s+)([\w.-]+)", real_name, query.shape)
    lowered = query.shape.lower()
    query.tables = [table for table in tables if re.search(_word(table.name), lowered)]
    if not query.tables and len(tables) == 1 and not re.search(r"\bfrom\b", lowered):
        query.tables = list(tables)
        if query.columns or "*" in re.findall(r"[(\s](\*)(?:\)|\s*$|\s+where)", lowered):
            rest = r"(?=\s(?:WHERE|GROUP|ORDER|LIMIT)\b|;|$)"
            query.shape = re.sub(rest, f" FROM {tables[0].name}", query.shape, count=1, flags=re.I)


def _resolve_columns(query: Repaired) -> None:
    """Unit Price and UnitPrice both mean unit_price."""
    columns = [column for table in query.tables for column in table.columns]
    taken = {each.name for each in (*columns, *query.tables)}
    for column in sorted(columns, key=lambda column: -len(column.name)):
        words = column.name.split("_")
        if len(words) > 1 and all(words) and "".join(words) not in taken:
            spelt = "[ _]?" if taken.isdisjoint(words) else "_?"
            query.rewrite(
                rf"(?<![\w\"']){spelt.join(map(re.escape, words))}\b(?![(\"])", column.name
            )


def _word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"


def _refuse_if_compared(query: Repaired, column: Column, name: str) -> None:
    uses = (
        rf"{name}\s*(?:[<>+*/:-]|BETWEEN\b)|[<>+*/-]\s*{name}|\bORDER\s+BY\b[^)]*?{name}"
        rf"|(?<!count)\((?!\s*SELECT\b)[^()]*?{name}\s*(?:[,)]|AS\b)"
        rf"|{name}\s*(?:=|I?LIKE)\s*{STRING}"
    )
    for match in re.finditer(uses, query.shape, re.IGNORECASE):
        if not match[1] or re.match(r"%?\d{4}-", query.strings[int(match[1])]):
            raise InputError(f"Tell the user that the file must be fixed: {column.doubt}")


def _use_as_number(query: Repaired, column: Column, name: str) -> None:
    """As text, "10" sorts before "9" and nothing adds up."""
    number = r"number(\g<name>)" if column.decimal_mark == "." else r"number(\g<name>, mark := {})"
    number = number.format(query.string(","))
    name = f"(?P<name>{name})"
    computed = [
        query.rewrite(rf"\b(?P<by>{_ARITHMETIC}|CAST)\s*\(\s*{name}", rf"\g<by>({number}"),
        query.rewrite(
            rf"{name}(?=\s*(?:{_COMPARISON}|BETWEEN\b)\s*(?:-?\d|\(\s*SELECT\s+M))", number
        ),
        query.rewrite(rf"{name}(?=\s*(?:[-+*/]|::))", number),
        query.rewrite(rf"(?P<by>[\w)]\s*[-+*/]\s*){name}", rf"\g<by>{number}"),
    ]
    query.rewrite(rf"(?P<by>\bORDER\s+BY\s+(?:[\w. ]+,\s*)*){name}", rf"\g<by>{number}")
    if any(computed) and column.left_out:
        query.remarks.append(f"(Left out of {column.name} as not numbers: {column.left_out}.)")


def _fit_values(query: Repaired, column: Column, name: str) -> None:
    """The file's values were made plain, so a value spelt as in the file must be too."""

    def fitted(match: re.Match[str]) -> str:
        text = query.strings[int(match[2])]
        absent = text.upper() in ("", "N/A") if column.type == "text" else is_missing(text)
        if absent and (operator := re.search(r"(!=|<>|(?<![<>])==?)\s*$", match[1])):
            negation = "" if operator[1][0] == "=" else " NOT"
            return f"{match[1][: operator.start()]} IS{negation} NULL"
        moment, number = read_date(text), read_number(text)
        if column.type in ("integer", "number") and number and number.with_point:
            return match[1] + number.with_point
        dated = column.type in ("date", "timestamp") or column.dated
        if dated and moment and moment.day_first and moment.day_first == moment.month_first:
            text = str(moment.day_first).removesuffix(" 00:00:00")
        return match[1] + query.string(text)

    for operator in (rf"{_COMPARISON}|BETWEEN\b", r"BETWEEN\s*\S+\s+AND\b"):
        pattern = rf"({name}\s*(?:{operator})\s*){STRING}"
        query.shape = re.sub(pattern, fitted, query.shape, flags=re.IGNORECASE)
    if column.type != "text":
        query.rewrite(rf"({name})(?=\s+(?:NOT\s+)?I?LIKE\b)", r"\1::VARCHAR")
        query.rewrite(rf"\b(SUBSTR|SUBSTRING|LEFT|REPLACE)\(\s*({name})", r"\1(\2::VARCHAR")
