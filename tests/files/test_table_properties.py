import csv
import io
import tempfile
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui.errors import InputError
from react_ui.files.content import Column, Table
from react_ui.files.dates import read_date
from react_ui.files.documents.load import load_document
from react_ui.files.documents.terms import terms
from react_ui.files.numbers import read_number
from react_ui.files.sql.repair import repair
from react_ui.files.tables.blocks import split
from react_ui.files.tables.grid import Sheet, read_grid
from react_ui.files.tables.layout import lay_out
from react_ui.files.tables.load import load_tables

quick = settings(derandomize=True, deadline=None, max_examples=200, database=None)
slow = settings(quick, max_examples=40)


def stored_rows(text):
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "in.csv")
        path.write_text(text, encoding="utf-8")
        table, *_ = load_tables(path, path.name, Path(name), {})
        return list(csv.reader(io.StringIO(table.csv.read_text(encoding="utf-8"))))[1:]


def spelt(amount, group, mark):
    return f"{amount:,.2f}".translate(str.maketrans({",": group, ".": mark}))


amounts = st.decimals(-(10**9), 10**9, places=2)
styles = st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ","), ("", ".")])


@quick
@given(amounts, styles, st.sampled_from(["{}", "${}", "{} €", "USD {}", "{}%"]))
def test_a_number_is_read_in_any_style(amount, style, dress):
    number = read_number(dress.format(spelt(amount, *style)))
    assert Decimal(number.with_point if style[1] == "." else number.with_comma) == amount
    assert number.mark == style[1]


@quick
@given(
    st.dates().filter(lambda day: day.year >= 1000),
    st.sampled_from(["%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%d %B %Y", "%a, %b %d, %Y", "%d-%b-%Y"]),
)
def test_a_date_is_read_in_any_style(day, style):
    assert read_date(day.strftime(style)).day_first.date() == day


@slow
@given(st.lists(amounts, min_size=1, max_size=8), styles, st.sampled_from(",;\t|"), st.booleans())
def test_a_table_comes_back_as_it_was_written(values, style, separator, titled):
    output = io.StringIO()
    rows = [[f"item {n}", spelt(value, *style)] for n, value in enumerate(values)]
    csv.writer(output, delimiter=separator).writerows([["Report"]] * titled + [["a", "b"], *rows])
    assert [Decimal(row[1]) for row in stored_rows(output.getvalue())] == values


cells = ["", "", "", "", "a", "b", "Total", "Note: x", "1", "2", "3", "2024", "2024-01-31", "1:30"]
sql_words = [
    *("a", "t", "A b", '"A b"', "s.a", "s.*", "1", "'9:30'", "*", ",", "(", ")", "=", ">", "-"),
    *("SUM(t)", "MAX(a)", "MAX(", "FROM s", "WHERE", "ORDER BY", "IN", "AS", "TOP", "[", "]"),
]
pieces = [
    "1",
    "0",
    "234",
    ",",
    ",",
    ";",
    ".",
    "\n",
    "\n",
    '"',
    "Total",
    "a",
    " ",
    "$",
    "-",
    "/",
    "e",
    "²",
    "٣",
]


@settings(quick, max_examples=80)
@given(st.lists(st.sampled_from(pieces), min_size=1, max_size=40).map("".join))
def test_any_text_gives_a_table_or_a_message(text):
    try:
        assert len({len(row) for row in stored_rows(text)}) == 1
    except InputError as error:
        assert str(error).endswith(".")


@quick
@given(st.lists(st.lists(st.sampled_from(cells), min_size=4, max_size=4), min_size=1, max_size=12))
def test_every_row_of_any_sheet_is_a_header_or_data_or_reported(rows):
    whole = read_grid(Sheet(enumerate([row[:] for row in rows], 1)))
    found = set()
    for grid in split(whole) if whole else ():
        before = set(grid.numbers)
        lay_out(grid)
        assert len(before - set(grid.numbers) - set(grid.verdicts)) <= 2
        found |= before
    assert found == {number for number, row in enumerate(rows, 1) if any(row)}


@settings(quick, max_examples=300)
@given(st.lists(st.sampled_from(sql_words), max_size=10).map(" ".join))
def test_any_sql_is_repaired_or_refused_with_a_message(text):
    columns = (Column("a", "A b", "text", numeric=True), Column("t", "t", "text", clock="long"))
    with suppress(InputError):
        assert repair(f"SELECT {text}", [Table("s", columns, 1, Path())]).sql


@quick
@given(st.text())
def test_repairs_never_change_a_string(text):
    table = Table("t", (Column("unit_price", "", "text", numeric=True),), 1, Path())
    literal = "'" + f"unit price {text}".replace("'", "''") + "'"
    assert repair(f"SELECT {literal} FROM t", [table]).sql == f"SELECT {literal} FROM t"


@slow
@given(
    st.lists(st.sampled_from(["fox ", "End. ", "\n\n", "\n# H\n", "9.5 ", "猫。", "long " * 150]))
)
def test_passages_lose_no_word_and_stay_short(parts):
    text = "Start " + "".join(parts)
    with tempfile.TemporaryDirectory() as name:
        Path(name, "a.txt").write_text(text, encoding="utf-8")
        passages = load_document(Path(name, "a.txt"), "a.txt").passages
    assert terms(" ".join(each.text for each in passages)) == terms(text)
    assert max(len(each.text.encode()) for each in passages) < 600
