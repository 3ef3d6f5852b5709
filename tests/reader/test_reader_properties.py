"""Seeded properties: well-formed turns are read as written, and stream cleanly."""

import random
import re
from dataclasses import astuple
from itertools import pairwise

import pytest
from reader_tools import TOOLS, in_each_format
from test_reader_turns import CASES, CONVERSION, SUM

from react_ui.dialects.reader import Action, Answer, PartialTurn, Retry, preview, read

ORDINARY_LINES = [
    "",
    "Step 1: add.",
    "- 3 pens",
    "The answer is: 5",
    "先算总数。",
    "A fine idea",
    "12",
]
AWKWARD_LINES = [
    *("Answer: 5", "**Final Answer:** 5", "final answer: 5", "action: add them", "Input: 5"),
    *("1. Action: calculator(1 + 1)", "So. Action: guess", "It's 5\" long (or {so", '"""'),
    *('{"action": "clock"}', '{"name": "', "<answer>5</answer>", "I may use <tool_call> tags"),
    *("**Action:** add", "- Observation: odd", "- Question: why?"),
]
WORDS = ["a", "12", "+", "(", ")", "{", "}", "[", ",", "'", '"', "\\", "\\n", "é", "书", "😀", "#"]
WORDS += ["Observation:", "Action:", "Final Answer:", "//", "=", "```", "</think>", "True", "**"]


def phrase(chance):
    return " ".join(["x", *chance.choices(WORDS, k=chance.randrange(6)), "y"])


def thought(chance, lines):
    return "\n".join(["Let me see.", *chance.choices(lines, k=chance.randrange(5))]).strip()


def call(chance):
    code = "\n".join(chance.choice(["", "    "] if n else [""]) + phrase(chance) for n in range(3))
    return chance.choice(
        [
            ("web_search", {"query": phrase(chance)}),
            ("code_interpreter", {"code": code}),
            ("convert", {"value": -1.5, "unit_from": phrase(chance), "unit_to": "m"}),
            ("lookup", {"title": phrase(chance)}),
            ("mean", {"numbers": [1.0, 2.5]}),
            ("paint", {"colour": "red"}),
            ("roll", {"loaded": True}),
            ("roll", {}),
            ("clock", {}),
        ]
    )


def test_a_well_formed_turn_is_read_as_written_and_never_cut_short():
    chance = random.Random(1)
    for _ in range(500):
        words = thought(chance, ORDINARY_LINES + AWKWARD_LINES)
        name, arguments = call(chance)
        for action in in_each_format(name, arguments):
            turn = f"Thought: {words}\n{action}"
            expected = Action(words, name, arguments, len(turn))
            assert read(turn, TOOLS) == expected, turn
            run_on = f"{turn}\nObservation: 1\nFinal Answer: 1"
            assert read(run_on, TOOLS) == expected, turn
            assert preview(run_on).over, turn
            for cut in chance.choices(range(len(turn) + 1), k=5):
                assert not preview(turn[:cut]).over, turn[:cut]
        answer = phrase(chance)
        turn = f"Thought: {words}\nFinal Answer: {answer}"
        assert read(turn, TOOLS) == Answer(words, answer, len(turn)), turn


def test_a_call_that_is_cut_short_never_runs_with_other_arguments():
    chance = random.Random(2)
    for _ in range(40):
        name, arguments = call(chance)
        for turn in in_each_format(name, arguments)[1:]:
            for cut in range(len(turn)):
                result = read(turn[:cut], TOOLS)
                if isinstance(result, Action) and TOOLS[name].required:
                    assert result.arguments == arguments, turn[:cut]


def test_no_text_raises():
    chance = random.Random(3)
    turns = [case["output"] for case in CASES] + SUM + CONVERSION
    for _ in range(3000):
        pieces = re.findall(r"\w+|\W", chance.choice(turns) + chance.choice(["", *turns]))
        for _ in range(chance.randrange(4)):
            pieces[chance.randrange(len(pieces))] = chance.choice([*WORDS, "", "\n", "\\ud83d"])
        text = "".join(pieces[: chance.choice([None, chance.randrange(len(pieces))])])
        result = read(text, chance.choice([TOOLS, TOOLS, {}]))
        assert 0 <= result.end <= len(text)
        if isinstance(result, Action):
            assert TOOLS[result.tool].check(result.arguments) == result.arguments
        assert isinstance(preview(text), PartialTurn)


@pytest.mark.parametrize("piece", ["[", '{"a":', "9"])
def test_absurd_depth_and_length_are_refused(piece):
    closers = {"[": "]", '{"a":': "}", "9": ""}[piece] * 5000
    text = f'Action: mean\nAction Input: {{"numbers": {piece * 5000}1{closers}}}'
    assert not isinstance(read(text, TOOLS), Action)


@pytest.mark.parametrize("piece", ['"', "'", "`", "(", "\\", "{", "convert("])
def test_a_model_stuck_on_one_token_is_asked_to_retry(piece):
    assert isinstance(read(f"Action: convert\nAction Input: {piece * 3000}", TOOLS), Retry)


def streamed(turn):
    """The last preview, having checked that each part only grew on the way."""
    shown = [preview(turn[:cut]) for cut in range(len(turn) + 1)]
    for cut, (before, after) in enumerate(pairwise(shown)):
        for old, new in zip(astuple(before)[:3], astuple(after)[:3], strict=True):
            assert new.startswith(old), turn[: cut + 1]
    return shown[-1]


def test_each_part_only_grows():
    chance = random.Random(4)
    for _ in range(25):
        words = thought(chance, ORDINARY_LINES)
        for action in in_each_format(*call(chance)):
            shown = streamed(f"Thought: {words}\n{action}\nObservation: 1")
            assert (shown.thought, shown.answer, shown.over) == (words, "", True)


@pytest.mark.parametrize(
    "turn",
    [
        "Thought: Add.\nAction: calculator\nAction Input: 2 + 3\nObservation: 5",
        "**Thought:** Add.\n**Action:** calculator\n**Action Input:** 2 + 3\n**Observation:** 5",
        "THOUGHT 1： Add.\r\n ACTION 1：calculator\r\n Action_Input 1： 2 + 3\r\nOBSERVATION 1：",
        "```text\nThought: Add.\nAction: calculator\nAction Input: 2 + 3\n```\nObservation:",
        "<think>Add.</think>Action: calculator\nAction Input: 2 + 3\nAction: clock()",
        "Thought: Add.\nAction: calculator\nAction Input: 2 + 3\nQuestion: More?",
    ],
)
def test_no_label_or_half_label_is_shown(turn):
    assert streamed(turn) == PartialTurn("Add.", "calculator\n2 + 3", "", True)


@pytest.mark.parametrize(
    "ending",
    [
        'Final Answer: A "5"\n\nFine 😀',
        'Final Answer: A "5"\n\nFine 😀\nQuestion: More?\nThought: Yes.',
        'Final Answer: A "5"\n\nFine 😀\nAction: calculator\nAction Input: 1',
        '**Final Answer:** A "5"\n\nFine 😀',
    ],
)
def test_the_answer_streams(ending):
    turn = f"Thought: Done.\n{ending}"
    assert astuple(streamed(turn))[:3] == ("Done.", "", 'A "5"\n\nFine 😀')
    assert preview(turn[: turn.index("5") + 1]).answer == 'A "5'


@pytest.mark.parametrize(
    "action",
    [
        '\n```json\n{"action": "Final Answer", "action_input": "Five."}',
        ' finish(answer="Five.")',
        " Final Answer\nAction Input: Five.",
    ],
)
def test_an_answer_in_the_form_of_an_action_is_never_shown_as_one(action):
    turn = f"Thought: Done.\nAction:{action}"
    assert (streamed(turn).action, read(turn, TOOLS).text) == ("", "Five.")


@pytest.mark.parametrize(
    "text",
    [
        "<think>\nAction: clock()\nObservation: noon\n",
        "Action: code_interpreter\nAction Input:\n```python\nObservation: 1\n",
        'Action: code_interpreter("a\nObservation: 1\n',
        'Action:\n```json\n{"action": "code_interpreter", "action_input": "a\nObservation: 1\n',
        "Final Answer: So.\n```\nQuestion: Why?\n",
        "Thought: As in\n```\nAction: clock()\nObservation: noon\n",
    ],
)
def test_quoted_labels_do_not_end_the_turn(text):
    assert not preview(text).over
