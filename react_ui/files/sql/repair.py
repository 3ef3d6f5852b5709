"""Reads sloppy SQL as it was meant, wherever there is only one thing that it can mean."""

import re
from collections.abc import Sequence

from sqlglot import exp

from react_ui.errors import InputError
from react_ui.files.content import Column, Table
from react_ui.files.dates import read_date
from react_ui.files.numbers import is_missing, read_number
from react_ui.files.sql.draft import EQUALITY, EXTREMES, RANKING, SUMS, Query, call, wrap
from react_ui.files.sql.spelling import parse
from react_ui.files.sql.times import use_times

_ARITHMETIC = (
    *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Neg, exp.Round, exp.Abs),
    *(*SUMS, *EXTREMES, exp.Stddev, exp.StddevPop, exp.StddevSamp, exp.Variance, exp.Corr),
)
_MIRRORED: dict[type, type] = {exp.GT: exp.LT, exp.LT: exp.GT, exp.GTE: exp.LTE, exp.LTE: exp.GTE}
_ON_TEXT = (exp.Like, exp.ILike, exp.Substring, exp.Left, exp.Right, exp.Replace)
_HARMLESS = (
    exp.Select,
    exp.Alias,
    exp.Count,
    exp.Distinct,
    exp.Group,
    exp.Is,
    exp.Lower,
    exp.Upper,
)


def repair(sql: str, tables: Sequence[Table]) -> Query:
    query = parse(sql, tables)
    _translate_idioms(query)
    _group_by_what_is_fixed(query)
    _keep_headings(query)
    _spell_out(query)
    if query.tree.find(exp.AggFunc, exp.Ordered, exp.Window):  # it works on several rows
        query.mention_doubtful_rows()
    for node in list(query.tree.find_all(exp.Column)):
        if (column := query.column(node)) and not _is_result(node):
            _fit(query, node, column)
    use_times(query)
    return query


def _translate_idioms(query: Query) -> None:
    """The usual wrong ways of asking for the row with the largest value."""
    select = query.tree
    if not isinstance(select, exp.Select) or not (source := select.args.get("from_")):
        return
    where = select.args.get("where")
    if where and isinstance(where.this, exp.EQ) and isinstance(where.this.right, EXTREMES):
        inner = exp.select(where.this.right.copy()).from_(source.this.copy())
        where.this.right.replace(inner.subquery())
    *others, last = [each.unalias() for each in select.expressions] or [exp.Null()]
    simple = not any(map(select.args.get, ("group", "order", "limit", "joins")))
    plain = others and all(isinstance(each, exp.Column) for each in [*others, last.this])
    if simple and isinstance(last, EXTREMES) and plain:
        select.qualify(last.this.eq(exp.Window(this=last.copy(), over="OVER")), copy=False)
        last.replace(last.this)


def _group_by_what_is_fixed(query: Query) -> None:
    """SELECT rep, SUM(amount) ... WHERE rep = 'Ann' can only mean one group."""
    select = query.tree
    if not isinstance(select, exp.Select) or select.args.get("group") or select.find(exp.Or):
        return
    where, items = select.args.get("where"), [each.unalias() for each in select.expressions]
    tests = where.find_all(exp.EQ) if where else ()
    fixed = {test.this for test in tests if isinstance(test.expression, exp.Literal)}
    labels = [each for each in items if not isinstance(each, exp.AggFunc)]
    if 0 < len(labels) < len(items) and fixed.issuperset(labels):
        select.group_by(*(each.copy() for each in labels), copy=False)


def _keep_headings(query: Query) -> None:
    """A result is headed as it was asked for, and not as it was repaired."""
    for item in query.tree.expressions if isinstance(query.tree, exp.Select) else ():
        if (
            not isinstance(item, exp.Alias | exp.Column | exp.Columns)
            and item.find(exp.Column)
            and not item.is_star
        ):
            heading = item.sql("duckdb", normalize_functions="lower", comments=False)
            wrap(item, exp.Alias(alias=exp.to_identifier(heading, quoted=True)))


def _spell_out(query: Query) -> None:
    """Leaves each test of a column as `column operator value`, and no sort by position."""
    for node in list(query.tree.find_all(exp.Between, exp.In, *RANKING, *EQUALITY, exp.Ordered)):
        subject, select = node.this, node.parent and node.parent.parent
        if isinstance(node, exp.Between) and query.column(subject):
            both = subject >= node.args["low"], subject <= node.args["high"]
            node.replace(exp.paren(exp.and_(*both)))
        elif isinstance(node, exp.In) and query.column(subject) and node.expressions:
            node.replace(exp.paren(exp.or_(*map(subject.eq, node.expressions))))
        elif isinstance(subject, exp.Literal) and query.column(node.expression):
            mirrored = _MIRRORED.get(type(node), type(node))
            node.replace(mirrored(this=node.expression, expression=subject))
        elif isinstance(node, exp.Ordered) and subject.is_int and isinstance(select, exp.Select):
            items = [] if select.is_star else select.expressions
            for item in items[int(subject.name) - 1 :][:1]:
                if item.find(exp.Column):
                    subject.replace(item.unalias().copy())


def _is_result(node: exp.Column) -> bool:
    """Whether it sorts by something that the query has worked out and given a column's name."""
    select = node.parent_select
    named = [each for each in select.expressions if each.alias == node.name] if select else []
    computed = any(not isinstance(each.unalias(), exp.Column) for each in named)
    return computed and isinstance(node.parent, exp.Ordered)


def _fit(query: Query, node: exp.Column, column: Column) -> None:
    use, value = node.parent, None
    while isinstance(use, exp.Paren | exp.Coalesce | exp.If | exp.Case):
        use = use.parent
    assert use
    if isinstance(use, (*RANKING, *EQUALITY, exp.Like, exp.ILike)) and use.this is node:
        value = use.expression if isinstance(use.expression, exp.Literal) else None
    for caution in column.cautions:
        query.remark(caution)
    matched = isinstance(use, (*EQUALITY, exp.Like, exp.ILike))
    as_written = matched and not (value and re.match(r"%?\d{4}-", value.name))
    if column.doubt and not (as_written or isinstance(use, _HARMLESS)):
        raise InputError(f"Tell the user that the file must be fixed: {column.doubt}", "ambiguous")
    if value and isinstance(use, EQUALITY) and _means_no_value(value.name, column):
        absent = node.is_(exp.Null())
        use.replace(exp.paren(absent if isinstance(use, exp.EQ) else absent.not_()))
        return
    if column.unit == "%":
        _explain_percent(query, column, use, value)
    if isinstance(use, _ON_TEXT) and column.type != "text" and node.arg_key == "this":
        wrap(node, exp.Cast(to=exp.DataType.build("text")))
    elif column.type in ("integer", "number") and value:
        _make_number(value)
    elif (column.type in ("date", "timestamp") or column.dated) and value:
        _fit_date(node, column, value)
    elif column.numeric:
        _use_as_number(query, node, column, use, value)
    elif column.named_dates and isinstance(use, (exp.Ordered, *EXTREMES)):
        query.remark(
            f"{column.name} is text, so it was sorted by letter and not by time."
            " ORDER BY rowid gives the order of the file."
        )
    elif column.case_clashes and value and value.name.strip("%") not in column.case_clashes:
        wrap(node, exp.Collate(expression=exp.var("NOCASE")))
    elif matched or query.tree.find(exp.Group, exp.Distinct):
        # TT and Tt are codes, but North and north are more likely a slip.
        words = any(len(text) > 2 for text in column.case_clashes)
        if words and not isinstance(use, exp.Lower | exp.Upper):
            query.remark(f"{column.case_note} lower({column.name}) makes them one.")


def _means_no_value(text: str, column: Column) -> bool:
    return text.upper() in ("", "N/A") if column.type == "text" else is_missing(text)


def _explain_percent(
    query: Query, column: Column, use: exp.Expr, value: exp.Literal | None
) -> None:
    if value and value.is_number and 0 < float(value.name) < 1 and column.type == "integer":
        share, percent = value.name, f"{float(value.name) * 100:.10g}"
        value.set("this", percent)
        query.remark(f"{column.name} is in percent, so {share} was read as {percent}.")
    elif (value and value.is_number and 0 < float(value.name) < 1) or (
        isinstance(use, exp.Mul | exp.Sub | exp.Add) and "100" not in query.sql
    ):
        query.remark(f"{column.name} is in percent: 15 means 15%. For a share, divide it by 100.")


def _make_number(value: exp.Literal) -> None:
    """The file's values were made plain, so a value spelt as in the file must be too."""
    if value.is_string and (number := read_number(value.name)) and number.with_point:
        value.replace(exp.Literal.number(number.with_point))


def _fit_date(node: exp.Column, column: Column, value: exp.Literal) -> None:
    text = value.name
    moment = read_date(text)
    if moment and (days := {moment.day_first, moment.month_first} - {None}) and len(days) == 1:
        text = str(days.pop()).removesuffix(" 00:00:00")
    # A month is all of its days, and a day is all of its hours.
    if re.fullmatch(r"\d{4}(?:-\d\d)?" + r"(?:-\d\d)?" * (column.type == "timestamp"), text):
        as_text = wrap(node, exp.Cast(to=exp.DataType.build("text")))
        wrap(as_text, exp.Left(expression=exp.Literal.number(len(text))))
    value.replace(exp.Literal.string(text))


def _use_as_number(
    query: Query, node: exp.Column, column: Column, use: exp.Expr, value: exp.Literal | None
) -> None:
    """As text, "10" sorts before "9" and nothing adds up."""
    if value and isinstance(use, RANKING):
        _make_number(value)
    others = [each for each in use.iter_expressions() if each is not node]
    with_text = any(each.is_string for each in others)
    computed = (
        isinstance(use, _ARITHMETIC)
        or (isinstance(use, exp.Cast) and use.to.is_type(*exp.DataType.NUMERIC_TYPES))
        or (isinstance(use, RANKING) and not with_text)
        or _is_compared_result(use)
    )
    with_number = any(each.is_number or each.find(exp.AggFunc) for each in others)
    if computed or isinstance(use, exp.Ordered) or (isinstance(use, EQUALITY) and with_number):
        call("number", node)
    if computed and column.left_out:
        query.remark(f"Left out of {column.name} as not numbers: {column.left_out}.")


def _is_compared_result(use: exp.Expr) -> bool:
    """As in WHERE n > (SELECT n ...). DuckDB will not compare a number with text."""
    subquery = use.parent if isinstance(use, exp.Select) else None
    return isinstance(subquery, exp.Subquery) and isinstance(subquery.parent, RANKING)
