"""Reads sloppy SQL as it was meant, wherever there is only one thing that it can mean."""

import re
from collections.abc import Sequence

from react_ui.errors import InputError
from react_ui.files.content import Column, Table
from react_ui.files.sql.draft import ARITHMETIC, STRING, Draft
from react_ui.files.sql.spelling import resolve_names
from react_ui.files.tables.dates import read_date
from react_ui.files.tables.numbers import is_missing, read_number

_COMPARISON = r"(?:<=|>=|<>|!=|==?|<|>)"
_EXTREME = r"(?:MAX|MIN)\(\s*(?P<of>\w+)\s*\)"
_SORTED_BY = r"\bORDER\s+BY\s+(?:[\w. ]+,\s*)*"


def repair(sql: str, tables: Sequence[Table]) -> Draft:
    query = resolve_names(sql, tables)
    _translate_idioms(query)
    for column in query.columns:
        name = rf"(?<![\w.'\"])(?:\w+\.)?{re.escape(column.name)}(?![\w.'\"]|\s*\()"
        query.rewrite(rf"({name})\s+BETWEEN\s*('\d+')\s*AND\s*('\d+')", r"(\1 >= \2 AND \1 <= \3)")
        if column.doubt:
            _refuse_if_compared(query, column, name)
        if column.numeric:
            _use_as_number(query, column, name)
        if column.clock:
            _use_as_time(query, column, name)
        if column.named_dates and re.search(
            rf"(?i)(?:{_SORTED_BY}|M(?:AX|IN)\(){name}", query.shape
        ):
            query.remarks.append(
                f"({column.name} is text, so it was sorted by letter and not by time."
                " ORDER BY rowid gives the order of the file.)"
            )
        _fit_values(query, column, name)
    return query


def _translate_idioms(query: Draft) -> None:
    """From other databases, and the usual ways of asking for the row with the largest value."""
    query.rewrite(r"(?s)^SELECT\s+TOP\s*\(?(\d+)\)?\s([^;]*)", r"SELECT \2 LIMIT \1")
    query.rewrite(r"\bLIMIT\s+(\d+)\s*,\s*(\d+)", r"LIMIT \2 OFFSET \1")
    query.rewrite(
        rf"(?P<from>FROM\s+\w+)\s+WHERE\s+(?P<left>\w+)\s*=\s*(?P<extreme>{_EXTREME})$",
        r"\g<from> WHERE \g<left> = (SELECT \g<extreme> \g<from>)",
    )
    if not re.search(r"\b(?:GROUP|ORDER|LIMIT|JOIN|UNION)\b", query.shape, re.IGNORECASE):
        query.rewrite(
            rf"^SELECT\s+(?P<others>(?:\w+\s*,\s*)+)(?P<extreme>{_EXTREME})"
            r"(?P<rest>(?:\s+AS\s+\w+)?\s+FROM\s[^;]*)$",
            r"SELECT \g<others>\g<of>\g<rest> QUALIFY \g<of> = \g<extreme> OVER ()",
        )


def _refuse_if_compared(query: Draft, column: Column, name: str) -> None:
    uses = (
        rf"{name}\s*(?:[<>+*/:-]|BETWEEN\b)|[<>+*/-]\s*{name}|\bORDER\s+BY\b[^)]*?{name}"
        rf"|(?<!count)\((?!\s*SELECT\b)[^()]*?{name}\s*(?:[,)]|AS\b)"
        rf"|{name}\s*(?:=|I?LIKE)\s*{STRING}"
    )
    for match in re.finditer(uses, query.shape, re.IGNORECASE):
        if not match[1] or re.match(r"%?\d{4}-", query.strings[int(match[1])]):
            raise InputError(f"Tell the user that the file must be fixed: {column.doubt}")


def _use_as_number(query: Draft, column: Column, name: str) -> None:
    """As text, "10" sorts before "9" and nothing adds up."""

    def convert(before: str, after: str) -> bool:
        pattern = rf"(?P<before>{before})(?P<name>{name})(?={after})"
        return query.rewrite(pattern, r"\g<before>number(\g<name>)")

    def unquoted(match: re.Match[str]) -> str:
        found = read_number(query.strings[int(match[2])])
        return match[1] + found.with_point if found and found.with_point else match[0]

    query.shape = re.sub(rf"(?i)({name}\s*[<>]=?\s*){STRING}", unquoted, query.shape)
    number = r"\s*(?:-?\d|(?:\(\s*SELECT\s+)?(?:MAX|MIN|AVG)\b)"
    computed = [
        convert(rf"\b(?:{ARITHMETIC})\s*\(\s*", ""),
        convert(r"\bCAST\s*\(\s*", r"\s+AS\s+(?!VARCHAR|TEXT|CHAR|STRING)"),
        convert("", rf"\s*(?:[<>]=?|BETWEEN\b)(?:{number}|\s*\(\s*SELECT\s+{name})"),
        convert("", r"\s*(?:[-+*/]|::(?!VARCHAR|TEXT))"),
        convert(r"[\w)]\s*[-+*/]\s*", ""),
    ]
    convert("", rf"\s*(?:==?|<>|!=|(?:NOT\s+)?IN\s*\(){number}")
    _sort_by("number", query, column, name)
    # Once one side is a number, DuckDB will not compare it with text.
    query.rewrite(rf"(number\({name}\)\s*[<>]=?\s*\(\s*SELECT\s+)({name})", r"\1number(\2)")
    if any(computed) and column.left_out:
        query.remarks.append(f"(Left out of {column.name} as not numbers: {column.left_out}.)")


def _use_as_time(query: Draft, column: Column, name: str) -> None:
    """As text, "10:02" sorts before "9:05"."""
    query.rewrite(rf"\b(MAX|MIN)\(\s*({name})\s*\)", r"arg_\1(\2, clock(\2))")
    query.rewrite(rf"({name})\s*([<>]=?)\s*('\d+')", r"clock(\1) \2 clock(\3)")
    _sort_by("clock", query, column, name)


def _sort_by(macro: str, query: Draft, column: Column, name: str) -> None:
    if not re.search(rf"(?i)\bAS\s+{re.escape(column.name)}\b", query.shape):  # else it is a result
        query.rewrite(rf"({_SORTED_BY})({name})", rf"\1{macro}(\2)")


def _fit_values(query: Draft, column: Column, name: str) -> None:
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
        # A month is all of its days, and a day is all of its hours.
        whole = r"\d{4}(?:-\d\d)?" + r"(?:-\d\d)?" * (column.type == "timestamp")
        if dated and moment and moment.day_first and moment.day_first == moment.month_first:
            text = str(moment.day_first).removesuffix(" 00:00:00")
        if dated and re.fullmatch(whole, text):
            return re.sub(
                name, rf"left(\g<0>::VARCHAR, {len(text)})", match[1], count=1, flags=re.I
            ) + query.string(text)
        return match[1] + query.string(text)

    query.shape = re.sub(rf"(?i)({name}\s*{_COMPARISON}\s*){STRING}", fitted, query.shape)
    if column.type in ("date", "timestamp"):
        query.rewrite(rf"({name})(\s*{_COMPARISON}\s*\d{{4}})(?![\d/-])", r"year(\1)\2")
    if column.type != "text":
        query.rewrite(rf"({name})(?=\s+(?:NOT\s+)?I?LIKE\b)", r"\1::VARCHAR")
        query.rewrite(rf"\b(SUBSTR|SUBSTRING|LEFT|REPLACE)\(\s*({name})", r"\1(\2::VARCHAR")
