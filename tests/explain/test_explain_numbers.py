from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui import Run, Step
from react_ui.explain.numbers import Place, origin_of, places_in
from react_ui.tools.maths.numerals import find_numbers


def unsourced(answer, result, question="What is it?"):
    run = Run(question=question, steps=(Step(status="done", tool="t", observation=result),))
    numbers = find_numbers(answer, prose=True)
    return [answer[n.start : n.end] for n in numbers if not origin_of(n, places_in(run))]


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
        (str(2**200 + 1), str(2**200)),
    ],
)
def test_another_number_has_none(answer, result):
    assert unsourced(answer, result) == [answer]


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
    assert unsourced(f"It is {value:{separator}.{places}f}.", str(value)) == []
    assert len(unsourced(f"{value + Decimal('1.6'):.{places}f}", str(value))) == 1


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789.,-−eE%$ x万٣", max_size=30), st.booleans())
def test_numbers_never_overlap_and_each_finds_itself(text, prose):
    numbers = list(find_numbers(text, prose))
    edges = [edge for number in numbers for edge in (number.start, number.end)]
    assert edges == sorted(edges)
    place = Place(0, None if prose else 0, text)
    assert all(origin_of(number, [place]) for number in numbers)
