import datetime
import json
import re

import pytest
from file_samples import ask, attached, saved, workbook
from refusals import refused

from react_ui.files import preview

CLEAN = """\
day,city,units,price
2024-01-31,Köln,1200,1250.5
2024-02-01,Lyon,3,-40
2024-03-09,Köln,15,19.99
"""
BODY = CLEAN.partition("\n")[2]
SAME_AS_CLEAN = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "german": "day;city;units;price\n31.01.2024;Köln;1.200;1.250,50 €\n"
    "01.02.2024;Lyon;3;-40,00 €\n09.03.2024;Köln;15;19,99 €\n",
    "american": 'Day,City,Units,Price\n1/31/2024,Köln,"1,200","$1,250.50"\n'
    "2/1/2024,Lyon,3,($40.00)\n3/9/24,Köln,15,$19.99\n",
    "french": "day;city;units;price\n31/01/2024;Köln;1\u202f200;1\xa0250,5\n"
    "01/02/2024;Lyon;3;−40\n09/03/2024;Köln;15;19,99\n",
    "month names": CLEAN.replace("2024-01-31", '"Jan 31, 2024"').replace(
        "2024-02-01", "1 Feb 2024"
    ),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "decomposed accent": CLEAN.replace("ö", "o\u0308", 1),
    "spaces": CLEAN.replace(",", " , "),
    "title": "Sales report\n\n" + CLEAN,
    "padded title": "Sales report,,,\n,,,\n" + CLEAN,
    "export details": "Exported,2024-05-01\nBy,Ann\n\n" + CLEAN,
    "group names": "When,,Amounts,\n" + CLEAN,
    "full row of group names": "When,Where,Count,Money\n" + CLEAN,
    "units row": "day,city,units,price\n,,pcs,EUR\n" + BODY,
    "blank rows": CLEAN.replace("\n", "\n\n") + ",,,\n",
    "repeated header": CLEAN.replace("-40\n", "-40\nday,city,units,price\n"),
    "footer": CLEAN + "Source: the till, as of May\n",
    "footer after a gap": CLEAN + "\nThank you\n",
    "total": CLEAN + "Total,,1218,1230.49\n",
    "total, average and footer": CLEAN + "TOTAL:,,1218,1230.49\nAverage,,406,410.16\nPage 1\n",
    "unlabelled total": CLEAN + ",,1218,1230.49\n",
    "subtotals": CLEAN.replace("-40\n", "-40\nWinter total,,1203,1210.5\n")
    + "Spring total,,15,19.99\nGrand total,,1218,1230.49\n",
    "total on top": "day,city,units,price\nTotal,,1218,1230.49\n" + BODY,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "control codes": CLEAN.replace("Lyon", "\x1b[31mLyon\x1b[0m") + "\u200b\n\x1a",
    "row of dashes": "day,city,units,price\n,,-,-\n" + BODY,
    "stray quotes": CLEAN.replace("Lyon", '"Lyon" '),
}
EXPECTED = """\
day | city | units | price
2024-01-31 | Köln | 1200 | 1250.5
2024-02-01 | Lyon | 3 | -40
2024-03-09 | Köln | 15 | 19.99"""


def assert_clean(file):
    assert ask(file, "SELECT * FROM sales") == EXPECTED
    types = [each.partition(",")[0] for each in preview(file).types]
    assert types == ["date", "text", "integer", "number"]


@pytest.mark.parametrize("kind", SAME_AS_CLEAN)
def test_a_csv_as_people_save_it_reads_as_the_clean_one(tmp_path, kind):
    assert_clean(attached(tmp_path, SAME_AS_CLEAN[kind]))


RECORDS = [
    {"day": "2024-01-31", "city": "Köln", "units": 1200, "price": 1250.5},
    {"day": "2024-02-01", "city": "Lyon", "units": "3", "price": -40},
    {"day": "2024-03-09", "city": "Köln", "units": 15.0, "price": 19.99},
]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps({"status": "ok", "data": {"rows": RECORDS}}),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
        json.dumps({key: dict(enumerate(r[key] for r in RECORDS)) for key in RECORDS[0]}),
        json.dumps(dict(enumerate(RECORDS))),
        json.dumps({"columns": [*RECORDS[0]], "data": [[*r.values()] for r in RECORDS]}),
        json.dumps([list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]),
    ],
)
def test_json_in_its_usual_shapes(tmp_path, text):
    assert_clean(attached(tmp_path, text, "sales.json"))


def test_text_is_a_table_only_if_tabs_split_its_lines(tmp_path):
    assert_clean(attached(tmp_path, CLEAN.replace(",", "\t").encode("utf-16"), "sales.txt"))
    assert attached(tmp_path, "\tDear Ann,\n\tCome at nine.\n\tBob\n", "a.txt").kind == "document"


def test_nested_and_missing_json_keys_are_kept(tmp_path):
    file = attached(tmp_path, '[{"a": {"b": 1.234}}, {"tags": ["x"]}]', "t.json")
    assert ask(file, "SELECT * FROM t") == 'a_b | tags\n1.234 | NULL\nNULL | ["x"]'


def test_a_workbook_loses_no_sheet(tmp_path):
    rows = [[None, datetime.date.fromisoformat(r["day"]), *list(r.values())[1:]] for r in RECORDS]
    book = workbook(
        Cover=[["Made by the till"]],
        Staff=[["name"], ["Ann"]],
        Data=[[], [None, "Sales"], [None, *RECORDS[0]], *rows],
    )
    file = attached(tmp_path, saved(book), "sales.xlsx")
    assert_clean(file)
    assert ask(file, "SELECT name FROM sales_staff") == ask(file, "SELECT name FROM Staff") == "Ann"
    assert "sales_staff" in file.description
    assert "Made by the till" in " ".join(preview(file).notes)


@pytest.mark.parametrize(
    ("text", "sql", "expected"),
    [
        ("zip,n\n02134,1\n10001,2\n", "SELECT zip FROM t WHERE n = 1", "02134"),
        ("a,n\n9007199254740993,1\n7,2\n", "SELECT MAX(a) FROM t", "9007199254740993"),
        (f"a,n\n{10**22},1\n{10**22 + 1},2\n", f"SELECT n FROM t WHERE a = {10**22 + 1}", "2"),
        ("a,n\n+4930123456,1\n+4940123456,2\n", "SELECT a FROM t WHERE n = 1", "+4930123456"),
        ("version,n\n1.10,1\n1.1,2\n", "SELECT COUNT(DISTINCT version) FROM t", "2"),
        ("code,n\nNA,1\nDE,2\n", "SELECT n FROM t WHERE code = 'NA'", "1"),
        ("a,n\nx,N/A\ny,2\nz,-\nw,4\n", "SELECT AVG(n) FROM t", "3"),
        ("a,b,n\nx,y,1\nshort\nz,w,2\nlast\n", "SELECT COUNT(*) FROM t", "4"),
        ("film,n\nUp,5\nTotal Recall,5\nHer,1\n", "SELECT COUNT(*) FROM t", "3"),
        ("1,2.5\n2,3.5\n7,4\n", "SELECT SUM(col_2) FROM t", "10"),
        ("land,2023,2024\nA,5,6\nB,7,8\n", 'SELECT SUM("2024") FROM t', "14"),
        (",x\na,1\nb,2\n", "SELECT SUM(x) FROM t", "3"),
        ("price\n1,5\n2,25\n", "SELECT SUM(price) FROM t", "3.75"),
        ("Staff\n\nname,city\nAnn,Rome\nBo,Oslo\n", "SELECT COUNT(name) FROM t", "2"),
        ("Staff\nname,city\nAnn,\nBo,Oslo\nCy,Rome\n", "SELECT COUNT(name) FROM t", "3"),
        ("a,n\nx,1.234\ny,2.501\n", "SELECT SUM(n) FROM t", "3.735"),
        ("a;n\nx;1.200\ny;15\n", "SELECT SUM(n) FROM t", "1215"),
        ("a,n\nx,$1.5M\ny,$200k\nz,$3\n", "SELECT SUM(n) FROM t", "1700003"),
        ("a,n\nx,12%\ny,8%\n", "SELECT AVG(n) FROM t", "10"),
        (
            ",2023,,2024,\nland,in,out,in,out\nA,1,2,3,4\nB,5,6,7,9\n",
            "SELECT SUM(col_2024_out) FROM t",
            "13",
        ),
        (
            "a,t\nx,2024-01-01T23:00+02:00\ny,2024-01-01T22:00Z\n",
            "SELECT MAX(t) FROM t",
            "2024-01-01 22:00:00",
        ),
        ("a,t\nx,9:05\ny,10:02\nz,DNF\n", "SELECT MAX(t) FROM t", "10:02"),
        ("a,t\nx,59:05\ny,1:00:02\n", "SELECT a FROM t ORDER BY t DESC LIMIT 1", "y"),
        ("a,t\nx,9:05\ny,10:02\n", "SELECT a FROM t WHERE t > '9:30'", "y"),
        ("a;n\nx;(1.250,5)\ny;2,5\nz;ca. 3\n", "SELECT a FROM t ORDER BY n LIMIT 1", "x"),
        ("a,n\nx,9\ny,10\nz,?!\n", "SELECT a FROM t ORDER BY n DESC LIMIT 1", "y"),
        ("Limit 1,n\nx,1\ny,2\n", "SELECT limit_1 FROM t LIMIT 1", "x"),
        ("date,n\n20240131,1\n20240201,2\n", "SELECT MAX(date) FROM t", "2024-02-01"),
        ("a,n\nx,5 USD\ny,$ -\nz,-$2\n", "SELECT AVG(n) FROM t", "1"),
        ("Sales, May 2024\nitem,n\na,1\nb,2\n", "SELECT COUNT(item) FROM t", "2"),
        (
            "item,n\na,1\nb,2\nPrices include VAT\n",
            "SELECT COUNT(*) FROM t",
            '2\n(Left out line 4 ("Prices include VAT") as a remark, but it may be data.)',
        ),
        ("a,n\nx,£3\ny,£4\n".encode("cp1252"), "SELECT SUM(n) FROM t", "7"),
        (
            "ad;n\nŞükrü;5\nÇağla;4\nIşıl;3\n".encode("cp1254"),
            "SELECT ad FROM t WHERE n = 3",
            "Işıl",
        ),
        (
            "όνομα;n\nΝίκος;5\nΜαρία;4\n".encode("cp1253"),
            "SELECT όνομα FROM t WHERE n = 5",
            "Νίκος",
        ),
        (
            "g,n\nTT,1\nTt,2\ntt,4\nNorth,8\n",
            "SELECT SUM(n) FROM t WHERE g IN ('Tt', 'north')",
            "10",
        ),
        ("g,n\nTT,1\nTt,2\ntt,4\n", "SELECT COUNT(DISTINCT g) FROM t", "3"),
        ("a,t\nx,12:10 AM\ny,9 am\nz,12:30 p.m.\n", "SELECT a FROM t WHERE t > '11 AM'", "z"),
        ("date,n\n45322,1\n45323,2\n", "SELECT MIN(date) FROM t", "2024-01-31"),
        ("地区,销量\n北京,1\n上海,2\n合计,3\n".encode("gbk"), "SELECT SUM(销量) FROM t", "3"),
    ],
)
def test_values_keep_their_meaning(tmp_path, text, sql, expected):
    assert ask(attached(tmp_path, text, "t.csv"), sql) == expected


@pytest.mark.parametrize(
    ("name", "text", "code", "where"),
    [
        (
            "t.csv",
            "a;n\nx;1.234\ny;2.345\n",
            "ambiguous",
            r'"1.234" in line 2, column "n".*1234.00 or 1.2340',
        ),
        ("t.csv", "a,n\nx,1.200\ny,15\n", "ambiguous", '"1.200" in line 2'),
        ("t.csv", "a,n\nx,1\ny,1,250\nz,2\n", "ambiguous", '"250" in line 3'),
        ("t.csv", 'a,n\n"x,1\ny,2\n', "unreadable", "line 2"),
        ("t.csv", 'a,n\nx,"1,23"\ny,"1,234"\nz,"12,345"\n', "ambiguous", '"1,234" in line 3'),
        ("t.csv", "a,n\n", "empty", ""),
        ("t.csv", " \n\n", "empty", ""),
        ("t.csv", "\ufeff", "empty", ""),
        ("t.csv", bytes(range(256)) * 9, "unreadable", ""),
        ("t.json", '[{"a": 1},\n]', "unreadable", "line"),
        ("t.json", "[1, 2]", "unreadable", "records"),
        ("t.json", "[" * 100_000, "unreadable", "JSON"),
        ("t.xlsx", "a,n\n1,2\n", "unreadable", ".xlsx"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_cause(tmp_path, name, text, code, where):
    with refused(code, f"^{name}: .*{where}"):
        attached(tmp_path, text, name)


@pytest.mark.parametrize(
    ("values", "sql", "cause"),
    [
        (("01/02/2024", "03/01/2024"), "SELECT MAX(v) FROM t", "YYYY-MM-DD"),
        (("01/02/2024", "03/01/2024"), "SELECT n FROM t ORDER BY v", "YYYY-MM-DD"),
        (("01/02/2024", "03/01/2024"), "SELECT n FROM t WHERE v = '2024-02-01'", "YYYY-MM-DD"),
        (("$5", "€7"), "SELECT SUM(v) FROM t", "one unit"),
        (("5", "1.2k"), "SELECT SUM(v) FROM t", "one unit"),
        (("5 km (3 mi)", "300 m (984 ft)"), "SELECT n FROM t WHERE v > 6", "one unit"),
    ],
)
def test_an_unclear_column_is_never_computed_with(tmp_path, values, sql, cause):
    file = attached(tmp_path, "v,n\n{},1\n{},2\n".format(*values), "t.csv")
    for told in (ask(file, sql), file.description, " ".join(preview(file).notes)):
        assert cause in told
        assert " in line " in told
    assert ask(file, sql).startswith("Error")
    assert ask(file, "SELECT v FROM t WHERE n = 1") == values[0]


def test_the_preview_says_what_was_left_out(tmp_path):
    shown = preview(attached(tmp_path, "May report\n" + SAME_AS_CLEAN["total"] + "Page 1\n"))
    assert shown.columns == ("day", "city", "units", "price")
    assert shown.rows[1] == ("2024-02-01", "Lyon", "3", "-40")
    assert [note.rpartition(" as ")[2] for note in shown.notes] == [
        "a title.",
        "a total or summary.",
        "a remark.",
    ]


def test_the_description_stays_short(tmp_path):
    header = ",".join(f"a rather long heading {n}" for n in range(300))
    file = attached(tmp_path, header + ("\n" + ",".join(["word " * 50] * 300)) * 5)
    assert len(file.description) < 1500
    assert re.search(r"\d+ more", file.description)
