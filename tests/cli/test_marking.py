from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui.cli.evaluation.cases import Attempt, Case
from react_ui.cli.evaluation.report import interval


def accepts(reply="", made=(), **case):
    tried = Attempt(reply=reply, calls=made, seconds=0)
    return Case(question="?", **case).accepts(tried, date(2031, 5, 6))


@pytest.mark.parametrize(
    ("answer", "reply", "right"),
    [
        (39.675, "Each pays $39.68.", True),
        (12, "12 is the root of 144", False),
        (6, "It ended 10-6", True),
        (-5, "It is -5.", True),
        (842493, "等于842493。", True),
        (2.5, "Es sind 2,5 Liter.", True),
        ("5", "There are 15", False),
        ("4", "It is 4.5", False),
        ("4", "It is 0.4, or -4, or 4,000", False),
        ("4", "It is 4.0.", True),
        ("4", "There are 4.", True),
        ("4", "一共有4个。", True),
        ("北京", "中国的首都是北京市。", True),
        ("Paris", "答案是Paris。", True),
        ("Paris", "PARIS.", True),
        ("Paris", "A Parisian", False),
        (None, " ", False),
    ],
)
def test_an_answer(answer, reply, right):
    assert accepts(reply, answer=answer) is right


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(-(10**20), 10**20))
def test_a_number_is_scored_however_it_is_grouped(number):
    assert accepts(f"So 3 it is: {number:,}.", answer=number)
    assert not accepts(f"{number + 1}", answer=number)


def test_patterns_know_todays_date():
    case = {"answer": None, "want": "{month}.{1,5}{year}", "never": "perhaps"}
    assert accepts("It is MAY 6, 2031.", **case)
    assert not accepts("It is May 6, 2030.", **case)
    assert not accepts("Perhaps May 2031.", **case)


@pytest.mark.parametrize(
    ("name", "arguments", "right"),
    [
        ("map_find", {"city": "new york", "box": {"km": 5.0}}, True),
        ("map_find", {"city": "NYC", "box": {"km": 5}, "open": True}, True),
        ("map_find", {"city": "NYC", "box": {"km": 5}, "open": 1}, False),
        ("map_find", {"city": "NYC", "box": {"km": 6}}, False),
        ("map_find", {"city": "NYC"}, False),
        ("map_find", {"city": "NYC", "box": {"km": 5}, "more": 1}, False),
        ("map_lose", {"city": "NYC", "box": {"km": 5}}, False),
    ],
)
def test_the_first_call_must_match(name, arguments, right):
    call = {"map.find": {"city": ["New York", "NYC"], "box": [{"km": [5]}], "open": ["", True]}}
    later = ("map_find", {"city": "NYC", "box": {"km": 5}})
    assert accepts(made=[(name, arguments), later], call=call) is right


def test_the_interval_is_wilsons():
    assert interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
