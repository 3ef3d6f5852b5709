import threading

import pytest
from file_samples import ask, attached, use

from react_ui.tools.files import query_table as module
from react_ui.tools.files.query_table import query_table
from react_ui.tools.tool import ToolContext, ToolError

TABLE = """\
Pos,Rider Name,From,Unit Price ($),Day,Month
1,José O'Neil,Spain,0.1,2024-01-31,May
2,Ann Lee,Chile,0.2,2024-02-01,April
10,Bo Chan,Spain,"1,250.00",2024-02-09,June
Ret,Dr Cy Young,N/A,,2023-12-24,July
"""
ENDLESS = "SELECT COUNT(*) FROM range(100000000000) WHERE hash(range) = 9"


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    return attached(tmp_path_factory.mktemp("race"), TABLE, "203-77.csv")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT COUNT(*) FROM t_203_77;", "4"),
        ('SELECT COUNT(*) FROM "203-77"', "4"),
        ("SELECT COUNT(*) FROM 203-77.csv", "4"),
        ("SELECT COUNT(*) FROM table_t_203_77", "4"),
        ("SELECT COUNT(*) -- it's all", "4"),
        ('SELECT SUM("Unit Price ($)") FROM t_203_77 WHERE pos IN (1, 2)', "0.3"),
        ("SELECT AVG([Unit Price]) FROM t_203_77", "416.7667"),
        ('SELECT Rider Name FROM t_203_77 WHERE `From` = "chile"', "Ann Lee"),
        ("SELECT from FROM t_203_77 WHERE rider_name LIKE '%o''NEIL'", "Spain"),
        ("SELECT COUNT(*) FROM t_203_77 WHERE from_ = 'SPAIN'", "2"),
        ("SELECT pos FROM t_203_77 WHERE rider_name = 'José O'Neil' AND from_ = 'Spain'", "1"),
        ("SELECT pos FROM t_203_77 WHERE 'Rider Name' = 'Ann Lee'", "2"),
        ("SELECT from_, COUNT(*) FROM t_203_77 WHERE from_ = 'spain'", "Spain | 2"),
        ("SELECT pos FROM t_203_77 WHERE 'Unit Price' BETWEEN 1 AND 2000", "10"),
        ("SELECT pos FROM t_203_77 WHERE 'Chile' IN (from_, month) AND 'a' = 'a'", "2"),
        ("SELECT pos FROM t_203_77 WHERE from_ = 'N/A'", "Ret"),
        ("SELECT pos FROM t_203_77 WHERE unit_price = '$1,250'", "10"),
        ("SELECT TOP 1 pos FROM t_203_77 ORDER BY pos DESC", "10"),
        ("SELECT pos FROM t_203_77 WHERE unit_price = MAX(unit_price)", "10"),
        ("SELECT pos, MIN(day) FROM t_203_77", "pos | day\nRet | 2023-12-24"),
        ("SELECT pos FROM t_203_77 WHERE day = 'February 1, 2024'", "2"),
        ("SELECT COUNT(*) FROM t_203_77 WHERE day LIKE '2024%'", "3"),
        ("SELECT COUNT(*) FROM t_203_77 WHERE day = '2024-02'", "2"),
        ("SELECT COUNT(*) FROM t_203_77 WHERE day BETWEEN '2023' AND '1 Feb 2024'", "3"),
        ("SELECT COUNT(*) FROM t_203_77 WHERE day NOT BETWEEN '2023' AND '1 Feb 2024'", "1"),
        ("SELECT COUNT(*) FROM t_203_77 WHERE day IN ('31 Jan 2024', '2024-02')", "3"),
        ("SELECT pos FROM t_203_77 WHERE unit_price NOT IN ('$1,250', '0.1')", "2"),
        ("SELECT pos FROM t_203_77 WHERE '$1,000' < unit_price", "10"),
        ("SELECT pos FROM t_203_77 ORDER BY 1 DESC LIMIT 1", "10"),
        ("WITH a AS (SELECT pos AS p FROM t_203_77) SELECT p FROM a ORDER BY p DESC LIMIT 1", "10"),
        ("SELECT COUNT(*) FROM t_203_77 WHERE day < 2024", "1"),
        ("SELECT -rowid AS UnitPrice FROM t_203_77 ORDER BY UnitPrice LIMIT 1", "-4"),
        ("SELECT pos FROM t_203_77 WHERE rowid = 1", "1"),
        ("SELECT pos FROM t_203_77 ORDER BY rowid DESC LIMIT 1", "Ret"),
        ("WITH a AS (FROM t_203_77) SELECT MAX(unit_price) FROM a", "1250"),
        ("SELECT 43.191667, 1e15 / 3, 1 / 30000", "43.191667 | 333333333333333.31 | 0.0000333333"),
    ],
)
def test_sloppy_sql_gets_the_answer_it_meant(race, sql, expected):
    reply = ask(race, sql)
    assert reply == expected or (" | " in expected and reply.endswith("\n" + expected))


@pytest.mark.parametrize(
    ("sql", "parts"),
    [
        ("SELECT SUM(pos) FROM t_203_77", ["13\n", '1 value such as "Ret"']),
        ("SELECT COUNT(*) FROM t_203_77 WHERE pos > '9'", ["1\n", "Ret"]),
        ("SELECT cost FROM t_203_77", ["no column cost", "pos, rider_name, from_, unit_price"]),
        ("SELECT COUNT(*) FROM riders", ["no table riders", "Table t_203_77 has"]),
        ("SELECT MAX(day) FROM riders", ["2024-02-09", "no table riders, so t_203_77"]),
        ("who won?", ["Write SQL"]),
        ("SELECT 'a", ["not closed"]),
        ("SELECT month, COUNT(*) FROM t_203_77 WHERE from_ = 'Spain'", ["Add GROUP BY month"]),
        ("SELECT pos FROM t_203_77 WHERE from_ = 'Spain' AND month = 'May", ["not closed"]),
        ("SELECT pos FROM t_203_77 WHERE 'team colour' = 'Red'", ["no column team colour"]),
        ("SELECT SUM(from_) FROM t_203_77", ["that column is text"]),
        ("SELECT * FROM t_203_77 WHERE from_ = 'Chili'", ["No rows match", "nearest are 'Chile'"]),
        ("SELECT COUNT(*) FROM t_203_77 WHERE pos = 'Chile'", ["0\n", "from_ has 'Chile'"]),
        (
            "SELECT pos FROM t_203_77 WHERE rider_name = 'jose'",
            ["1\n", "rider_name contains 'jose'"],
        ),
        ("SELECT SUM(unit_price) FROM t_203_77 WHERE rider_name = 'Ann'", ["no value", "Ann Lee"]),
        ("SELECT pos FROM t_203_77 WHERE from_ = 'Chile' AND pos = 1", ["fewer conditions"]),
        ("SELECT pos FROM t_203_77 ORDER BY month", ["by letter and not by time"]),
    ],
)
def test_the_reply_says_what_to_try(race, sql, parts):
    reply = ask(race, sql)
    assert [part for part in parts if part not in reply] == []
    assert len(reply) < 300


def test_values_that_differ_in_case_are_mentioned_where_they_matter(tmp_path):
    file = attached(tmp_path, "area,n\nNorth,1\nnorth,2\nSouth,4\n")
    assert ask(file, "SELECT n FROM sales WHERE area = 'north'") == (
        '2\n(In the column area, "North" and "north" count as different values.'
        " lower(area) makes them one.)"
    )
    assert ask(file, "SELECT SUM(n) FROM sales WHERE lower(area) = 'north'") == "3"
    assert ask(file, "SELECT n FROM sales WHERE area = 'south'") == "4"


def test_a_long_result_is_cut_and_counted(race):
    reply = ask(race, "SELECT range, repeat('x', 5000) FROM range(100000)")
    assert len(reply) < 1000
    assert reply.startswith("100000 rows in all.")


def test_a_long_cell_gets_the_room_that_short_ones_leave(race):
    assert ask(race, "SELECT 1, 2, 3, 4, repeat('x', 700) || 'end'").endswith("xend")


def test_only_one_select_on_the_attached_tables_runs(race, tmp_path):
    private, output = tmp_path / "private.csv", tmp_path / "output.csv"
    private.write_text("word\nhidden\n")
    for sql in (
        f"SELECT * FROM read_csv('{private}')",
        f"SELECT * FROM '{private}'",
        f"SELECT * FROM glob('{tmp_path}/*')",
        f"COPY t_203_77 TO '{output}'",
        "DROP VIEW t_203_77",
        "SELECT 1; SELECT 2",
        "SET enable_external_access = true",
    ):
        result = use(query_table, [race], sql=sql)
        assert result.failed
        assert "hidden" not in result.text
    assert not output.exists()
    assert ask(race, "SELECT COUNT(*) FROM t_203_77") == "4"


def test_one_visitor_cannot_see_the_table_of_another(race, tmp_path):
    ask(race, "SELECT * FROM t_203_77")
    other = attached(tmp_path, "a\n1\n", "mine.csv")
    assert ask(other, "SHOW TABLES") == "mine"


@pytest.mark.parametrize(
    ("limit", "value", "sql", "message"),
    [
        ("QUERY_MEMORY_BYTES", 400 << 20, "SELECT repeat('x', 900000000)", "400 MB of memory"),
        ("QUERY_SECONDS", 0.2, ENDLESS, "more than 0.2 s"),
    ],
)
def test_a_greedy_query_costs_only_itself(race, monkeypatch, limit, value, sql, message):
    with monkeypatch.context() as patch:
        patch.setattr(module, limit, value)
        assert message in ask(race, sql)
    assert ask(race, "SELECT COUNT(*) FROM t_203_77") == "4"


def test_a_query_can_be_stopped(race):
    context = ToolContext(files=(race,))
    threading.Timer(0.3, context.cancelled.set).start()
    with pytest.raises(ToolError, match="was stopped"):
        query_table.call({"sql": ENDLESS}, context)
