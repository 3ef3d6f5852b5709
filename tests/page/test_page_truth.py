"""The page says nothing that is untrue."""

import pytest
from page_kit import LONG_THOUGHT, TICKET_TURNS, TICKETS, act, python, say
from playwright.sync_api import expect

from react_ui.prompt import words


def test_five_runs_are_counted_apart_and_a_failure_is_no_answer(visitor, model):
    times = ["9:45", "10:45", "9:45 pm", "9:45."]
    model.play(say("9:45"), *map(say, times[:2]), None, *map(say, times[2:]))
    visitor.ask("When is the train?")
    expect(visitor.answers.locator(".unsourced")).to_have_text("9:45 not from a tool")
    visitor.press("Run five times")
    tally = visitor.trace.locator(".tally").last
    expect(tally).to_contain_text("Of 5 runs: 4 answered, 1 failed.")
    expect(tally.locator("li")).to_have_text(["9:452 of 4", "10:451 of 4", "9:45 pm1 of 4"])

    visitor.idle()
    model.play(say("Noon."), act("1 + 1", LONG_THOUGHT), seconds_per_token=0.03)
    visitor.page.wait_for_timeout(500)  # or it would be half of a double click
    visitor.press("Run five times")
    expect(visitor.trace).to_contain_text("I think on")
    visitor.press("Stop")
    expect(tally).to_contain_text("3 never started, 1 answered, 1 stopped.")


def test_a_number_is_credited_only_to_a_tool_that_gave_it(visitor, model):
    answer = "17 and 391 million, 1 moon, 3/4, 1.500.000 or $1.5M."
    turns = [python("print(17)"), act("390 + 1"), act("2 / 3"), act("6 / 8"), act("3e6 / 2")]
    model.play(*turns, say(answer))
    visitor.ask("How many?")
    marked = [f"{number} not from a tool" for number in ("17", "391 million", "1")]
    expect(visitor.answers.locator(".unsourced")).to_have_text(marked)
    expect(visitor.answers.get_by_role("button")).to_have_text(["3/4", "1.500.000", "1.5M"])


def test_a_follow_up_keeps_its_marks_and_hands_out_only_what_is_shown(visitor, model, visit):
    model.play(*TICKET_TURNS, say("It was $44, not 50."), say("Perhaps 40."))
    visitor.attach("pay.csv", b"name,pay\nZebedee,9\n")
    visitor.ask(TICKETS)
    visitor.ask("How much was it?")
    assert "Zebedee" in model.prompts[-1]
    saved, exported = visitor.download("Save"), visitor.download("Export")
    visitor.press("Without tools")
    expect(visitor.trace).to_contain_text("Perhaps 40")
    visitor.idle()
    comparison = visitor.download("Export")
    for file in (exported, comparison):
        assert not [each for each in ("Zebedee", "popcorn") if each in file.read_text()]

    visitor.press("New chat")
    expect(visitor.welcome).to_be_visible()
    visitor.attach("run.json", saved.read_bytes(), "#run-file")
    reader = visit(exported.rename(exported.with_suffix(".html")).as_uri(), ready=False)
    for each in (visitor, reader):
        expect(each.answers.locator(".unsourced")).to_have_text("50 not from a tool")
        each.answers.get_by_role("button", name="44").click()
        expect(each.chat.locator(".quoted:has(.picked)")).to_contain_text("From a tool")

    reader = visit(comparison.rename(comparison.with_suffix(".html")).as_uri(), ready=False)
    expect(reader.trace.locator(".verdict")).to_contain_text(["It was $44, not", "Perhaps 40"])
    expect(reader.chat).to_contain_text("How much was it?")


def test_without_tools_keeps_the_settings_and_says_what_it_could_read(visitor, model):
    model.play(act("17 * 23"), say("391"), say("391"), say("391"))
    visitor.ask("What is 17 times 23?")
    visitor.ask("What is 17 times 23?")
    visitor.set("Temperature", 1.5)
    visitor.press("Without tools")
    expect(visitor.trace.locator(".verdict")).to_contain_text(["391", "391"])
    expect(visitor.trace).to_contain_text("can still read this chat's earlier answers")
    expect(visitor.trace).not_to_contain_text("model alone")
    assert model.requests[-1].temperature == 0


def test_a_what_if_follows_its_original_to_the_end(visitor, model):
    visitor.page.get_by_label("Pause before each action").check()
    model.play(act("3 * 12"), say("It is 50."), say("It is 36."))
    visitor.ask("Three dozen?")
    visitor.trace.get_by_text("Guess, then open this.").click()
    visitor.press("What if…")
    visitor.dialog.get_by_label("The tool says").fill("50")
    visitor.press("Rerun from here")
    verdicts = visitor.trace.locator(".verdict")
    expect(verdicts).to_contain_text(["Paused.", "It is 50."])
    visitor.press("Original")
    visitor.press("Go on")
    expect(visitor.answers).to_have_text("It is 36.")
    visitor.press("What if")
    expect(verdicts).to_contain_text(["It is 36.", "It is 50."])


def test_the_gauge_shows_the_limit_in_force(visitor, model, monkeypatch):
    monkeypatch.setattr(model, "context_tokens", 3000)
    model.play(say("Hello."))
    visitor.set("Scratchpad token limit", 4096)
    visitor.ask("Hi")
    limit = visitor.page.locator("#gauge meter").evaluate("meter => meter.max")
    assert limit < 3000
    expect(visitor.page.locator("#gauge")).to_contain_text(
        f"of {limit:,} tokens (the model's most)"
    )


def test_the_model_is_told_that_its_answer_was_stopped(visitor, model):
    model.play(say(LONG_THOUGHT), seconds_per_token=0.03)
    visitor.send("Go on and on.")
    expect(visitor.answers).to_contain_text("I think on")
    visitor.press("Stop")
    visitor.idle()
    model.play(say("Sorry."))
    visitor.ask("Why?")
    assert words.STOPPED in model.prompts[0]
    assert "Final Answer: I think" not in model.prompts[0]


@pytest.mark.parametrize("fault", [RuntimeError("in /tmp/secret"), OSError(28, "No space left")])
def test_a_file_that_breaks_its_reader_is_named(visitor, monkeypatch, fault):
    def attach(path, name):
        raise fault

    monkeypatch.setattr("react_ui.ui.handler.attach", attach)
    visitor.attach("odd.csv", b"a,b")
    expect(visitor.notice).to_contain_text("odd.csv: ")
    expect(visitor.notice).not_to_contain_text("secret")
