"""Sheets as people keep them. Each is read as a CSV and as a workbook, with the same result."""

import csv
import io
import json
import re
from pathlib import Path

import pytest
from file_samples import ask, attached, saved, use, workbook
from refusals import refused

from react_ui.files import attach, overrule, preview, release
from react_ui.tools.files.search_documents import search_documents

AWKWARD = Path(__file__).with_name("awkward")
CASES = [json.loads(line) for line in (AWKWARD / "cases.jsonl").read_bytes().splitlines()]
MARKS = "name,n/Ann,12/Bob,27/Cy,34/"
SALES = "region,rep,n/"
DAYS = "day,item,n/2024-01-05,tea,12/2024-01-06,bun,27/2024-01-07,tea,34/"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_awkward_files(case):
    file = attach(AWKWARD / case["file"])
    if "query" in case:
        assert re.search(case["passage"], use(search_documents, [file], query=case["query"]).text)
    elif (reply := ask(file, case["sql"])) != case["result"]:
        assert case.get("or_warns")
        assert re.search(r"\n\(.*row \d.*(highest possible|formula was saved)", reply)


def both_ways(folder, sheet):
    text = sheet.replace("/", "\n")
    rows = [
        [float(each) if re.fullmatch(r"-?[\d.]+", each) else each or None for each in row]
        for row in csv.reader(io.StringIO(text))
    ]
    return attached(folder, text, "t.csv"), attached(folder, saved(workbook(S=rows)), "t.xlsx")


# Each gives the count of rows and the sum of n, with no doubt.
CLEAR = {
    "total in a word that we know": (MARKS + "Total,73", 3, 73),
    "total with no label": (MARKS + ",73", 3, 73),
    "total after a gap": (MARKS + "/Yhteensä,73", 3, 73),
    "total of long numbers": ("a,n/x,1204/y,377/z,52/Összesen,1633", 3, 1633),
    "total of two columns": ("a,m,n/x,1,12/y,5,27/z,2,34/Jumla,8,73", 3, 73),
    "total among dates": (DAYS + "Cyfanswm,,73", 3, 73),
    "total beside a ratio": ("a,n,r/x,12,0.5/y,27,0.25/z,34,0.4/Total,73,0.36", 3, 73),
    "rounded total": ("a,n/x,33.3/y,33.3/z,33.3/Total,100", 3, 99.9),
    "total of negatives": ("a,n/x,120/y,-45/z,-200/Saldo,-125", 3, -125),
    "total on top": ("name,n/Total,73/Ann,12/Bob,27/Cy,34", 3, 73),
    "unrounded mean": (MARKS + "Keskiarvo,24.33", 3, 73),
    "rounded mean": (MARKS + "Class average,24", 3, 73),
    "statistics": (MARKS + "Total,73/Average,24.3/Min,12/Max,34/Count,3", 3, 73),
    "statistics with no total": (MARKS + "Min,12/Max,34/Median,27", 3, 73),
    "a pupil called Max": ("name,n/Ann,12/Bob,27/Max,34", 3, 73),
    "Max above a total": ("name,n/Ann,12/Bob,27/Max,27/Total,66", 3, 66),
    "subtotals": (SALES + "N,a,4/N,b,7/N yht.,,11/S,c,9/S yht.,,9/Kaikki,,20", 3, 20),
    "subtotals alone": (SALES + "N,a,4/N,b,7/N yht.,,11/S,c,9/S,d,5/S yht.,,14", 4, 25),
    "one subtotal": (SALES + "N,a,4/N,b,7/Subtotal,,11/S,c,9/W,d,5", 4, 25),
    "subtotals with gaps": ("a,n/x,4/y,7/Food total,11//z,9/w,5/Rent total,14//Total,25", 4, 25),
    "three levels": ("a,n/N,30/x,11/p,4/q,7/y,19/p,19/S,8/z,8/p,3/q,5/All,38", 5, 38),
    "a sum of two by chance": ("name,n/Ann,10/Bob,20/Cy,30", 3, 60),
    "a sum by chance on a day": (DAYS + "2024-01-08,bun,73", 4, 146),
    "a sum by chance in one column": ("a,m,n/x,1,12/y,5,27/z,2,34/w,3,73", 4, 146),
    "pairs": ("a,n/x,5/y,5/z,7/w,7", 4, 24),
    "all the same": ("a,n/x,1/y,1/z,1/w,1", 4, 4),
    "words of a footer": (MARKS + "Source: river,5/Page 1,6/Notes,7/Created by Di,9", 7, 100),
    "words of a total": ("a,n/Total eclipse,4/Sum 41,9/Average Joe,2/Mean Girls,8", 4, 23),
    "absent first and last": ("name,n/Ann,absent/Bob,27/Cy,34/Ed,3/Di,absent", 5, 64),
    "absent below a long number": ("name,n/Ann,1200/Bob,2700/Cy,absent/Di,3/Ed,4", 5, 3907),
    "absent under a blank corner": (",n,m/Ann,absent,ill/Bob,2,3/Cy,4,9/Di,5,5", 4, 11),
    "few marks yet": ("Marks/name,n/Ann,/Bob,/Cy,/Di,4/Ed,/Flo,/Gus,/Hal,", 8, 4),
    "long last name": (MARKS + "Mary Jane van Watson,", 4, 73),
    "line breaks in cells": ('a,b,n/x,"p/q",absent/y,r,absent/z,"s/t",5/w,u,7', 4, 12),
    "one row above another table": ("a,n/fees,100//item,cost/rent,50/food,70", 1, 100),
    "gaps between groups": (MARKS + "/Di,5/Ed,6//Flo,9", 6, 93),
    "absent after a gap": (MARKS + "Di,absent//Ed,absent/Flo,9", 6, 82),
    "a new page": (MARKS + "/name,n/Di,5/Ed,6", 5, 84),
    "key below": (MARKS + "/Grade key/grade,from,to/A,70,100/B,60,69", 3, 73),
    "key of words below": (MARKS + "/code,meaning/A,absent/L,late", 3, 73),
    "two classes": ("Class A/" + MARKS + "/Class B/name,n/Di,5/Ed,6", 3, 73),
    "years below": (MARKS + "/land,2023,2024/A,5,6/B,7,9", 3, 73),
    "key beside": ("name,n,,grade,from/Ann,12,,A,30/Bob,27,,B,20/Cy,34,,C,10", 3, 73),
    "list beside": ("name,n,,towns/Ann,12,,Rome/Bob,27,,Oslo/,,,Bern/,,,Riga", 2, 39),
    "spacer column": ("name,m,,n,o/Ann,1,,12,5/Bob,9,,27,2/Cy,4,,34,8", 3, 73),
    "spacer after names": ("name,,m,n/Ann,,1,12/Bob,,9,27/Cy,,4,34", 3, 73),
    "title to the left": ("Marks//,,name,n/,,Ann,12/,,Bob,27/,,Cy,34", 3, 73),
    "details above": ("Teacher,Mr Li/Term,Spring/Room,4B//" + DAYS, 3, 73),
    "details with a date": ("Teacher,Mr Li/Printed,2024-05-01/Room,12//" + MARKS, 3, 73),
    "details with no gap": ("Marks/Teacher:,Mr Li/Room:,12/" + DAYS, 3, 73),
    "sections in capitals": ("a,n/FRUIT,/fig,4/pear,7/VEG,/leek,9/kale,5", 4, 25),
    "sections with totals": (
        "a,n/Fruit,/fig,4/pear,7/Total,11//Veg,/leek,9/kale,5/Total,14",
        4,
        25,
    ),
    "sections among dates": ("day,n/May,/2024-05-01,4/2024-05-02,7/June,/2024-06-01,9", 3, 20),
    "remark among dates": (DAYS + "Checked by Ann,,", 3, 73),
    "remarks after a gap": (MARKS + "Total,73//Source: the office/Printed on,2024-05-01", 3, 73),
}


@pytest.mark.parametrize("kind", CLEAR)
def test_each_row_of_data_is_counted_and_no_other(tmp_path, kind):
    sheet, count, total = CLEAR[kind]
    for file in both_ways(tmp_path, sheet):
        _, result, *remarks = ask(file, "SELECT COUNT(*), SUM(n) FROM t").splitlines()
        assert result == f"{count} | {total}"
        assert [remark for remark in remarks if "may be" in remark] == []


UNCLEAR = {
    "a sum of round numbers": ("a,n/x,10/y,20/z,30/Di,60", 3, 5),
    "a mean of round numbers": ("a,n/x,10/y,20/z,30/Di,20", 4, 5),
    "a firm called Total": ("a,n/Shell,100/BP,70/Eni,20/Total,120", 4, 5),
    "a stale total": (DAYS + "Total,,70", 3, 5),
    "a breakdown": (SALES + "N,a,4/N,b,7/S,c,9//N,,11/S,,9", 3, 6),
    "sections or pupils": ("a,n/Fruit,/fig,4/pear,7/Veg,/leek,9/kale,5", 6, 2),
    "one quarter's total": ("a,n/Jan,10/Feb,25/Mar,30/Q1,65/Apr,5/May,7", 6, 5),
    "a category": ("a,n/Total,9/x,4/y,7/Total,11/Total,2/x,1/Total,50/Total,8/y,3", 9, 2),
    "a setting below": (MARKS + "/Pass mark,40", 4, 6),
    "two rows of names": ("When,Count,Price,Tax/day,n,p,t/2024-01-05,1,2,3/2024-01-06,7,9,4", 2, 1),
    "a name after a gap": (MARKS + "/Di,", 3, 6),
    "a second table of words": ("a,b/Ann,Rome/Bo,Oslo/Cy,Bern//room,teacher/Lab,Li/Gym,Ng", 6, 6),
}


@pytest.mark.parametrize("kind", UNCLEAR)
def test_a_result_that_a_doubtful_row_could_change_says_so(tmp_path, kind):
    sheet, count, number = UNCLEAR[kind]
    for file in both_ways(tmp_path, sheet):
        result, remark = ask(file, "SELECT COUNT(*) FROM t").splitlines()
        assert result == str(count)
        assert re.search(rf"(line|row) {number} .* may be", remark)
        assert remark[1:-1] in file.description
        assert remark[1:-1] in preview(file).notes


def test_headings_between_rows_become_a_column(tmp_path):
    file = attach(AWKWARD / "sections.xlsx")
    assert ask(file, "SELECT SUM(mark) FROM sections WHERE section = 'Year 8'") == "70"


@pytest.mark.parametrize("sheet", ["N,a,4/,b,7/S,c,9/,d,5", "N,,/,a,4/,b,7/S,,/,c,9/,d,5"])
def test_a_group_that_is_named_once_covers_its_rows(tmp_path, sheet):
    for file in both_ways(tmp_path, SALES + sheet):
        assert ask(file, "SELECT SUM(n) FROM t WHERE region = 'S'").splitlines()[0] == "14"


def test_keeping_a_full_row_above_the_header_makes_it_the_header(tmp_path):
    file = attached(tmp_path, "name,a,b,c\nAnn,absent,ill,away\nBob,2,3,1\nCy,4,9,4\nDi,5,5,3\n")
    file = overrule(file, preview(file).tables[0].rows[0].id, left_out=False)
    assert ask(file, "SELECT COUNT(name) FROM sales") == "4"


def test_each_block_is_a_table_with_its_place(tmp_path):
    _, file = both_ways(tmp_path, MARKS + "/grade,least/A,30/B,20")
    assert [(table.name, table.place) for table in preview(file).tables] == [
        ("t", 'sheet "S", rows 1 to 4'),
        ("t_2", 'sheet "S", rows 6 to 8'),
    ]
    assert ask(file, "SELECT MAX(least) FROM t_2") == "30"


def test_the_preview_shows_both_ends_and_what_was_left_out(tmp_path):
    lines = ["Marks", "name,n", *(f"p{n},{n}" for n in range(1, 21)), "Total,210"]
    [table] = preview(attached(tmp_path, "\n".join(lines))).tables
    assert [row.number for row in table.rows] == [1, 3, 4, 5, 6, 7, 20, 21, 22, 23]
    assert [row.number for row in table.rows if row.after_skipped] == [20]
    assert [(row.cells, row.verdict.reason) for row in table.rows if row.verdict] == [
        (("Marks", ""), "a title"),
        (("Total", "210"), "a total or summary"),
    ]


def test_the_user_overrules_a_row_either_way(tmp_path):
    file = attached(tmp_path, "name,n\nAnn,10\nBob,20\nCy,30\nDi,60\n")
    first, *_, last = preview(file).tables[0].rows
    kept = overrule(file, last.id, left_out=False)
    assert ask(kept, "SELECT SUM(n) FROM sales") == "120"
    assert 'Kept line 5 ("Di 60"), as the user chose.' in kept.description
    assert ask(overrule(file, last.id, left_out=True), "SELECT SUM(n) FROM sales") == "60"
    release(file)
    assert ask(overrule(kept, first.id, left_out=True), "SELECT SUM(n) FROM sales") == "110"
    with refused("not_found"):
        overrule(kept, "7", left_out=True)
    with refused("not_found"):
        overrule(file, last.id, left_out=True)


def test_a_total_is_found_in_a_long_table(tmp_path):
    lines = [f"p{n},{n % 97}" for n in range(60_000)]
    total = sum(n % 97 for n in range(60_000))
    file = attached(tmp_path, "\n".join(["name,n", *lines, f"Yhteensä,{total}"]))
    assert ask(file, "SELECT SUM(n) FROM sales") == str(total)
