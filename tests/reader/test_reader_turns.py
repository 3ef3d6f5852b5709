import json
from pathlib import Path

import pytest
from reader_tools import PLAIN_TOOLS, TOOLS

from react_ui.dialects.reader import Action, Answer, Retry, read

LINES = Path(__file__).with_name("model_turns.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


def seen(text, tools):
    result = read(text, tools)
    if isinstance(result, Action):
        return {"type": "action", "tool": result.tool, "arguments": result.arguments}
    if isinstance(result, Answer):
        return {"type": "answer", "text": result.text}
    return {"type": "retry"}


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_each_kind_of_turn(case):
    assert seen(case["output"], TOOLS) == seen(case["output"], PLAIN_TOOLS) == case["expect"]


SUM = [
    "Action: calculator\nAction Input: 2 + 3\n\n**Observation:** 6\nFinal Answer: 6",
    "Action: calculator\nAction Input: 2 + 3\nFinal Answer: 6",
    "Action: calculator\nAction Input: 2 + 3\nObserv",
    "Action: calculator\nAction Input: 2 + 3\n**Observation",
    "Action: calculator\nAction Input: 2 + 3\n\nI will wait for the result.",
    'Action: calculator("2 + 3")\nObservation 1: 6\nThought 2: Done.',
    "**Action**: calculator\n**Action Input**: 2 + 3",
    "**Action: calculator**\n**Action Input: 2 + 3**",
    "Action 12: calculator\nAction Input 12: 2 + 3\nFinal Answer: 6",
    "Action: calculator\nActionInput: 2 + 3",
    "Action:calculator\nAction Input:2 + 3",
    "Action：calculator\nAction Input：2 + 3\nObservation：6",
    "Action: none\nThought: No, I should check.\nAction: calculator\nAction Input: 2 + 3",
    'Action: calculator\nAction Input: "2 + 3"',
    "Action: calculator\nAction Input: '2 + 3'",
    "Action: calculator\nAction Input: expression=2 + 3",
    'Action: calculator\nAction Input: expression = "2 + 3"',
    "Action: calculator\nAction Input: {expression: '2 + 3',} // a sum",
    "Action: calculator\nAction Input: ```2 + 3```",
    "Action: calculator\nAction Input:\n```\n2 + 3\n```\nThat is all.",
    'Action: calculator\nAction Input: ```json {"expression": "2 + 3"} ```',
    'Action: calculator\nAction Input: "{\\"expression\\": \\"2 + 3\\"}"',
    "```\nThought: Add.\nAction: calculator\nAction Input: 2 + 3\n```",
    "```\nAction: calculator\nAction Input: 2 + 3\n```\nObservation: 6\nFinal Answer: 6",
    "````markdown\nAction: calculator\nAction Input:\n```\n2 + 3\n```\n````",
    "<think>Action: clock()</think>\n\nAction: calculator\nAction Input: 2 + 3",
    "<think>\nFinal Answer: 6\n</think>Action: calculator(2 + 3)",
    "Maybe\nAction: clock()\nor not.\n</think>\n\nThought: Add.\nAction: calculator(2 + 3)",
    '<tool_call>{"name": "calculator", "arguments": {"expression": "2 + 3"}}</tool_call>\n'
    '<tool_call>{"name": "clock", "arguments": {}}</tool_call>',
    'Sure. <tool_call>\n{"name": "calculator", "arguments": "{\\"expression\\": \\"2 + 3\\"}"}',
    '[TOOL_CALLS] [{"name": "calculator", "arguments": {"expression": "2 + 3"}}]',
    '<|python_tag|>{"name": "calculator", "parameters": {"expression": "2 + 3"}}',
    '<function=calculator>{"expression": "2 + 3"}</function>',
    "<tool_call>\n<function=calculator>\n<parameter=expression>\n2 + 3\n</parameter>\n"
    "</function>\n</tool_call>",
    'I will add.\n```json\n{"action": "calculator", "action_input": "2 + 3"}\n```\nObservation: 6',
    'Action: [{"action": "calculator", "action_input": "2 + 3"}, {"action": "clock"}]',
    'Action: {"action": "calculator", "expression": "2 + 3"}',
    "Action:\n```\n{'action': 'calculator', 'action_input': '2 + 3',}",
    "Action: calculator(2 + 3)\nAction: clock()",
    "Action: calculator(expression='2 + 3') to get the sum",
    'Action: calculator({"expression": "2 + 3"})',
    'Action: calculator {"expression": "2 + 3"}',
    'Action: `calculator("2 + 3")`',
    'Action:\n```python\ncalculator("2 + 3")\n```',
    'Action: "Calculator".\nAction Input: 2 + 3',
    "Action: calculator()\nAction Input: 2 + 3",
    "Action: calculator (to add them)\nAction Input: 2 + 3",
    "Action: <calculator>\nAction Input: 2 + 3",
    "Observation: 1\nThought: Now add.\nAction: calculator\nAction Input: 2 + 3",
]
CONVERSION = [
    'Action: convert(12, "in", "cm")',
    "Action: convert(12, unit_to='cm', unit_from='in')",
    "Action: convert[12, in, cm]",
    'Action: convert\nAction Input: "value": 12, "unit_from": "in", "unit_to": "cm"',
    'Action: convert\nAction Input: (12, "in", "cm")',
    'Action: convert\nAction Input: [12, "in", "cm"]',
    'Action: convert\nAction Input: {\n"value": "12",\n"unit_from": "in",\n"unit_to": "cm",\n}',
    "<function=convert><parameter=value>12</parameter><parameter=unit_from>in</parameter>"
    "<parameter=unit_to>cm</parameter></function>",
]
OTHERS = [
    ("Action: clock", {}),
    ('Action: {"action": "clock", "action_input": ""}', {}),
    ('Action: code_interpreter("```python\\na = 1\\n```")', {"code": "a = 1"}),
    ('Action: web_search\nAction Input: "null"\nLet me see.', {"query": "null"}),
    ("Action: clock\nAction Input: None", {}),
    ("Action: clock\nAction Input:\nObservation: noon\nFinal Answer: Noon", {}),
    ("Action: clock\nFinal Answer: Noon", {}),
    ("Action: lookup\nAction Input: Paris, Texas", {"title": "Paris, Texas"}),
    ('Action: lookup("Paris, Texas", 2)', {"title": "Paris, Texas", "limit": 2}),
    ("Action: mean\nAction Input: [1, 2]", {"numbers": [1, 2]}),
    ("Action: mean(numbers=[1, 2,])", {"numbers": [1, 2]}),
    ("Action: paint\nAction Input: red", {"colour": "red"}),
    ("Action: roll(loaded=True)", {"loaded": True}),
    ("Action: calculator(7 // 2 + max(1, 2))", {"expression": "7 // 2 + max(1, 2)"}),
    ("Action: calculator\nAction Input: (1 +\n 2) * 3", {"expression": "(1 +\n 2) * 3"}),
    ("Action: WebSearch(Newton's law)\nObservation: It's F = ma", {"query": "Newton's law"}),
    ('Action: web-search\nAction Input: "a" or "b"', {"query": '"a" or "b"'}),
    ("Action: web_search\nAction Input: 'tis the season", {"query": "'tis the season"}),
    ("Action: web_search\nAction Input: a Final Answer: b", {"query": "a Final Answer: b"}),
    ('Action: web_search("a ) \\"b\\" \\u00e9")', {"query": 'a ) "b" é'}),
    ('Action: web_search("C:\\Users\\x")', {"query": "C:\\Users\\x"}),
    ("Action: code_interpreter(\"r'\\b\\w+'\")", {"code": "r'\\b\\w+'"}),
    ('Action: code_interpreter("a = 1\nObservation: 2")', {"code": "a = 1\nObservation: 2"}),
    ("Action: code_interpreter(print(1, 2))", {"code": "print(1, 2)"}),
    ('Action: code_interpreter("""def f():\n  """Hi."""\n""")', {"code": 'def f():\n  """Hi."""'}),
    ("Action: code_interpreter\nAction Input:\n  a = 1\n  a", {"code": "a = 1\na"}),
    (
        "Action: code_interpreter\nAction Input: a = 1\n# Answer: b\nanswer: int = 2",
        {"code": "a = 1\n# Answer: b\nanswer: int = 2"},
    ),
    (
        "```\nAction: code_interpreter\nAction Input:\n```python\na = 1\n```\n```",
        {"code": "a = 1"},
    ),
]


@pytest.mark.parametrize(
    ("text", "arguments"),
    [(text, {"expression": "2 + 3"}) for text in SUM]
    + [(text, {"value": 12.0, "unit_from": "in", "unit_to": "cm"}) for text in CONVERSION]
    + OTHERS,
)
def test_other_forms_of_action(text, arguments):
    assert seen(text, TOOLS) == seen(text, PLAIN_TOOLS)
    assert seen(text, TOOLS).get("arguments") == arguments, read(text, TOOLS)


@pytest.mark.parametrize(
    "text",
    [
        "Final Answer: It is 5.\n\nQuestion: And 3 + 4?\nFinal Answer: 7",
        "Final Answer: It is 5.\nAction: calculator\nAction Input: 2 + 3",
        "Final Answer: It is 5.\nObservation: Right.",
        "Final Answer: It is 5.\nUser: Thanks\nAssistant: You are welcome.",
        "Answer: It is 5.\nQuestion: And 3 + 4?\nThought: Add.\nFinal Answer: 7",
        "**Final Answer:** It is 5.\n**Question:** And 3 + 4?\nFinal Answer: 7",
        "**Final Answer: It is 5.**",
        "Thought: Done. Final Answer: It is 5.",
        "Thought: Done.\nAnswer: 4\n**Final answer:** It is 5.",
        "Action: None\nAction Input: None\nObservation: None\nFinal Answer: It is 5.",
        "Action:\nFinal Answer: It is 5.",
        "Action: No tools are needed.\nFinal Answer: It is 5.",
        "Action: Not needed\nFinal Answer: It is 5.",
        "Action: No tool is needed.\nAnswer: It is 5.",
        "Action: Final Answer\nAction Input: It is 5.",
        "Action: Final Answer: It is 5.",
        "Action: Finish[It is 5.]",
        'Action: final_answer\nAction Input: {"answer": "It is 5."}',
        '<tool_call>{"name": "final_answer", "arguments": {"answer": "It is 5."}}</tool_call>',
        "<think>Action: clock()</think>\nIt is 5.",
        "Hmm, 2 + 3.\n</think>\n\nIt is 5.",
        "```\nFinal Answer: It is 5.\n```",
        "Thought: Done.\nFinal Answer: It is 5.\n</think>",
    ],
)
def test_other_forms_of_answer(text):
    assert seen(text, TOOLS) == {"type": "answer", "text": "It is 5."}


@pytest.mark.parametrize(
    "answer",
    [
        "Here is a quiz:\nQuestion: What is 2 + 3?\nAnswer: 5",
        "A quiz.\nQuestion 1: What is 2 + 3?\nAnswer: 5",
        "Minutes\n- Observation: sales fell\n**Question:** why?\nAction: call the supplier",
        "Like this.\n```\nAction: calculator\nAction Input: 1\nObservation: 1\n```\nSee?",
        "Models end with </think> and call with <tool_call>.",
        '{"action": "calculator", "action_input": "1"}',
        '"Hamlet"',
        "Quiz time!\nQuestion: What is 2 + 3?\nAnswer: 5",
        "The steps:\nHypothesis\nObservation",
    ],
)
def test_an_answer_keeps_what_it_quotes(answer):
    assert read(f"Thought: Done.\nFinal Answer: {answer}", TOOLS).text == answer


@pytest.mark.parametrize(
    "text",
    [
        "The answer is: 5",
        '{"name": "Ada", "age": 36}',
        "Some models write:\n```\n<think>\nHmm.\n</think>\n```",
        "Use this:\n```python\naction: str = 'go'\n```",
        "A call looks so:\n```\nAction: calculator\nAction Input: 1\n```\nShall I try one?",
        "Plan:\n1. Action: tidy the whole room\n2. Answer: the letters",
    ],
)
def test_prose_is_the_answer(text):
    assert read(text, TOOLS) == Answer("", text, len(text))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "no action"),
        ("<think>Action: clock()", "no action"),
        ("<think>Hmm.</think>", "no action"),
        ("```\nThought: Hmm.\n```", "no action"),
        ("Thought: Try this.\n```python\nprint(1)\n```", "no action"),
        ("Thought: Done.\nFinal Answer:", "empty"),
        ("Action Input: 2 + 3", "no action"),
        ("Action: None", "No tool was named"),
        ("Action: calc\nAction Input: 2 + 3", "calculator, web_search"),
        ("Action: calculator or web_search\nAction Input: 2 + 3", "no tool called"),
        ("Action: [calculator, web_search]\nAction Input: 2 + 3", "no tool called"),
        ("Action: calculator", "expression"),
        ("Action: calculator()", "expression"),
        ('Action: calculator\nAction Input: ""', "expression"),
        ("Action: calculator\nAction Input: {}", "expression"),
        ('Action: calculator\nAction Input: {"sum": "2 + 3"}', "expression"),
        ('Action: calculator\nAction Input: {"expression": {"type": "string"}}', "expression"),
        ('Action: calculator\nAction Input: {"expression": "string"}', "real values"),
        ("Action: calculator(expression)", "real values"),
        ("Action: calculator(expression: str)", "real values"),
        ("Action: calculator\nAction Input: <expression>", "real values"),
        ("Action: calculator(2 + 3) * 4", "outside"),
        ('Action: web_search("a", "b")', "too many"),
        ('Action: web_search(q="a")', "query"),
        ("Action: convert\nAction Input: 12 in to cm", "unit_from"),
        ("Action: convert(1, value=2, unit_from='m', unit_to='m')", "twice"),
        ("Action: paint\nAction Input: blue", "red"),
        ("Action: calculator(2 + (3", "stops before"),
        ('Action: calculator\nAction Input: {"expression": "2 + 3', "stops before"),
        ('Action: calculator\nAction Input: {"expression"', "stops before"),
        ('Action: web_search\nAction Input: "capital of', "stops before"),
        ('Action: convert\nAction Input: value=1, unit_from="m", unit_to="k', "stops before"),
        ('Action:\n```json\n{"action": "calculator", "action_input": "2 + 3"', "stops before"),
        ("<function=calculator><parameter=expression>2 +", "stops before"),
        ("Action: code_interpreter\nAction Input:\n```python\nprint(1)", "not closed"),
        ('Action: code_interpreter\nAction Input: {"code": "print("a")"}', "brackets"),
    ],
)
def test_nothing_is_guessed(text, advice):
    result = read(text, TOOLS)
    assert isinstance(result, Retry), result
    assert advice in result.problem


@pytest.mark.parametrize(
    "text",
    [
        "__Action:__ `calculator`\n__Action Input:__ `2 + 3`",
        "### Thought\nAdd.\n\n### Action\ncalculator\n\n### Action Input\n2 + 3",
        "- Thought: Add.\n- Action: calculator\n- Action Input: 2 + 3",
        "1. Thought: Add.\n2. Action: calculator\n3. Action Input: 2 + 3\n4. Observation: 6",
        "> Action: calculator\n> Action Input: 2 + 3",
        "thought: add\naction: calculator\naction input: 2 + 3\nthought: done\nfinal answer: 6",
        "Action: calculator\nAction-Input : 2 + 3",
        "Action: calculator\nAction\\_Input: 2 + 3",
        "Action: calculator\nInput: 2 + 3",
        "Thought: Add them. Action: calculator Action Input: 2 + 3 Observation: 6",
        "Thought: Add them Action: calculator\nAction Input: 2 + 3",
        "Action: calculator, Action Input: 2 + 3",
        "Action: I will add the two numbers\nAction: calculator\nAction Input: 2 + 3",
        "Action: calculator\nAction Input: {“expression”: “2 + 3”}",
        'Action: calculator\nAction Input: {\n  # it\'s a sum\n  "expression": "2 + 3"\n}',
        "Thought: Add.\n```\nAction: calculator\nAction Input: 2 + 3\n```",
        '{"reason": "a sum", "action": "calculator", "action_input": "2 + 3"}',
        'Action:\n```json\n// a sum\n{"action": "calculator", "action_input": "2 + 3"}\n```',
        'Action: calculator\n```json\n{"expression": "2 + 3"}\n```',
        "Action: calculator: 2 + 3",
        'Thought: Add.\ncalculator("2 + 3")',
        "Action: functions.calculator\nAction Input: 2 + 3",
        "Action: Use the calculator tool\nAction Input: 2 + 3",
        'Action: convert(\n  value=12,  # it\'s a foot\n  unit_from="in",\n  unit_to="cm"\n)',
        "Action: convert\nAction Input: value=12 unit_from=in unit_to=cm",
        "Action: convert\nAction Input:\nvalue: 12\nunit_from: in\nunit_to: cm",
        "Thought: Add.\nSo the answer is 5.",
    ],
)
def test_a_step_in_a_rare_form_is_neither_run_nor_shown_as_the_answer(text):
    assert isinstance(read(text, TOOLS), Retry)


def test_the_thought_and_the_end_are_found():
    turn = "<think>Hmm.</think>\n**Thought:** Add.\nThen stop.\nAction: calculator(2 + 3)"
    result = read(f"{turn}\nObservation: 6", TOOLS)
    assert result.thought.split() == ["Hmm.", "Add.", "Then", "stop."]
    assert result.end == len(turn)


def test_with_no_tools_prose_is_whole_and_a_call_is_refused():
    prose = "Step 1: Add.\nAction: carry the one\nAnswer: 5\nQuestion: more?\nFinal Answer: 5"
    assert read(prose, {}).text == prose
    assert read("<think>Hmm.</think>\nFive.", {}) == Answer("Hmm.", "Five.", 25)
    assert read("Thought: Done.\nFinal Answer: 5", {}).text == "5"
    assert isinstance(read("Action: calculator(1)", {}), Retry)
