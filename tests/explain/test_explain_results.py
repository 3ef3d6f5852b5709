import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui import Run, Step
from react_ui.explain.export import export_html
from react_ui.explain.numbers import Place, is_a_name, must_have_an_origin
from react_ui.explain.results import ResultTable, lay_out
from react_ui.explain.text import anchored, answer_html

WORDS = st.text("ab1 |\n{é", max_size=6)


def cells(result):
    grids = [part for part in result.parts if isinstance(part, ResultTable)]
    return [[result.text[cell] for cell in row] for grid in grids for row in grid.rows]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(WORDS, WORDS, min_size=1), min_size=1))
def test_every_value_of_every_record_is_a_cell(records):
    assert cells(lay_out(json.dumps(records))) == [list(each.values()) for each in records]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["a", "7", " | ", "\n", " "])).map("".join))
def test_drawing_rows_loses_no_word(text):
    result = lay_out(text)
    drawn = anchored(Place(0, 0, result.text), result.parts).striptags()
    assert [each for each in drawn if each in "a7"] == [each for each in text if each in "a7"]


def test_a_querys_rows_are_a_table_between_its_remarks():
    result = lay_out("9 rows in all:\nrep | total\nAnn | 3\nBo | 4\nA note.")
    before, grid, after = result.parts
    assert (result.text[before], result.text[after]) == ("9 rows in all:", "A note.")
    assert (grid.headings, cells(result)) == (["rep", "total"], [["Ann", "3"], ["Bo", "4"]])


@pytest.mark.parametrize("value", ["A-101", "st_b", "Mei Tanaka", "O'Neil", "9fA2"])
def test_ids_and_proper_names_must_come_from_somewhere(value):
    assert is_a_name(value) and must_have_an_origin(value)


@pytest.mark.parametrize("value", ["34", "12-5", "2e5", "pi-1", "3 * 12", "sqrt(9)", "cabin"])
def test_sums_and_plain_words_need_not(value):
    assert not (is_a_name(value) and must_have_an_origin(value))


def test_an_id_in_an_answer_points_to_its_origin_whole():
    html = answer_html("Order A-103 is late.", [Place(0, None, "And A-103?")])
    assert html.startswith("Order <button") and ">A-103</button> is late." in html


def test_an_exported_follow_up_knows_that_its_id_came_from_an_earlier_turn():
    def run(given, result):
        step = Step(status="done", tool="look", arguments={"id": given}, observation=result)
        return Run(question="?", steps=(step,), outcome="stopped")

    marked = 'class="unsourced"'
    assert marked in export_html(run("PX-7", "late"))
    assert marked not in export_html(run("PX-7", "late"), [run("a", "parcel PX-7")])
