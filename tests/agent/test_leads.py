import json
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from react_ui import Step, changes_things
from react_ui.prompt.leads import guessed_numbers, leads, new_codes
from react_ui.tools.maths.calculator import calculator
from react_ui.tools.tool import make_tool


def find_loans(reader: str): ...
def loan(number: str): ...
def book(isbn_code: str): ...
def branch(branch_id: str): ...
@changes_things
def cancel_loan(loan_id: str): ...


TOOLS = {f.__name__: make_tool(f) for f in (find_loans, loan, book, branch, cancel_loan)}


def step(tool, value, result, status="done"):
    arguments = {TOOLS[tool].required[0]: value}
    text = result if isinstance(result, str) else json.dumps(result)
    return Step(status=status, tool=tool, arguments=arguments, observation=text)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([step("find_loans", "Ann", ["L-1", "L-2"])], {"loan": ["L-1", "L-2"]}),
        ([step("find_loans", "Ann", "She has the loan L-1.")], {"loan": ["L-1"]}),
        (
            [step("loan", "L-1", {"book": "b77", "collect_at": "west_end", "days": 3})],
            {"book": ["b77"], "branch": ["west_end"]},
        ),
        ([step("loan", "L-1", {"renewed_as": "L-9"})], {"loan": ["L-9"]}),
        (
            [step("find_loans", "Ann", ["L-1", "L-2"]), step("loan", "L-1", {"days": 3})],
            {"loan": ["L-2"]},
        ),
        (
            [step("find_loans", "Ann Lea", "No Ann Lea. We have Bo Ek, Ann Lee.", "tool_error")],
            {"find_loans": ["Ann Lee"]},
        ),
        (
            [step("branch", "Docks", "Use an id: Town is br_1, Docks is br_2.", "tool_error")],
            {"branch": ["br_2"]},
        ),
        ([step("loan", "L-1", "No L-1. Numbers look like L-2.", "tool_error")], {}),
        ([step("loan", "L-1", {"notes": "x " * 400, "book": "b77"})], {}),
    ],
)
def test_which_calls_fit_the_results(steps, expected):
    assert leads("", steps, TOOLS) == expected


def test_a_code_in_the_question_is_a_lead_until_it_has_been_looked_up():
    question, first = "Has Ann anything from branch br_2?", step("find_loans", "Ann", "None.")
    assert leads(question, [first], TOOLS) == {"branch": ["br_2"]}
    assert leads(question, [first, step("loan", "br_2", "Found.")], TOOLS) == {}
    assert leads("Is Ann in room R2?", [first], TOOLS) == {}


def test_a_code_with_no_label_fits_each_taker_of_ids_while_nothing_has_been_found():
    failed = step("find_loans", "R2", "No such reader.", "tool_error")
    assert leads("Who has R2?", [failed], TOOLS) == {"book": ["R2"], "branch": ["R2"]}


@pytest.mark.parametrize(
    ("expression", "guessed"),
    [("300 - 212", ["300"]), ("1450 - 212", []), ("212 * 0.15 / 100 * 2", []), ("45 * 70", ["70"])],
)
def test_a_number_in_a_sum_that_nothing_gave_is_noticed(expression, guessed):
    found = step("loan", "L-1", "212 of 1,450 pages")
    added = Step(
        status="done", tool="calculator", arguments={"expression": expression}, observation="1"
    )
    assert (
        guessed_numbers("In 45 days?", [found, added], TOOLS | {"calculator": calculator})
        == guessed
    )


def decoded(result):
    with suppress(ValueError):
        return json.loads(result)


def test_a_code_is_new_even_if_a_longer_one_was_given():
    assert new_codes("And L-10?", [step("loan", "L-10", {"renews": "L-1"})], TOOLS) == ["L-1"]


def test_a_private_code_is_never_offered_to_the_web():
    tools = TOOLS | {"book": make_tool(book, browses_web=True)}
    assert "book" not in leads("", [step("loan", "L-1", {"book": "b77"})], tools)


@settings(derandomize=True, deadline=None, max_examples=200)
@example("Ann", '{"book": "b7", "loan": "a_b"}', "done")
@given(
    st.text(max_size=8),
    st.lists(st.sampled_from([*'{}[]":, \n\\', "book", "b7", "a_b", "Ann", "é"])).map("".join),
    st.sampled_from(["done", "tool_error"]),
)
def test_a_lead_is_made_of_the_results_own_words_and_never_changes_things(value, result, status):
    found = leads("", [step("loan", value, result, status)], TOOLS)
    assert "cancel_loan" not in found
    values = [each for values in found.values() for each in values]
    assert not [each for each in values if '"' in each or "\n" in each]
    shown = result + str(decoded(result))
    assert all(word in shown for each in values for word in each.split())
