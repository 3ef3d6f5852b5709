"""A cell means what its user sees."""

import pytest
from file_samples import LIBREOFFICE, ask, attached, saved, workbook
from refusals import refused

from react_ui.files import attach, preview

STAFF = """\
year | name | zip | share | hours | start | pay | bonus
2023 | Ann | 02134 | 95 | 37:30:00 | 9:05:00 | 120 | 500
2023 | Bob | 10001 | 60 | 8:00:00 | 13:15:00 | 275 | NULL
2024 | Cy | 00501 | 85.5 | 20:00:00 | 11:30:00 | 310 | 70
2024 | Di | 94110 | 7 | 0:45:00 | 8:00:00 | 95 | 30
(4 rows)"""


@pytest.mark.parametrize(
    ("source", "name"), [("xlsx", "xlsx"), ("xlsx", "xlsm"), ("xls", "xls"), ("ods", "ods")]
)
def test_a_workbook_saved_by_libreoffice(source, name):
    file = attach(LIBREOFFICE / f"staff.{source}", f"staff.{name}")
    assert ask(file, "SELECT * FROM staff") == STAFF
    assert preview(file).types[3] == "number, %"
    assert "staff_lists (hidden)" in file.description
    assert "first row only" in ask(file, "SELECT SUM(bonus) FROM staff")


@pytest.fixture(scope="module")
def staff():
    return attach(LIBREOFFICE / "staff.xlsx")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT SUM(hours) FROM staff", "66:15:00"),
        ("SELECT MAX(start) - MIN(start) FROM staff", "5:15:00"),
        ("SELECT name FROM staff WHERE hours > 20.5", "Ann"),
        ("SELECT name FROM staff WHERE start = '1:15 PM'", "Bob"),
        ("SELECT name FROM staff WHERE start BETWEEN '9:30' AND '12:00'", "Cy"),
        ("SELECT COUNT(*) FROM staff WHERE hours > (SELECT AVG(hours) FROM staff)", "2"),
        ("SELECT year FROM staff GROUP BY year HAVING SUM(hours) < '30:00'", "2024"),
        ("SELECT name, SUM(hours) h FROM staff GROUP BY 1 ORDER BY h DESC", "name | h\nAnn | 37"),
        ("SELECT name, SUM(hours) FROM staff GROUP BY 1 ORDER BY 2 DESC", "name | sum(hours)\nAnn"),
        ("SELECT name FROM staff WHERE share > '90%'", "Ann"),
        ("SELECT name FROM staff WHERE zip = '00501'", "Cy"),
        ("SELECT MAX(pay * share) FROM staff", "26505\n(share is in percent: 15 means 15%."),
    ],
)
def test_times_and_shares_are_used_as_they_are_shown(staff, sql, expected):
    reply = ask(staff, sql)
    assert reply.startswith(expected) if "\n" in expected else reply == expected


def sheet(folder, rows, formats=(), merged=()):
    book = workbook(S=rows)
    for cell, code in dict(formats).items():
        book["S"][cell].number_format = code
    for cells in merged:
        book["S"].merge_cells(cells)
    return attached(folder, saved(book), "t.xlsx")


def test_a_fraction_is_compared_with_whole_percentages_as_one(tmp_path):
    file = sheet(tmp_path, [["off"], [0.07], [0.2]], {"A2": "0%", "A3": "0%"})
    assert ask(file, "SELECT off FROM t WHERE off > 0.15").startswith("20\n(off is in percent")


def test_a_percent_sign_that_is_only_text_changes_nothing(tmp_path):
    file = sheet(tmp_path, [["off"], [7], [20]], {"A2": '0"%"', "A3": r"0\%"})
    assert ask(file, "SELECT SUM(off) FROM t") == "27"


def test_amounts_in_two_currencies_are_not_added(tmp_path):
    file = sheet(tmp_path, [["n"], [5], [7]], {"A2": '"$"0.00', "A3": "0.00 [$€-407]"})
    assert "one unit" in ask(file, "SELECT SUM(n) FROM t")


def test_a_merged_label_covers_its_rows(tmp_path):
    rows = [[], [None, "team", "n"], [None, "A", 1], [None, None, 2], [None, "B", 4]]
    assert (
        ask(sheet(tmp_path, rows, merged=["B3:B4"]), "SELECT SUM(n) FROM t WHERE team = 'A'") == "3"
    )


def test_a_header_of_merged_cells_is_joined(tmp_path):
    rows = [["Name", "Term 1", None], [None, "Art", "Maths"], ["Ann", 4, 7], ["Bob", 9, 5]]
    file = sheet(tmp_path, rows, merged=["A1:A2", "B1:C1"])
    assert preview(file).columns == ("name", "term_1_art", "term_1_maths")


@pytest.mark.parametrize(
    ("formula", "is_data"),
    [
        ("=SUM(B2:B4)", False),
        ("=STDEV($B$2:$B$4)", False),
        ("=B2+B3-B4", False),
        ("=SUBTOTAL(109,Costs[n])", False),
        ("=SUM(B2:B4)*0.2", True),
        ("=B4+1", True),
        ("=SUM(Other!B2:B4)", True),
        ("=SUM(F2:F4)", True),
    ],
)
def test_a_formula_shows_whether_its_row_sums_up_the_others(tmp_path, formula, is_data):
    file = sheet(tmp_path, [["a", "n"], ["x", 4], ["y", 7], ["z", 9], ["w", formula]])
    assert ask(file, "SELECT COUNT(*) FROM t") == str(3 + is_data)
    assert ("saved without its result" in ask(file, "SELECT SUM(n) FROM t")) == is_data


def test_a_hidden_sheet_is_never_the_main_table(tmp_path):
    book = workbook(Cover=[["Hello"]], Old=[["a", "n"], ["x", 4]])
    book["Old"].sheet_state = "hidden"
    with refused("empty", "hidden"):
        attached(tmp_path, saved(book), "t.xlsx")
