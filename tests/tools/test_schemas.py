import json

import llguidance
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui import Agent, ScriptedModel
from react_ui.dialects.formats import DIALECTS
from react_ui.dialects.turn import turn_grammar
from react_ui.tools.external.foreign import tool_from_schema

NUMBER = {"properties": {"a": {"type": "integer"}}, "required": ["a"]}


def echo(schema):
    return tool_from_schema("echo", "Echoes.", schema, lambda arguments, context: arguments)


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#/$defs/Input", "$defs": {"Input": NUMBER}},
        {"allOf": [{"$ref": "#"}, NUMBER]},
        {"oneOf": [NUMBER, {"properties": {"b": True}, "required": ["b"]}]},
        {"required": ["a"]},
        {"properties": {"a": {"anyOf": [True]}, "b": False}},
        {"properties": None, "additionalProperties": {}},
        {"patternProperties": {"^a": {"type": "integer"}}},
    ],
)
def test_a_parameter_is_found_wherever_the_schema_puts_it(schema):
    model = ScriptedModel(["Action: echo(a=3)", "Final Answer: 3"])
    assert Agent(model, [echo(schema)]).run("Go").steps[0].observation == '{"a": 3}'


@pytest.mark.parametrize("name", ["a-b", "$filter", "page.size", "2 d", "größe", ""])
@pytest.mark.parametrize("dialect", ["action_input", "json", "call"])
def test_a_parameter_may_have_any_name(name, dialect):
    tool = echo({"properties": {name: {"type": "integer"}, "a_b": {"type": "integer"}}})
    arguments, writer = dict(zip(tool.parameters, (1, 2), strict=True)), DIALECTS[dialect]
    model = ScriptedModel([writer.opening(tool) + writer.rest(tool, arguments), "Final Answer: 3"])
    step = Agent(model, [tool], dialect).run("Go").steps[0]
    assert json.loads(step.observation) == {name: 1, "a_b": 2}


KEYWORDS = (
    "type properties required items prefixItems anyOf oneOf allOf enum const default $ref $defs"
    " additionalProperties description format minimum a"
)
VALUES = [None, True, False, 1, "a", "string", "array", "#", "#/$defs/a", "#/properties/a/anyOf/0"]
anything = st.recursive(
    st.sampled_from(VALUES),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner)
    ),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(anything, st.dictionaries(st.sampled_from(KEYWORDS.split()), anything, max_size=3))
def test_no_schema_breaks_a_run(field, rest):
    tool = echo({"properties": {"a": field}} | rest)
    turns = ["Action: echo(a=3)", "Action: echo\nAction Input: x", "Final Answer: 3"]
    assert Agent(ScriptedModel(turns), [tool]).run("Go").answer == "3"
    grammar = llguidance.grammar_from("gbnf", turn_grammar(DIALECTS["call"], [tool]))
    assert not llguidance.LLMatcher.validate_grammar(grammar)
