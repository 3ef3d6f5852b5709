"""A conversation is shown only to the person whose it is."""

import pytest
from page_kit import Script, Visitor, say
from playwright.sync_api import expect

from react_ui.config import Config
from react_ui.ui import serve


@pytest.fixture(scope="module")
def guarded():
    model = Script()
    served = serve(Config(auth=("ada:one", "bob:two")), model=model, block=False)
    yield model, served
    served.close()


@pytest.fixture
def ada(guarded, visit):
    model, served = guarded
    model.play(say("Noted."), say("Hello."))
    ada = visit(served.url, ready=False).log_in("ada", "one")
    ada.attach("diary.txt", b"Some words.")
    ada.ask("I am Zebedee.")
    ada.box.fill("A private draft")
    return ada


def test_another_login_in_the_same_tab_sees_nothing(guarded, ada):
    _, served = guarded
    key = ada.stored["key"]
    ada.page.goto(f"{served.url}logout")
    bob = ada.log_in("bob", "two")
    expect(bob.welcome).to_be_visible()
    expect(bob.box).to_have_value("")
    assert "diary" not in bob.page.inner_text("body") + str(bob.stored)
    assert served.page.conversations.find(key, "ada") and not served.page.conversations.find(
        key, "bob"
    )


def test_signing_out_ends_one_conversation_and_no_classmates(guarded, ada, visit):
    _, served = guarded
    classmate, key = visit(served.url, ready=False).log_in("ada", "one"), ada.stored["key"]
    ada.press("Sign out")
    expect(ada.button("Login")).to_be_visible()
    assert (ada.stored["records"], ada.stored["draft"]) == ({}, "")
    assert not served.page.conversations.find(key, "ada")
    classmate.ask("Hi")
    expect(classmate.answers).to_have_text("Hello.")


def test_a_login_that_has_ended_asks_for_another_and_loses_nothing(ada):
    ada.page.context.clear_cookies()
    ada.press("Send")
    expect(ada.notice).to_contain_text("Your login has ended")
    ada.press("Log in again")
    ada.log_in("ada", "one")
    expect(ada.answers).to_have_text("Noted.")
    expect(ada.box).to_have_value("A private draft")


def test_a_closed_tab_leaves_nothing_for_the_next_one(guarded, ada):
    page = ada.page.context.new_page()
    ada.page.close()
    page.goto(guarded[1].url)
    assert Visitor(page).ready().stored["records"] == {}
    assert page.evaluate("indexedDB.databases()") == []
    assert "react-ui" not in page.evaluate("JSON.stringify(localStorage)")


def test_a_login_in_a_spaces_frame_offers_its_own_tab(start, visit, monkeypatch):
    monkeypatch.setenv("SPACE_HOST", "ada-demo.hf.space")
    visitor = visit(start(Config(auth=("ada:one",)), model=Script()).url, ready=False)
    link = visitor.page.get_by_role("link", name="its own tab")
    expect(link).to_have_attribute("href", "https://ada-demo.hf.space")
