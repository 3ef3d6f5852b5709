"""What makes a run understandable: plain words, origins, forgetting and experiments."""

import threading
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from page_kit import TICKET_TURNS, TICKETS, Script, act, python, say, until
from playwright.sync_api import expect

from react_ui.models.protocol import Chunk
from react_ui.settings import Settings

WORDY = "I add the next number to the total that I have so far, taking care as I go."
FORGETFUL_TURNS = [*(act(f"{n}00 + 1", WORDY) for n in (1, 2, 3)), say("301")]


def test_trouble_is_told_in_plain_words_until_raw_text_is_asked_for(visitor, model):
    blob = 'Thought: Sum.\nAction:\n```json\n{"action": "calculator", "action_input": "2 + 2"}\n```'
    model.play(python("1 / 0"), blob, blob, act("x", tool="abacus"), say("4"))
    visitor.ask("What is 2 + 2?")
    for title in ("Python failed", "Repeated itself", "Wrote something unusable"):
        expect(visitor.trace.locator(".trouble > summary", has_text=title)).to_be_visible()
    text = visitor.trace.inner_text()
    assert "ZeroDivisionError" in text
    assert not [each for each in ("{", "Traceback", "tokens written") if each in text]
    assert all(f"by the {author}" in text for author in ("model", "tool", "app"))

    visitor.page.get_by_label("Raw text").check()
    expect(visitor.cards.nth(1)).to_contain_text('"action_input": "2 + 2"')
    expect(visitor.cards.nth(1)).to_contain_text("tokens written in")

    model.play(say("Hello."))
    visitor.ask("Hi")
    expect(visitor.trace).to_contain_text("It used no tool")
    expect(visitor.trace).to_contain_text("Final Answer: Hello.")


def test_a_number_points_to_where_it_came_from(visitor, model):
    model.play(*TICKET_TURNS[:2], say("You pay $44.0, so take 45."))
    visitor.ask(TICKETS)
    expect(visitor.answers.locator(".unsourced")).to_have_text("45 not from a tool")
    picked = visitor.page.locator("[data-at].picked")
    visitor.cards.nth(1).locator("summary").click()
    visitor.answers.get_by_role("button", name="44.0").click()
    expect(visitor.cards.nth(1).locator(".observation .picked")).to_be_visible()
    expect(picked).to_have_text("44")
    visitor.cards.first.get_by_role("button", name="12").click()
    expect(visitor.chat.locator(".asked .picked")).to_have_text("12")

    model.play(act("36 / 2"), say("Half is 18."))
    visitor.ask("Halve the cost of the tickets.")
    visitor.cards.first.get_by_role("button", name="36").click()
    expect(picked).to_have_text("36")
    expect(visitor.trace).to_contain_text("First the tickets.")


def test_forgetting_is_visible(visitor, model):
    visitor.set("Scratchpad token limit", 100)
    model.play(*FORGETFUL_TURNS)
    visitor.ask("Add these up.")
    summary = visitor.trace.locator(".card.summary").last
    expect(summary).to_contain_text("tokens saved")
    expect(summary).to_contain_text("Some sums were done.")
    assert float(visitor.cards.first.evaluate("card => getComputedStyle(card).opacity")) < 1
    expect(visitor.trace.locator(".forgotten + .summary").last).to_be_visible()
    expect(visitor.cards.first).to_contain_text("100 + 1")
    expect(visitor.page.locator("#gauge")).to_contain_text("of 100 tokens")
    assert visitor.page.locator("#gauge meter").evaluate("meter => meter.value") > 0

    visitor.button("What the model saw").last.click()
    assert visitor.dialog.locator("pre").text_content() == model.prompts[-1]
    assert "[Summary of earlier steps:" in model.prompts[-1]


def test_a_presenter_can_pause_before_each_action(visitor, model, served):
    visitor.page.get_by_label("Pause before each action").check()
    model.play(*TICKET_TURNS, seconds_per_token=0.1)
    visitor.send(TICKETS)
    expect(visitor.trace.locator(".writing .thought")).to_be_attached()
    assert "First" not in visitor.trace.inner_text()
    model.hurry()
    visitor.idle()
    assert not [each for each in ("First", "Calculator") if each in visitor.trace.inner_text()]
    visitor.trace.get_by_text("Guess, then open this.").click()
    expect(visitor.trace.locator(".action")).to_be_visible()
    expect(visitor.trace).not_to_contain_text("36")
    assert (model.writing, served.page.runs.running) == (0, 0)
    visitor.press("Go on")
    expect(visitor.cards).to_contain_text(["3 * 12 = 36", "Paused before its action"])
    visitor.reload()
    visitor.press("Go on")
    expect(visitor.answers).to_have_text("You pay $44.")


def test_what_if_the_tool_had_said_something_else(visitor, model):
    model.play(*TICKET_TURNS, say("You pay $50."))
    visitor.ask(TICKETS)
    visitor.button("What if…").nth(1).click()
    visitor.dialog.get_by_label("The tool says").fill("50")
    visitor.press("Rerun from here")
    original, fork = (visitor.trace.locator(".columns > .column").nth(side) for side in (0, 1))
    expect(fork.locator(".verdict")).to_contain_text("You pay $50.")
    expect(original.locator(".verdict")).to_contain_text("You pay $44.")
    assert original.bounding_box()["x"] < fork.bounding_box()["x"]
    expect(original.locator(".card.differs")).to_contain_text("36 + 8 = 44")
    expect(fork.locator(".card.differs .observation")).to_contain_text("by the visitor")
    expect(visitor.answers).to_have_text("You pay $44.")
    visitor.press("Original")
    expect(visitor.cards).to_have_count(3)


def test_a_fork_sees_only_the_variables_of_the_steps_that_it_kept(visitor, model):
    model.play(python("x = 1\nprint(x)"), python("x = 2\nprint(x)"), say("2"), say("Done."))
    visitor.ask("Set x twice.")
    visitor.button("What if…").nth(1).click()
    visitor.dialog.get_by_label("Change the action").check()
    visitor.dialog.get_by_label("code").fill("")
    visitor.press("Rerun from here")
    expect(visitor.dialog.get_by_role("alert")).to_contain_text("cannot run")
    visitor.dialog.get_by_label("code").fill("print(x + 100)")
    visitor.press("Rerun from here")
    edited = visitor.trace.locator(".card.differs").last
    expect(edited.locator(".result")).to_have_text("101")
    expect(edited.locator(".action")).to_contain_text("by the visitor")


def test_five_runs_are_tallied_and_the_bare_model_is_compared(visitor, model):
    right, wrong = [act("3 * 12"), act("36 + 8")], [act("3 * 12"), act("36 - 8"), say("$28")]
    model.play(*TICKET_TURNS)
    visitor.ask(TICKETS)
    visitor.set("Temperature", 0.9)
    answers = ("You pay $44.", "44", "It is 44.00 dollars.")
    model.play(*wrong, *(turn for each in answers for turn in (*right, say(each))), *wrong)
    visitor.press("Run five times")
    expect(visitor.trace.locator(".tally li")).to_have_text(
        ["$282 of 5", "You pay $44.1 of 5", "441 of 5", "It is 44.00 dollars.1 of 5"]
    )
    expect(visitor.trace).to_contain_text("is in 3 of the answers")
    expect(visitor.trace).to_contain_text("The runs part at step 2.")
    assert {request.temperature for request in model.requests} == {0.9}

    model.play("About 40 dollars.")
    visitor.press("Without tools")
    expect(visitor.trace.locator(".verdict")).to_contain_text(["You pay $44.", "About 40"])
    assert "calculator" not in model.prompts[0]


def test_five_runs_go_together_on_a_model_that_can_share_its_passes(start, visit):
    all_five = threading.Barrier(5)

    class Sharing(Script):
        replies_at_once = 8

        def _next_turn(self, prompt):
            return say(f"It is {all_five.wait(20) % 2}.") if len(self.prompts) > 1 else say("Hi")

    visitor = visit(start(model=Sharing()).url)
    visitor.ask("Toss a coin.")
    visitor.press("Run five times")
    expect(visitor.trace.locator(".tally li")).to_have_text(["It is 0.3 of 5", "It is 1.2 of 5"])


def test_a_doubtful_answer_says_so_in_the_chat(visitor, model):
    model.play(act("1 / 0"), say("It is seven."))
    visitor.ask("What is 1 / 0?")
    expect(visitor.answers).to_contain_text("No tool call worked")


def test_the_model_is_told_the_visitors_date_and_reads_a_file_before_the_question(
    visit, served, model
):
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):
        visitor = visit(served.url, timezone_id=zone)
        model.play(say("Yes."))
        visitor.attach("sales.csv", b"item,price\ntea,3\n")
        expect(visitor.chat.locator("table")).to_be_visible()
        until(lambda: model.requests)
        [ahead] = model.requests
        visitor.ask("Is it today?")
        today = Settings(time_zone=zone).today()
        assert f"Today is {today:%A} {today.day} " in model.prompts[0]
        assert (ahead.max_tokens, ahead.lasting) == (0, False)
        assert "tea" in ahead.messages[-1]["content"]
        assert model.prompts[0].startswith(model.render(ahead.messages))


class Hesitant(Script):
    def generate(self, request):
        if request.choices:
            yield Chunk(odds=(0.1, *[0.001] * (len(request.choices) - 3), 0.65, 0.25))
        yield from super().generate(request)


def serious_findings(visitor):
    found = Axe().run(visitor.page).response["violations"]
    return [
        (finding["id"], node["html"][:200], node["failureSummary"])
        for finding in found
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"]
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_odds_are_shown_and_axe_finds_nothing_serious(start, visit, scheme):
    model = Hesitant()
    visitor = visit(start(model=model).url, color_scheme=scheme, height=1200)
    visitor.more()
    assert serious_findings(visitor) == []

    visitor.set("Scratchpad token limit", 100)
    model.play(act("1 / 0"), *FORGETFUL_TURNS[:2], say("201 or 7"), say("5"))
    visitor.ask("Add these up.")
    expect(visitor.cards.first.locator(".choice")).to_have_text(
        ["Calculator 65%", "Python 25%", "Answer now 10%"]
    )
    visitor.attach("sales.csv", b"item,price\ntea,3\n")
    expect(visitor.chat.locator("table")).to_be_visible()
    visitor.trace.evaluate("trace => { trace.scrollTop = 0 }")
    assert serious_findings(visitor) == []

    visitor.press("What if…")
    assert serious_findings(visitor) == []
    visitor.press("Rerun from here")
    expect(visitor.trace.locator(".verdict")).to_have_count(2)
    visitor.idle()
    assert serious_findings(visitor) == []


def test_a_run_saved_with_checked_working_and_a_second_look_opens_whole(visitor):
    saved = Path(__file__).parents[1] / "agent" / "format-1-checked-sums.json"
    visitor.page.locator("#run-file").set_input_files(saved)
    checked, doubted = visitor.cards.nth(0), visitor.cards.nth(1)
    expect(checked.locator("summary")).to_contain_text("Had its sums checked: Some sums were wrong")
    expect(checked.locator(".thought")).to_contain_text("Tickets: 3 × $12 = $30")
    expect(doubted.locator("summary")).to_contain_text("Was asked to look again")
    expect(doubted).to_contain_text("You pay $45 not from a tool")
    expect(visitor.answers).to_have_text("You pay $44.")
    checked.get_by_role("button", name="What the model saw").click()
    expect(visitor.page.locator("pre.prompt")).to_contain_text("on the blank page")
