"""A tool that changes things runs only when the visitor has allowed that very action."""

import pytest
from gradio_client import Client
from page_kit import Script, Tab, act, forget, say
from playwright.sync_api import expect

from react_ui.config import Config
from react_ui.prompt import words
from react_ui.tools.tool import make_tool
from react_ui.ui import serve

SENT = []


def send_letter(to: str) -> str:
    """Posts a letter."""
    SENT.append(to)
    return "Posted."


def letter(to):
    return act(to, tool="send_letter")


@pytest.fixture(scope="module")
def _shared():
    model = Script()
    tools = [make_tool(send_letter, changes_things=True)]
    served = serve(Config(), model=model, tools=tools, block=False)
    yield model, served
    served.close()


@pytest.fixture(autouse=True)
def _nothing_sent():
    SENT.clear()


def test_it_waits_through_a_restart_and_each_action_is_asked_for(visitor, model, served):
    model.play(letter("Ann"), letter("Bob"), say("Only Ann has hers."))
    visitor.ask("Write to Ann and Bob.")
    assert (model.writing, served.page.runs.running) == (0, 0)
    visitor.reload()
    forget(served)
    visitor.reload()
    expect(visitor.chat).to_contain_text("waiting for you to allow or deny its use of Send letter")
    expect(visitor.cards).to_contain_text(["to: Ann"])
    expect(visitor.cards).to_contain_text(["Posts a letter."])
    assert SENT == []

    visitor.double_click("Allow")
    expect(visitor.titles.last).to_have_text("Asks to use Send letter: Bob")
    expect(visitor.trace).to_be_focused()
    visitor.press("Deny")
    expect(visitor.answers).to_have_text(
        "Only Ann has hers.An action was denied, so that action was not done."
    )
    expect(visitor.trace.locator(".part.permission")).to_have_text(
        ["PermissionAllowedby the visitor", "PermissionDeniedby the visitor"]
    )
    assert SENT == ["Ann"] and words.DENIED in model.prompts[-1]


def test_an_allow_that_arrives_twice_cannot_reach_a_later_action(served, model):
    model.play(letter("Ann"), letter("Bob"))
    tab, tools = Tab(served), ["send_letter"]
    allow = {"do": "allow", "entry": tab.last_reply(tools=tools)["working"], "tools": tools}
    assert "no longer waiting" in tab.last_reply(**allow | {"do": "go_on", "step": 0})["error"]
    assert tab.last_reply(**allow, step=0)["state"] == "asking"
    assert "no longer waiting" in tab.last_reply(**allow, step=0)["error"]
    assert SENT == ["Ann"]


def test_experiments_never_act_unasked_and_a_new_question_leaves_it_undone(visitor, model):
    model.play(letter("Ann"), say("Hello."), *[letter("Cy")] * 5, say("Posted to Di."))
    visitor.ask("Write to Ann.")
    visitor.ask("Never mind.")
    expect(visitor.chat).to_contain_text("No permission was given, so that was not done.")
    visitor.press("Show its steps")
    expect(visitor.titles).to_have_text(["Did not use Send letter: Ann", "The action was not done"])
    expect(visitor.button("Allow")).to_have_count(0)

    visitor.press("Run five times")
    expect(visitor.trace).to_contain_text("5 stopped at an action that needs permission")
    visitor.idle()
    visitor.press("Original")
    visitor.press("What if…")
    visitor.dialog.get_by_label("Change the action").check()
    visitor.dialog.get_by_role("textbox", name="to", exact=True).fill("Di")
    visitor.press("Rerun from here")
    expect(visitor.trace.locator(".verdict").last).to_contain_text("waiting for you")
    assert SENT == []
    visitor.press("Allow")
    expect(visitor.trace.locator(".verdict").last).to_contain_text("Posted to Di.")
    assert SENT == ["Di"]


def test_a_retry_that_fails_keeps_the_record_of_what_was_done(visitor, model):
    model.play(letter("Ann"), letter("Bob"))
    visitor.ask("Write to Ann and Bob.")
    visitor.press("Allow")
    expect(visitor.titles).to_have_count(2)
    visitor.idle()
    visitor.press("Retry")
    expect(visitor.chat).to_contain_text("no turns left")
    visitor.press("Original")
    expect(visitor.titles).to_contain_text(
        ["Send letter: Ann → Posted.", "Did not use Send letter: Bob"]
    )
    assert SENT == ["Ann"]


def test_ask_ends_with_the_action_not_done(served, model):
    model.play(letter("Ann"))
    client = Client(served.url, verbose=False)
    reply = client.predict("Write to Ann.", api_name="/ask")
    client.close()
    assert (reply["outcome"], reply["steps"][0]["status"], SENT) == ("stopped", "asking", [])
