import random
from typing import Literal

import pytest
import torch
from pydantic import BaseModel

from react_ui.dialects.formats import DIALECTS
from react_ui.dialects.reader import Action, Answer, read
from react_ui.dialects.turn import turn_endings, turn_grammar, write_action, write_answer
from react_ui.models.local.grammar import Grammars, forbidden
from react_ui.models.protocol import Request
from react_ui.prompt.examples import examples_for
from react_ui.tools.builtin import default_tools, file_tools
from react_ui.tools.tool import make_tool


class Place(BaseModel):
    city: str
    inside: "Place | None" = None


def convert(value: float, unit: Literal["m", "ft"], digits: int = 2): ...
def tag(names: list[str], place: Place, extra: dict[str, int] | None = None): ...
def now(): ...
def roll(sides: int = 6, loud: bool = False): ...


OWN = [make_tool(function) for function in (convert, tag, now, roll)]
TOOLS = {tool.name: tool for tool in [*default_tools(), *file_tools(), *OWN]}
CALLS = [
    ("calculator", {"expression": "(1 + 2) * 3"}),
    ("code_interpreter", {"code": 'for n in "ab":\n\n    print("Final Answer:", n)'}),
    ("plot", {"sql": "SELECT a, b FROM t", "kind": "bar"}),
    ("convert", {"value": -2.5, "unit": "ft"}),
    ("convert", {"value": 1.0, "unit": "m", "digits": 0}),
    ("tag", {"names": ["a", '"b"'], "place": {"city": "北京"}, "extra": {"n": 1}}),
    ("now", {}),
    ("roll", {"loud": True}),
]


@pytest.fixture(scope="module")
def grammars(small_model):
    return Grammars(small_model.tokenizer, len(small_model.tokenizer), [2])


@pytest.fixture(params=DIALECTS)
def dialect(request):
    return DIALECTS[request.param]


@pytest.fixture
def allows(small_model, grammars, dialect):
    def allows(text, tools=TOOLS):
        matcher, tokens = (
            grammars.start(turn_grammar(dialect, tools.values())),
            small_model.encode(text),
        )
        return matcher.try_consume_tokens(tokens) == len(tokens) and matcher.is_accepting()

    return allows


@pytest.mark.parametrize(("name", "arguments"), CALLS)
def test_what_a_dialect_writes_is_allowed_and_read_back(dialect, allows, name, arguments):
    text = write_action(dialect, TOOLS[name], arguments, "First this.\n\nActually, then that.")
    assert allows(text)
    reading = read(text, TOOLS)
    assert (reading.tool, reading.arguments) == (name, arguments)


def test_every_worked_example_is_allowed(dialect, allows):
    offers = [TOOLS, *([name] for name in TOOLS)]
    steps = [step for tools in offers for example in examples_for(tools) for step in example.steps]
    assert steps
    for step in steps:
        if step.tool in TOOLS:
            assert allows(write_action(dialect, TOOLS[step.tool], step.arguments, step.thought))
        elif step.answer:
            assert allows(write_answer(step.answer, step.thought))


def test_wrong_actions_cannot_be_written(dialect, allows):
    good = write_action(dialect, TOOLS["convert"], {"value": 1, "unit": "m"})
    assert allows(good)
    assert not allows(good.replace("convert", "teleport"))
    assert not allows(good.replace('"m"', '"km"'))
    assert not allows(good.replace("1", '"float"'))
    assert not allows(good + "\nObservation: 3")
    assert not allows(good, tools={})
    assert not allows("Thought: I wonder.")


def test_random_walks_through_the_grammar_are_read_as_calls(small_model, grammars, dialect):
    tools = {name: TOOLS[name] for name in ("convert", "now", "roll")}
    for seed in range(15):
        rng = random.Random(seed)
        matcher = grammars.start(turn_grammar(dialect, tools.values()))
        tokens = small_model.encode("Action:")
        matcher.consume_tokens(tokens)
        while not matcher.is_stopped():
            allowed = torch.nonzero(~forbidden(matcher, len(small_model.tokenizer)))
            tokens.append(int(rng.choice(allowed)))
            matcher.consume_token(tokens[-1])
        text = small_model.tokenizer.decode(tokens, skip_special_tokens=True)
        assert isinstance(read(text, tools), Action), text


@pytest.mark.parametrize("kind", [Answer, Action])
def test_a_turn_that_runs_on_is_made_whole_in_time(small_model, dialect, kind):
    python = TOOLS["code_interpreter"]
    start = "Thought: " if kind is Answer else dialect.opening(python)
    code = "\n".join(f"print({n})" for n in range(30))
    turn = write_action(dialect, python, {"code": code}, "So on. " * 40 if kind is Answer else "")
    roles = [("user", "Go."), ("assistant", turn)] * 2 + [("user", "Go.")]
    request = Request(
        [{"role": role, "content": content} for role, content in roles],
        max_tokens=64,
        grammar=turn_grammar(dialect, [python]),
        endings=turn_endings(dialect),
    )
    chunks = list(small_model.generate(request))
    text = "".join(chunk.text for chunk in chunks)
    assert text.startswith(start) and isinstance(read(text, TOOLS), kind)
    assert 32 <= sum(chunk.tokens for chunk in chunks) <= 64
