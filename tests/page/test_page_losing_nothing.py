"""What a visitor did outlasts reloads, restarts, failures and second presses."""

import threading
from pathlib import Path

from page_kit import LONG_THOUGHT, TICKET_TURNS, TICKETS, Visitor, act, forget, say, until
from playwright.sync_api import expect

from react_ui.errors import InputError


def test_a_reload_leaves_the_controls_and_the_draft_as_they_were(visitor, model):
    visitor.set("Temperature", 0.7)
    visitor.more()
    visitor.page.get_by_label("Python", exact=True).uncheck()
    visitor.page.get_by_label("Extra instructions").fill("Speak like a pirate.")
    visitor.page.get_by_label("Raw text").check()
    visitor.box.fill("Half a thought")
    until(lambda: len(visitor.stored["controls"]) == 2)
    for _ in range(2):
        visitor.reload()
        expect(visitor.page.get_by_label("number input for Temperature")).to_have_value("0.7")
    expect(visitor.box).to_have_value("Half a thought")
    expect(visitor.page.get_by_label("Raw text")).to_be_checked()
    model.play(say("Arr."))
    visitor.press("Send")  # with More still closed
    expect(visitor.answers).to_have_text("Arr.")
    assert model.requests[-1].temperature == 0.7
    assert "pirate" in model.prompts[0] and "code_interpreter" not in model.prompts[0]
    visitor.more()
    expect(visitor.page.get_by_label("Extra instructions")).to_have_value("Speak like a pirate.")
    assert visitor.stored["draft"] == ""


def test_an_answer_stays_until_retry_has_a_new_one(visitor, model, served):
    model.play(say("Old."), say("Bare."))
    visitor.ask("Hi")
    visitor.press("Without tools")
    expect(visitor.trace).to_contain_text("Bare.")
    visitor.press("Retry")
    expect(visitor.chat).to_contain_text("no turns left")
    forget(served)
    visitor.reload()
    expect(visitor.answers).to_have_text("Old.")
    expect(visitor.page.locator("#tabs button")).to_have_text(["Original", "No tools", "Retry"])

    model.play(say("New."))
    visitor.press("Retry")
    expect(visitor.chat.locator(".bubble")).to_have_text(["You: Hi", "New."])
    expect(visitor.page.locator("#tabs")).to_be_hidden()
    assert "Old." not in model.prompts[0]


def test_a_duplicated_tab_has_a_conversation_of_its_own(visitor, model):
    model.play(*TICKET_TURNS)
    visitor.ask(TICKETS)
    model.play(act("1 + 1", LONG_THOUGHT * 3), seconds_per_token=0.1)
    visitor.send("Think.")
    with visitor.page.expect_popup() as opened:  # which copies sessionStorage, as Duplicate does
        visitor.page.evaluate("void open(location.href)")
    copy = Visitor(opened.value).ready()
    expect(copy.answers).to_have_text("You pay $44.")
    copy.press("New chat")
    expect(copy.welcome).to_be_visible()
    tokens = model.tokens
    until(lambda: model.tokens > tokens + 3)
    visitor.reload()
    expect(visitor.chat.locator(".asked")).to_have_count(2)
    expect(visitor.trace).to_contain_text("It was stopped")


def test_a_second_press_does_nothing(visitor, model):
    model.play(act("1 + 1", LONG_THOUGHT), seconds_per_token=0.05)
    visitor.box.fill("Think.")
    visitor.double_click("Send")
    expect(visitor.trace).to_contain_text("I think on and on. I think")
    visitor.box.fill("A draft")
    visitor.box.press("Enter")
    expect(visitor.notice).to_contain_text("Wait for the run")
    visitor.double_click("Stop")
    expect(visitor.trace).to_contain_text("It was stopped")
    visitor.button("Stop").click(force=True)
    expect(visitor.notice).to_be_hidden()
    expect(visitor.box).to_have_value("A draft")

    model.play(*TICKET_TURNS)
    visitor.page.get_by_label("Pause before each action").check()
    visitor.double_click("Retry")
    expect(visitor.titles).to_have_text(["Paused before its action"])
    visitor.double_click("Go on")
    expect(visitor.titles).to_contain_text(["3 * 12 = 36", "Paused before its action"])
    assert len(model.prompts) == 2

    for name in ("a.txt", "b.txt"):
        visitor.attach(name, b"Some words.")
    expect(visitor.chat.locator(".attached")).to_have_count(2)
    visitor.double_click("Remove a.txt")
    expect(visitor.chat.locator(".attached b")).to_have_text(["b.txt"])


def test_a_question_never_goes_without_its_file(visitor, model, served, monkeypatch):
    sent = threading.Event()

    def attach(path, name):
        sent.wait(20)
        raise InputError(f"{name}: it is damaged.")

    with monkeypatch.context() as patch:
        patch.setattr("react_ui.ui.handler.attach", attach)
        visitor.attach("sales.csv", b"a,b")
        visitor.box.fill("Total?")
        visitor.press("Send")
        sent.set()
        expect(visitor.notice).to_contain_text("it is damaged. Your question was not sent.")

    visitor.attach("sales.csv", b"item,price\ntea,3\n")
    expect(visitor.chat.locator("table")).to_be_visible()
    forget(served)
    visitor.box.press("Enter")
    expect(visitor.notice).to_contain_text("sales.csv. Nothing was sent.")
    expect(visitor.box).to_have_value("Total?")
    assert model.prompts == []


def test_a_corrected_file_is_the_one_queried_and_sent_files_can_be_removed(visitor, model):
    def latest_table(prompt):
        table = "sales_2" if "sales_2" in prompt.rpartition("Noted.")[2] else "sales"
        return act(f"SELECT sum(price) FROM {table}", tool="query_table")

    model.play(say("Noted."))
    visitor.attach("sales.csv", b"item,price\nquince,3\n")
    visitor.ask("Here are the sales.")
    model.play(latest_table, say("Done."))
    visitor.attach("sales.csv", b"item,price\ntea,70\ncake,7\n")
    visitor.ask("Total?")
    expect(visitor.trace.locator(".result")).to_contain_text("77")

    listed = visitor.page.get_by_role("list", name="Files in this chat").get_by_role("listitem")
    expect(listed).to_have_count(2)
    visitor.press("Remove sales.csv")
    expect(listed).to_have_count(1)
    model.play(say("Yes."))
    visitor.ask("Is it gone?")
    assert "quince" not in model.prompts[0] and "cake" in model.prompts[0]


def test_a_tab_with_no_room_for_its_copy_says_so_and_goes_on(visitor, model):
    fill = """() => {
        for (let size = 2 ** 23, n = 0; size > 400; n++) {
            try { sessionStorage.setItem(n, "x".repeat(size)) } catch { size /= 2 }
        }
    }"""
    visitor.page.evaluate(fill)
    model.play(*TICKET_TURNS)
    visitor.ask(TICKETS)
    expect(visitor.notice).to_contain_text("no room for a copy")
    visitor.reload()
    expect(visitor.answers).to_have_text("You pay $44.")


FIRST_RELEASE = """async (run) => {
    const opening = indexedDB.open("react-ui");
    opening.onupgradeneeded = () =>
        opening.result.createObjectStore("chats").createIndex("time", "time");
    await new Promise((opened) => (opening.onsuccess = opened));
    const records = [
        { id: "abcdefabcdef", kind: "asked", parent: null, runs: [run] },
        { id: "123456789012", kind: "five_times", parent: "abcdefabcdef", runs: [run, run] },
    ];
    const writing = opening.result.transaction("chats", "readwrite");
    writing.objectStore("chats").put({ time: Date.now(), records }, "old key");
    await new Promise((written) => (writing.oncomplete = written));
    sessionStorage.removeItem("react-ui-tab");
    sessionStorage.setItem("react-ui", "old key");
}"""


def test_a_conversation_that_the_first_release_stored_opens_whole(visitor, served):
    saved = Path(__file__).parents[1] / "agent" / "format-1-checked-sums.json"
    visitor.page.evaluate(FIRST_RELEASE, saved.read_text(encoding="utf-8"))
    for _ in range(2):
        forget(served)
        visitor.reload()
        expect(visitor.answers).to_have_text("You pay $44.")
        expect(visitor.page.locator("#tabs button")).to_have_text(["Original", "Five times"])
