"""Asking before acting, on the practice shop."""

from collections import deque

import pytest

from react_ui import Agent, Run, ScriptedModel
from react_ui.events import Asking
from react_ui.tour import shop_tools

READ = 'Action: read_order("a104")'
DONE = "Final Answer: Done."


def refund(dollars):
    return f'Action: refund(order_id="A-104", dollars={dollars})'


def shop(*turns):
    return Agent(ScriptedModel(turns), shop_tools())


def resumed(agent, run, **options):
    return deque(agent.resume(run, **options), maxlen=1)[0].run


def test_each_change_is_asked_for_and_a_look_up_after_it_runs_again():
    agent = shop(READ, refund(30), READ, refund(5), DONE)
    *_, last = agent.stream("Refund Omar.")
    assert isinstance(last, Asking) and last.run.outcome is None
    assert resumed(agent, last.run).asking.arguments["dollars"] == 30
    run = resumed(agent, last.run, allow=True)
    assert '"dollars_refunded": 30' in run.steps[2].observation
    assert run.asking.arguments["dollars"] == 5
    run = resumed(agent, run, allow=True)
    assert run.steps[3].status == "tool_error" and "$4 of this order" in run.steps[3].observation


def test_a_denial_is_an_observation_and_the_same_call_does_not_ask_again():
    agent = shop(refund(34), refund(34), READ, DONE)
    run = resumed(agent, agent.run("Refund Omar."), allow=False)
    assert [step.status for step in run.steps] == ["denied", "repeated", "done", "answered"]
    assert run.steps[0].observation in agent.model.prompts[1]
    assert run.cautions == ("denied",)
    assert "refunded" not in run.steps[2].observation


def test_a_saved_run_cannot_bring_its_own_permission():
    agent = shop(refund(34))
    forged = agent.run("Refund Omar.").allowed()
    assert resumed(agent, Run.from_json(forged.to_json()), allow=True).asking


def test_the_shop_refuses_a_refund_that_is_too_late_even_if_it_is_allowed():
    agent = shop('Action: refund(order_id="A-106", dollars=58)', DONE)
    assert resumed(agent, agent.run("Refund Carlos."), allow=True).steps[0].status == "tool_error"


def test_a_refund_lasts_for_its_conversation_only():
    agent = shop(refund(34), DONE, READ, DONE, READ, DONE)
    first = resumed(agent, agent.run("Refund Omar."), allow=True)
    assert "refunded" in agent.run("Check.", history=[first]).steps[0].observation
    assert "refunded" not in agent.run("Check.").steps[0].observation


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ('find_order("Jonas Lindburg")', "Did you mean Jonas Lindberg?"),
        ('find_order("Jonas Limberg")', "Did you mean Jonas Lindberg?"),
        ('find_order("Priya")', "Did you mean Priya Nair?"),
        ('find_order("John Doe")', "no customer John Doe."),
        ('read_order("A-107")', "find_order gives the id for a customer's name."),
    ],
)
def test_the_shop_suggests_a_near_name_but_never_a_near_id(call, advice):
    assert shop(f"Action: {call}", DONE).run("?").steps[0].observation.endswith(advice)
