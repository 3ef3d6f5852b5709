"""Asking, streaming, stopping and the page's manners."""

import threading
import time
from types import SimpleNamespace

import pytest
from page_kit import LONG_THOUGHT, TICKET_TURNS, TICKETS, Script, act, python, say, until
from playwright.sync_api import expect

from react_ui.errors import ModelError
from react_ui.models.protocol import ModelAbsent

WATCH_TRACE = """() => {
    window.seen = new Set();
    const trace = document.querySelector("#trace");
    const options = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => seen.add(trace.textContent)).observe(trace, options);
}"""


def test_the_chat_holds_the_answer_and_the_trace_holds_the_steps(visitor, model):
    model.play(*TICKET_TURNS, seconds_per_token=0.03)
    visitor.page.evaluate(WATCH_TRACE)
    visitor.ask(TICKETS)
    expect(visitor.answers).to_have_text("You pay $44.")
    expect(visitor.chat).not_to_contain_text("popcorn.")
    expect(visitor.cards.locator("summary .title")).to_have_text(
        ["Used the calculator: 3 * 12 = 36", "Used the calculator: 36 + 8 = 44", "Answered"]
    )
    seen = visitor.page.evaluate("[...seen]")
    assert sum("Thinking…" in text for text in seen) > 2
    assert not [text for text in seen if "Input" in text or "Final" in text]
    assert visitor.page.evaluate("document.documentElement.scrollHeight") <= 768

    model.play(say("答案是44元。"))
    visitor.ask("再说一遍")
    assert "You pay $44." in model.prompts[0]
    expect(visitor.answers.last).to_have_text("答案是44元。")
    expect(visitor.trace).not_to_contain_text("36 + 8")
    visitor.press("Show its steps")
    expect(visitor.trace).to_contain_text("36 + 8")
    expect(visitor.trace).to_be_focused()


def test_what_was_closed_or_scrolled_stays_so_while_it_streams(visitor, model):
    sums = [act(f"{n} + 1") for n in range(6)]
    model.play(*sums, act("7 + 1", LONG_THOUGHT), say("8"), seconds_per_token=0.01)
    visitor.send("Count up.")
    expect(visitor.cards).to_have_count(7)
    assert visitor.trace.evaluate("trace => trace.scrollTop") > 100
    streaming = visitor.cards.nth(6)
    for card in (streaming, visitor.cards.first):
        card.locator("summary").evaluate("summary => summary.click()")
    visitor.trace.evaluate("trace => { trace.scrollTop = 30 }")
    top = visitor.cards.first.bounding_box()["y"]
    assert visitor.answers.count() == 0
    model.hurry()
    visitor.idle()
    opened = visitor.cards.evaluate_all("cards => cards.map(card => card.open)")
    assert opened == [False, *[True] * 5, False, True]
    assert visitor.cards.first.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_the_controls_reach_the_model(visitor, model):
    visitor.set("Temperature", 0.7)
    visitor.set("Max iterations", 1)
    visitor.more()
    visitor.page.get_by_label("Seed").fill("five")
    visitor.page.get_by_label("Extra instructions").fill("Speak like a pirate.")
    visitor.page.get_by_label("Function call").check()
    visitor.page.get_by_label("Python", exact=True).uncheck()
    visitor.box.fill("What is the square root of 144?")
    visitor.press("Send")
    expect(visitor.notice).to_contain_text("Seed must be a whole number from 0 to 4,294,967,295.")
    expect(visitor.box).to_have_value("What is the square root of 144?")

    visitor.page.get_by_label("Seed").fill("5")
    model.play(act("sqrt(144)"), say("12"))
    visitor.press("Send")
    expect(visitor.trace).to_contain_text("It ran out of steps")
    assert (model.requests[0].temperature, model.requests[0].seed) == (0.7, 5)
    assert "Speak like a pirate." in model.prompts[0]
    assert "Action: tool_name(" in model.prompts[0]
    assert "code_interpreter" not in model.prompts[0]


def test_stop_then_retry_then_new_chat(visitor, model):
    model.play(act("1 + 1", LONG_THOUGHT), seconds_per_token=0.05)
    visitor.send("What is 1 + 1?")
    expect(visitor.trace).to_contain_text("I think on")
    visitor.press("Stop")
    expect(visitor.trace).to_contain_text("It was stopped")
    assert model.writing == 0
    expect(visitor.trace).not_to_contain_text("Observation")

    model.play(act("1 + 1"), say("It is 2."))
    visitor.press("Retry")
    expect(visitor.answers).to_have_text("It is 2.")
    expect(visitor.chat.locator(".asked")).to_have_count(1)
    expect(visitor.button("Retry")).to_be_focused()

    model.play(act("1 + 1", LONG_THOUGHT), seconds_per_token=0.05)
    visitor.send("And again?")
    visitor.press("New chat")
    expect(visitor.welcome).to_be_visible()
    assert model.writing == 0
    model.play(say("Hello."))
    visitor.ask("Hi")
    assert "What is 1 + 1?" not in model.prompts[0]


def test_a_closed_tab_ends_the_run_before_its_tool(start, visit):
    rung = []

    def bell(text: str) -> str:
        """Rings."""
        rung.append(text)
        return "Rung."

    model = Script()
    served = start(model=model, tools=[bell])
    model.play(act("now", LONG_THOUGHT, tool="bell"), seconds_per_token=0.03)
    visitor = visit(served.url)
    visitor.send("Ring it.")
    expect(visitor.trace).to_contain_text("I think on")
    visitor.page.close()
    until(lambda: served.page.runs.running == 0)
    assert (model.writing, rung) == (0, [])
    assert model.tokens < 300


def test_visitors_share_nothing(visitor, visit, served, model):
    model.play(python("secret = 7\nprint(secret)"), say("Noted, Zebedee."))
    visitor.ask("I am Zebedee.")
    other = visit(served.url)
    expect(other.welcome).to_be_visible()
    model.play(python("print(secret)"), say("I do not know."))
    other.ask("What is the secret?")
    expect(other.trace).to_contain_text("NameError")
    assert "Zebedee" not in model.prompts[-1]


def test_text_stays_text(visitor, model):
    """The `visit` fixture also fails on any request to another host."""
    attack = (
        "<img src=x onerror=window.ran=1><script>window.ran=1</script> ${window.ran=1} {{value}}"
        " ![a](http://127.0.0.1:9/a.png) <b style='background:url(/b.png)'>"
    )
    model.play(python(f'print("{attack}")'), say(f"{attack} It is $5 and $$x$$, 2*3*4."))
    visitor.page.get_by_label("Raw text").check()
    visitor.ask(attack)
    expect(visitor.chat.locator(".asked")).to_contain_text(attack)
    expect(visitor.answers).to_contain_text("<script>window.ran=1</script>")
    expect(visitor.answers).to_contain_text("and $$x$$")
    visitor.press("What the model saw")
    expect(visitor.dialog).to_contain_text(attack)
    expect(visitor.page.locator("#react-ui :is(img, script, em)")).to_have_count(0)
    assert visitor.page.evaluate("window.ran") is None


def test_a_question_that_is_too_long_is_refused_and_kept(visitor):
    visitor.box.fill("word " * 2000)
    visitor.press("Send")
    expect(visitor.notice).to_contain_text("at most 8,000 characters")
    expect(visitor.box).to_have_value("word " * 2000)


def test_a_question_waits_for_the_model_to_load(start, visit, monkeypatch):
    model, downloaded = Script(), threading.Event()
    model.play(say("Hello."))

    def model_for(config, progress):
        progress("Downloading", 0.4)
        downloaded.wait(60)
        return model

    monkeypatch.setattr("react_ui.ui.server.model_for", model_for)
    visitor = visit(start().url)
    expect(visitor.page.locator("#model")).to_contain_text("Downloading")
    expect(visitor.page.locator("#model progress")).to_have_attribute("value", "0.4")
    visitor.send("Hi")
    expect(visitor.chat).to_contain_text("Waiting for the model to load")
    downloaded.set()
    expect(visitor.answers).to_have_text("Hello.")
    expect(visitor.page.locator("#model")).to_contain_text("ready")
    assert model.requests[0].max_tokens == 0  # warmed first


def test_a_model_that_cannot_load_says_what_to_do(start, visit, monkeypatch, tmp_path):
    def model_for(config, progress):
        time.sleep(0.1)
        raise ModelError(f"{tmp_path / 'weights'} is no model. Check the name given to --model.")

    monkeypatch.setattr("react_ui.ui.server.model_for", model_for)
    visitor = visit(start().url)
    expect(visitor.page.locator("#model-failed")).to_contain_text("Check the name")
    visitor.ask("Hi")
    expect(visitor.chat).to_contain_text("loaded. weights is no model. Check the name")
    assert tmp_path.name not in visitor.page.inner_text("body")


def test_a_model_server_that_comes_up_late_is_found(start, visit, monkeypatch):
    model, up = Script(), threading.Event()
    model.play(say("Hello."))

    def model_for(config, progress):
        if not up.is_set():
            raise ModelAbsent("Nothing answers at /v1/models.")
        return model

    suited = SimpleNamespace(settings={"max_iterations": 4})
    monkeypatch.setattr("react_ui.ui.server.model_for", model_for)
    monkeypatch.setattr("react_ui.agent.loop.profile_for", lambda name: suited)
    monkeypatch.setattr("react_ui.ui.loader._SECONDS_BETWEEN_TRIES", 0.1)
    visitor = visit(start().url)
    visitor.set("Temperature", 0.5)
    visitor.ask("Hi")
    expect(visitor.chat).to_contain_text("Nothing answers at /v1/models.")
    up.set()
    expect(visitor.page.locator("#model-failed")).to_be_hidden()
    expect(visitor.page.get_by_label("number input for Max iterations")).to_have_value("4")
    visitor.press("Retry")
    expect(visitor.answers).to_have_text("Hello.")
    assert model.requests[-1].temperature == 0.5


def test_on_a_phone_the_trace_is_below_the_chat(visit, served, model):
    visitor = visit(served.url, width=390, height=844)
    model.play(*TICKET_TURNS)
    visitor.ask(TICKETS)
    chat, trace = visitor.chat.bounding_box(), visitor.trace.bounding_box()
    assert trace["y"] > chat["y"] + chat["height"]
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_keyboard_is_enough(visitor, model):
    model.play(*TICKET_TURNS)
    keyboard = visitor.page.keyboard

    def tab_to(selector):
        for _ in range(40):
            keyboard.press("Tab")
            if visitor.page.evaluate("found => document.activeElement.matches(found)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#question textarea")
    keyboard.type("Tickets?\n")
    expect(visitor.answers).to_have_text("You pay $44.")
    visitor.idle()
    tab_to("#trace [data-do=prompt]")
    keyboard.press("Enter")
    expect(visitor.dialog).to_be_visible()
    keyboard.press("Escape")
    tab_to("#trace summary")
    keyboard.press("Enter")
    assert visitor.cards.nth(1).evaluate("card => card.open") is False
