import re
from typing import Literal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from react_ui.dialects.formats import DIALECTS
from react_ui.dialects.reader import Action, Answer, Retry, read
from react_ui.dialects.turn import turn_grammar, write_action, write_answer
from react_ui.models.local.grammar import Grammars
from react_ui.models.protocol import Request
from react_ui.profiles import DEFAULT_MODEL, profile_for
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
    ("calculator", {"expression": " + ".join(map(str, range(101, 421)))}),
    ("code_interpreter", {"code": "\n".join(f"print({n})" for n in range(90))}),
    ("search_documents", {"query": "Dear team,\nplease send \\d."}),
    ("roll", {"loud": True}),
]


@pytest.fixture(scope="module")
def grammars(tokenizer):
    return Grammars(tokenizer, len(tokenizer), [2])


@pytest.fixture(params=DIALECTS)
def dialect(request):
    return DIALECTS[request.param]


@pytest.fixture
def after(tokenizer, grammars, dialect):
    """The matcher once it has taken all of a text, or None if it refuses any."""

    def after(text, tools=TOOLS):
        matcher = grammars.start(turn_grammar(dialect, tools.values()))
        for token in tokenizer.encode(text):
            if not matcher.allows(token):
                return None
            matcher.consume(token)
        return matcher

    return after


@pytest.fixture
def allows(after):
    return lambda *given: bool((matcher := after(*given)) and matcher.allows(2))


@pytest.mark.parametrize("ending", ["", "\n", "\n\n"])
@pytest.mark.parametrize(("name", "arguments"), CALLS)
def test_what_a_dialect_writes_is_allowed_and_read_back(dialect, allows, name, arguments, ending):
    thought = "First this.\n\nActions follow. " + "So on. " * 100 + "\nAnd on." * 30
    text = write_action(dialect, TOOLS[name], arguments, thought) + ending
    assert allows(text)
    reading = read(text, TOOLS)
    assert (reading.tool, reading.arguments) == (name, arguments)


def test_every_example_is_read_as_it_was_meant(dialect, allows):
    examples = examples_for(profile_for(DEFAULT_MODEL).examples, dialect, TOOLS)
    turns = [
        turn
        for each in examples
        for turn in re.findall(r"^Thought:.*?(?=\nObservation:|\Z)", each, re.M | re.S)
    ]
    assert sum(isinstance(read(turn, TOOLS), Action) for turn in turns) >= 3
    for turn in turns:
        assert allows(turn) == isinstance(read(turn, TOOLS), Action | Answer), turn


def test_an_action_of_the_wrong_shape_cannot_be_written(dialect, allows):
    good = write_action(dialect, TOOLS["convert"], {"value": 1, "unit": "m"}, "So.")
    assert allows(good)
    assert not allows(good.replace("convert", "teleport"))
    assert not allows(good.replace("unit", "size"))
    assert not allows(good + "\nObservation: 3")
    assert not allows(good.removeprefix("Thought: So.\n"))
    assert not allows(good, {})
    assert not allows("Thought: I wonder.")


@pytest.mark.parametrize(
    ("right", "meant"),
    [("777", "2.5"), ("777", "1/2"), ("777", "1,250"), ("777", '"many"'), ('"m"', '"km"')],
)
def test_a_wrong_value_is_refused_and_never_bent_into_another(dialect, allows, right, meant):
    arguments = {"value": 1, "unit": "m", "digits": 777}
    text = write_action(dialect, TOOLS["convert"], arguments, "So.").replace(right, meant)
    assert allows(text)
    assert isinstance(read(text, TOOLS), Retry)


def test_none_leaves_an_optional_input_out(dialect, allows):
    text = write_action(dialect, TOOLS["roll"], {"loud": True, "sides": None}, "So.")
    assert allows(text) and read(text, TOOLS).arguments == {"loud": True}


@pytest.mark.parametrize(
    "between", ["\n", " ", "\n\nAction: None\n", "\nAction: None (no tool is needed)\n\n"]
)
@pytest.mark.parametrize("space", [" ", "\n"])
def test_a_model_that_wants_to_answer_is_not_pushed_into_an_action(allows, between, space):
    text = f"Thought: I know this.{between}Final Answer:{space}Paris."
    reading = read(text, TOOLS)
    assert allows(text) and (reading.thought, reading.text) == ("I know this.", "Paris.")


def test_a_whole_action_needs_no_further_pass(dialect, after):
    assert after(write_action(dialect, TOOLS["roll"], {"sides": 4}, "So.")).finished()
    assert not after(write_answer("Paris.", "So.")).finished()


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.recursive(
        st.text(max_size=8) | st.integers() | st.booleans(),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
        max_leaves=6,
    )
)
def test_any_json_value_can_be_written(dialect, allows, value):
    assert allows(write_action(dialect, TOOLS["roll"], {"sides": value}, "So."))


def test_a_model_that_stops_in_its_thought_is_led_on_to_its_answer(small_model, dialect):
    roles = [("user", "Go."), ("assistant", "Thought: I have finished.")] * 3 + [("user", "Go.")]
    request = Request(
        [{"role": role, "content": content} for role, content in roles],
        max_tokens=16,
        grammar=turn_grammar(dialect, []),
        lead_on="\nFinal Answer:",
    )
    text = "".join(chunk.text for chunk in small_model.generate(request))
    assert text.startswith("Thought: I have finished.\nFinal Answer:")


@pytest.mark.parametrize("dialect", [DIALECTS["call"]])
def test_a_copied_signature_is_refused_and_never_bent_into_a_value(dialect, allows):
    text = f"Thought: So.\nAction: {TOOLS['convert'].signature}"
    assert allows(text) and isinstance(read(text, TOOLS), Retry)
