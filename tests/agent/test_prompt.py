import datetime
from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field
from refusals import refused

from react_ui import Agent, ScriptedModel
from react_ui.prompt.tool_list import describe_tools
from react_ui.tools.builtin import default_tools
from react_ui.tools.external.foreign import tool_from_schema
from react_ui.tools.tool import make_tool
from react_ui.tour import shop_tools


class Address(BaseModel):
    street: str = Field(description="With the house number.")
    care_of: "Address | None" = None


def send(
    to: list[Address],
    grams: Annotated[int, Field(ge=1, description="Packed weight.")],
    speed: Literal["slow", "fast"] = "slow",
    day: datetime.date | None = None,
):
    """Sends a parcel.

    A note for programmers.

    Args:
        to: Everyone who
            gets one.

    Returns:
        A tracking code.
    """


def scripted(name, *turns):
    model = ScriptedModel(turns or ["Final Answer: Hi"] * 9)
    model.name = name
    return model


def test_the_model_is_told_each_parameter_and_the_fields_inside_it():
    assert describe_tools([make_tool(send)]).splitlines() == [
        'def send(to: list[dict], grams: int, speed: Literal["slow", "fast"] = "slow",'
        " day: str = None):",
        '    """Sends a parcel. Returns: A tracking code.',
        "    to: Everyone who gets one.",
        "        street (str): With the house number.",
        "        care_of (dict, optional):",
        "    grams (at least 1): Packed weight.",
        '    day (as YYYY-MM-DD):"""',
    ]


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    n: How many.",
        ":param n: How many.",
        "Parameters\n----------\nn : int\n    How many.",
    ],
)
def test_each_style_of_docstring_describes_a_parameter(section):
    schema = {"properties": {"n": {"type": "integer"}}, "required": ["n"]}
    tool = tool_from_schema("roll", f"Rolls dice.\n\n{section}", schema, print)
    assert describe_tools([tool]) == 'def roll(n: int):\n    """Rolls dice.\n    n: How many."""'


SCHEMAS = st.recursive(
    st.booleans()
    | st.sampled_from([{}, {"type": ["string", "null"]}, {"enum": [1, None]}, {"const": "x"}])
    | st.sampled_from(["#", "#/properties/a", "#/properties/a/anyOf/0", "#/no"]).map(
        lambda r: {"$ref": r}
    ),
    lambda inner: st.one_of(
        inner.map(lambda each: {"type": "array", "items": each}),
        inner.map(lambda each: {"type": "object", "additionalProperties": each}),
        inner.map(lambda each: {"properties": {"b": each}, "required": ["b"]}),
        st.lists(inner, min_size=1, max_size=3).map(lambda each: {"anyOf": each}),
        st.lists(inner, min_size=1, max_size=3).map(lambda each: {"prefixItems": each}),
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(SCHEMAS)
def test_any_schema_can_be_offered(schema):
    tool = tool_from_schema("odd", "Is odd.", {"properties": {"a": schema}}, print)
    model = scripted("any")
    assert Agent(model, [tool]).run("Hello").answer == "Hi"
    assert "def odd(a: " in model.prompts[0] and len(model.prompts[0]) < 6000


def test_today_is_the_visitors_for_the_model_and_for_python():
    days = []
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):  # 25 hours apart
        model = scripted(
            "any", 'Action: code_interpreter("print(date.today())")', "Final Answer: x"
        )
        run = Agent(model).run("What day is it?", time_zone=zone)
        assert f"Today is {run.today:%A} {run.today.day} {run.today:%B %Y}." in model.prompts[0]
        assert run.steps[0].observation == str(run.today)
        days.append(run.today)
    assert days[0] > days[1]
    with refused("invalid", "Europe/Oslo"):
        Agent(model).run("Hi", time_zone="../etc/passwd")


def test_examples_stay_in_the_system_message_and_never_pose_as_the_users_turns():
    model = scripted("HuggingFaceTB/SmolLM3-3B")
    run = Agent(model).run("What pet do I have?")
    system, conversation = model.prompts[0].split("\n\n[user]\n")
    assert "<example>" in system and conversation.endswith("What pet do I have?")
    assert "[assistant]" not in model.prompts[0]
    assert run.settings.dialect == "call"


def test_examples_show_how_to_use_no_tool_unless_a_tool_could_look_the_answer_up():
    alone, in_the_shop = scripted("smollm3"), scripted("smollm3")
    Agent(alone).run("Hi")
    Agent(in_the_shop, [*shop_tools(), *default_tools()]).run("Hi")
    assert "\nAction: None\nFinal Answer:" in alone.prompts[0]
    assert "Action: None" not in in_the_shop.prompts[0]


def test_a_tool_that_starts_from_a_name_is_pointed_out_only_beside_one_that_needs_an_id():
    def member(name: str) -> str: ...
    def loan(loan_id: str) -> str: ...
    def hours(day: Literal["Monday", "Friday"]) -> str: ...

    def reminder(*tools, **settings):
        Agent(model := scripted("smollm3"), tools).run("Hi", **settings)
        return model.prompts[0].rpartition("[user]")[2]

    assert "start with member(name)." in reminder(member, loan, hours)
    assert "start with member" not in reminder(member, hours)
    assert "thought" in reminder(member) and "thought" not in reminder(member, dialect="native")


def test_an_unknown_model_gets_plain_react_and_a_choice_beats_a_profile():
    model = scripted("someone/new-model")
    assert Agent(model).run("Hi").settings.dialect == "action_input"
    assert "<example>" not in model.prompts[0] and "Action Input:" in model.prompts[0]
    known = scripted("smollm3:q8")
    assert Agent(known, dialect="json").run("Hi").settings.dialect == "json"
    assert Agent(known).run("Hi", dialect="action_input").settings.dialect == "action_input"


def test_reminders_point_out_new_codes_and_unused_tools_and_stay_out_of_the_trace():
    def order(number: str) -> dict:
        """Finds an order."""
        return {"A1": {"number": "A1", "parcel": "PX-20", "depot": "north_2", "kg": 3}}[number]

    def parcel(code: str) -> str:
        """Tracks a parcel."""

    turns = ['Action: order("B2")', 'Action: order("A1")', "Final Answer: Lost."]
    model, plain = scripted("smollm3", *turns), scripted("other", *turns)
    run = Agent(model, [order, parcel]).run("Where is it?")
    first, failed, found = model.prompts
    assert "order(number), parcel(code)" in first.rpartition("[user]")[2]
    assert "- parcel, which takes the code: Tracks a parcel." in failed.removeprefix(first)
    assert "- order" not in failed.removeprefix(first)
    assert "codes such as PX-20 or north_2" in found.removeprefix(failed)
    assert "The question was: Where is it?" in found.removeprefix(failed)
    assert found.startswith(failed) and found.endswith('- parcel(code="PX-20"): Tracks a parcel.')
    assert run.steps[1].observation.endswith('"kg": 3}')
    Agent(plain, [order, parcel]).run("Where is it?")
    assert plain.prompts[2].endswith('"kg": 3}')


def test_a_failed_sum_does_not_send_the_model_to_a_look_up():
    model = scripted("smollm3", 'Action: calculator("1 / 0")', "Final Answer: It has none.")
    Agent(model, [*shop_tools(), *default_tools()]).run("What is 1 / 0?")
    assert "find_order" not in model.prompts[1].removeprefix(model.prompts[0])


def test_a_described_tool_refuses_text_in_place_of_a_list():
    schema = {"properties": {"names": {"type": "array"}}}
    model = scripted("any", 'Action: tag(names="a, b")', "Final Answer: No.")
    step = Agent(model, [tool_from_schema("tag", "Tags.", schema, print)]).run("Go").steps[0]
    assert step.status == "malformed" and "valid list" in step.observation
