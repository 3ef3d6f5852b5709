import base64
from xml.etree import ElementTree

import pytest
from file_samples import attached, use

from react_ui.tools.files.plot import plot

TABLE = """\
day,month,shop,units,price
2024-03-01,Mar,北京,3,1.5
2024-01-01,Jan,$5 to $10,4,2.5
2024-02-01,Feb,<b>&_x,5,
2024-04-01,Apr,北京,6,4
"""


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    return attached(tmp_path_factory.mktemp("plot"), TABLE)


def labels(result):
    [picture] = result.pictures
    drawing = ElementTree.fromstring(base64.b64decode(picture.base64))
    return [element.text for element in drawing.iterfind(".//{*}text")]


def test_rows_with_one_label_get_a_bar_each(sales):
    result = use(plot, [sales], sql="SELECT shop, units FROM sales", kind="bar")
    assert {"北京", "北京 (2)", "3", "6"} <= set(labels(result))


def test_months_of_several_years_are_in_order(sales):
    sql = "SELECT m, 1 FROM (VALUES ('Feb 2024'), ('Dec 2023'), ('Jan 2024')) v(m) GROUP BY m"
    assert labels(use(plot, [sales], sql=sql, kind="line"))[:3] == [
        "Dec 2023",
        "Jan 2024",
        "Feb 2024",
    ]


@pytest.mark.parametrize("kind", ["bar", "line"])
@pytest.mark.parametrize("ending", ["", "ORDER BY region", "GROUP BY ALL"])
def test_years_are_labels_and_not_amounts(sales, kind, ending):
    rows = "(2023, 'N', 5), (2024, 'N', 7), (2023, 'S', 6), (2024, 'S', 9)"
    sql = f"SELECT * FROM (VALUES {rows}) v(year, region, sold) {ending}"
    result = use(plot, [sales], sql=sql, kind=kind)
    assert result.pictures[0].caption.endswith("chart of sold by year")
    assert {"2023", "2024", "N", "S"} <= set(labels(result))


@pytest.mark.parametrize("ending", ["", "ORDER BY shop", "ORDER BY shop, x"])
@pytest.mark.parametrize("axis", [["Jan", "Feb", "Mar"], ["Week 9", "Week 10", "Week 11"]])
def test_a_label_that_the_first_series_lacks_keeps_its_place(sales, axis, ending):
    rows = "('{0}', 'A', 1), ('{2}', 'A', 2), ('{0}', 'B', 3), ('{1}', 'B', 4), ('{2}', 'B', 5)"
    sql = f"SELECT x, shop, n FROM (VALUES {rows.format(*axis)}) v(x, shop, n) {ending}"
    assert labels(use(plot, [sales], sql=sql, kind="line"))[:3] == axis


def test_labels_stay_text_and_bars_show_their_values(sales):
    result = use(plot, [sales], sql="SELECT shop, SUM(units) FROM sales GROUP BY shop", kind="bar")
    assert {"北京", "$5 to $10", "<b>&_x", "9", "shop", "total units"} <= set(labels(result))
    assert result.pictures[0].caption == "Bar chart of total units by shop"
    assert "北京 | 9" in result.text


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("", "Jan Feb Mar Apr"),
        ("ORDER BY month", "Jan Feb Mar Apr"),
        ("ORDER BY 2", "Mar Jan Feb Apr"),
    ],
)
def test_months_come_in_the_order_of_the_year_unless_ranked(sales, ending, expected):
    sql = f"SELECT month, SUM(units) FROM sales GROUP BY month {ending}"
    assert labels(use(plot, [sales], sql=sql, kind="line"))[:4] == expected.split()


@pytest.mark.parametrize(
    ("sql", "kind", "caption"),
    [
        ("SELECT day, units, price FROM sales", "line", "Line chart of units, price by day"),
        ("SELECT units, price FROM sales", "scatter", "Scatter chart of price by units"),
        ("SELECT shop, units, price FROM sales", "scatter", "Scatter chart of price by units"),
        ("SELECT units, month FROM sales", "bar", "Bar chart of units by month"),
        ("SELECT month, shop, units FROM sales", "bar", "Bar chart of units by month"),
        ("SELECT price FROM sales", "line", "Line chart of price by row"),
        ("SELECT AVG(price) FROM sales", "bar", "Bar chart of value by column"),
        ("SELECT range x, sin(range) y FROM range(2000)", "scatter", "Scatter chart of y by x"),
    ],
)
def test_the_axes_are_found_from_the_types(sales, sql, kind, caption):
    assert use(plot, [sales], sql=sql, kind=kind).pictures[0].caption == caption


@pytest.mark.parametrize(
    ("sql", "advice"),
    [
        ("SELECT shop FROM sales", "Select a label and a number"),
        ("SELECT shop, units FROM sales, range(30)", "SELECT shop, SUM(units) ... GROUP BY shop"),
        ("SELECT range, 1 FROM range(500)", "500 bars are too many"),
        ("SELECT shop, units FROM sales WHERE units > 99", "No rows match"),
        ("SELECT shop, cost FROM sales", "no column cost"),
    ],
)
def test_a_result_that_makes_no_chart_says_what_would(sales, sql, advice):
    result = use(plot, [sales], sql=sql, kind="bar")
    assert result.failed
    assert advice in result.text
