from decimal import Decimal

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from react_ui import Run, Step
from react_ui.explain.figures import figures_in
from react_ui.explain.numbers import Place, origin_of, places_in, quotes_in, trace
from react_ui.run import Source
from react_ui.tools.maths.numerals import find_numbers


def run_with(result, question="What is it?", given="", **step):
    used = Step(status="done", tool="t", arguments={"input": given}, observation=result, **step)
    return Run(question=question, steps=(used,))


def unsourced(answer, *run, **step):
    found = trace(answer, places_in(run_with(*run, **step)), prose=True)
    return [answer[number.start : number.end] for number, origin in found if not origin]


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        ("44.0", "44"),
        ("$44.", "44"),
        ("44", "44.004"),
        ("44.00", "44.004"),
        ("3.14", "3.14159"),
        ("1,250 items", "1250"),
        ("1250", "total: 1,250.00"),
        ("44,5 Euro", "44.5"),
        ("1.250,50 Euro", "1250.5"),
        ("25%", "0.25"),
        ("33.3 percent", "33.333"),
        ("1.2 million", "1234567"),
        ("-$5", "-5.0"),
        ("−5", "a 3 -5"),
        ("答案是44元", "44"),
        ("0.00001", "1e-05"),
        (".5", "0.5"),
        ("3 to 5", "[3,5]"),
        ("10-20", "10 20"),
        ("Model R2D2", "nothing"),
        ("3/4", "0.75"),
        ("1/3", "0.333333"),
        ("75%", "3/4"),
        ("3/4", "3 of 4"),
        ("1.500.000", "1500000"),
        ("1.500 Euro", "1500"),
        ("$1.5M", "1500000"),
        ("£1.5m", "1,510,000"),
        ("-$1.5M", "-1500000"),
        ("12k", "12000"),
        ("5m tall", "5"),
        ("391 million", "391 million"),
        ("9:45", "09:45:00"),
        ("9:45 p.m.", "21:45"),
        ("0.7", "0.667"),
    ],
)
def test_the_same_number_in_another_form_has_an_origin(answer, result):
    assert unsourced(answer, result) == []


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        ("45", "44"),
        ("4", "44"),
        ("440", "44"),
        ("44.1", "44.004"),
        ("44.004", "44"),
        ("-44", "44"),
        ("250", "1,250"),
        ("10", "log10"),
        ("391 million", "391"),
        ("391M", "391"),
        ("391 Million", "391"),
        ("1", "0.667"),
        ("0", "0.3"),
        ("9:45", "9 45"),
        ("45", "9:45"),
        ("9:45 pm", "09:45"),
        ("1:00", "3600"),
        (str(2**200 + 1), str(2**200)),
    ],
)
def test_another_number_has_none(answer, result):
    assert unsourced(answer, result) == [answer]


@pytest.mark.parametrize(
    ("number", "given", "result", "from_tool"),
    [
        ("391", "391", "391", False),
        ("391", "391 * 1", "391", False),
        ("7", "print(7)", "7", False),
        ("1,200", "print(f'{1200} sold')", "1200 sold", False),
        ("391", "17 * 23", "391", True),
        ("2", "4 / 2", "2", True),
        ("0.75", "3/4", "0.75", True),
    ],
)
def test_a_number_that_a_tool_only_says_back_is_not_from_it(number, given, result, from_tool):
    assert unsourced(number, result, given=given) == ([] if from_tool else [number])


def test_a_number_that_was_searched_for_and_found_is_from_the_tool():
    found = {"given": "30 days", "sources": (Source(title="Policy"),)}
    assert unsourced("30 days", "Return it within 30 days.", **found) == []


def test_a_run_quotes_only_the_earlier_numbers_that_it_uses():
    earlier = run_with("44.004 and 987", question="For three people?")
    run = run_with("132", given="44 * 3").but(answer="132, not 500")
    quotes = quotes_in(run, [earlier])
    assert [(q.text, q.source) for q in quotes] == [("44.004", "result"), ("three", "question")]
    assert quotes_in(run.but(quotes=quotes), []) == quotes


def test_the_question_is_an_origin_in_words_too_but_is_not_rounded():
    assert unsourced("3 at 12.50, not 13", "0", "Three tickets at $12.50?") == ["13"]


def test_an_error_is_no_origin_and_the_newest_exact_result_wins():
    results = [("done", "44"), ("done", "44"), ("done", "44.2"), ("tool_error", "Error: 44, 7")]
    steps = tuple(Step(status=status, tool="t", observation=text) for status, text in results)
    places = places_in(Run(question="44?", steps=steps))
    origins = [origin_of(number, places) for number in find_numbers("44 7")]
    assert (origins[0].place.step, origins[0].rounded, origins[1]) == (1, False, None)


@settings(derandomize=True, deadline=None)
@given(st.decimals(-(10**12), 10**12, places=4), st.integers(0, 4), st.sampled_from(["", ","]))
def test_any_rounding_of_a_result_points_to_it(value, places, separator):
    assume(abs(value) >= 10)
    assert unsourced(f"It is {value:{separator}.{places}f}.", str(value)) == []
    assert len(unsourced(f"{value + Decimal('1.6'):.{places}f}", str(value))) == 1


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789.,-−eE%$ x万٣:/Mkpm", max_size=30), st.booleans())
def test_numbers_never_overlap_and_each_finds_itself(text, prose):
    numbers = figures_in(text, prose)
    edges = [edge for number in numbers for edge in (number.start, number.end)]
    assert edges == sorted(edges)
    place = Place(0, None if prose else 0, text)
    assert all(origin_of(number, [place]) for number in numbers)
