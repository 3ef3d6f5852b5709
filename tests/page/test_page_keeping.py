"""Files, saved runs, reloads, restarts and the tour."""

import json
import logging
import signal
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import pytest
from page_kit import LONG_THOUGHT, TICKET_TURNS, TICKETS, Script, act, python, say, until
from playwright.sync_api import expect

from react_ui import Run, tour
from react_ui.files import table_csv_paths
from react_ui.run import Source
from react_ui.tools.tool import ToolResult
from react_ui.tour.record import record

SALES = "product;price\ntea;1,5\ncake;2,5\n".encode("utf-16")
CHART = act('{"sql": "SELECT product, price FROM sales", "kind": "bar"}', tool="plot")


def stored_table(visitor, served):
    [file] = served.page.conversations.get(visitor.stored["key"], None).files.values()
    return table_csv_paths(file)["sales"]


def test_a_table_is_previewed_queried_charted_and_deleted(visitor, model, served):
    visitor.more()
    expect(visitor.page.get_by_label("Web search")).not_to_be_checked()
    expect(visitor.page.locator("#tools")).to_contain_text("sends text off this machine")
    expect(visitor.page.get_by_label("Table lookup")).to_be_hidden()
    visitor.attach("program.exe", b"MZ")
    expect(visitor.notice).to_contain_text("program.exe: this kind of file cannot be read")
    visitor.attach("sales.csv", SALES)
    expect(visitor.chat.locator("tbody tr")).to_contain_text(["tea1.5", "cake2.5"])
    expect(visitor.page.get_by_label("Table lookup")).to_be_visible()
    expect(visitor.page.get_by_label("Document search")).to_be_hidden()

    model.play(act("SELECT avg(price) FROM sales", tool="query_table"), say("It is 2."))
    visitor.ask("What is the average price?")
    expect(visitor.answers.get_by_role("button")).to_have_text("2")
    assert "web_search" not in model.prompts[0]

    visitor.reload()
    model.play(CHART, say("Here it is."))
    visitor.ask("Chart it.")
    for place in (visitor.trace, visitor.answers.last):
        expect(place.locator("img")).to_be_visible()
        assert place.locator("img").evaluate("image => image.naturalWidth") > 0

    table = stored_table(visitor, served)
    assert table.exists()
    visitor.press("New chat")
    until(lambda: not table.exists())


def test_files_go_when_removed_and_when_the_tab_closes(visitor, served, monkeypatch):
    monkeypatch.setattr("react_ui.ui.limits.SECONDS_TO_COME_BACK", 0)
    for leave in (lambda: visitor.press("Remove sales.csv"), visitor.page.close):
        visitor.attach("sales.csv", SALES)
        expect(visitor.chat).to_contain_text("sales.csv")
        table = stored_table(visitor, served)
        leave()
        until(lambda table=table: not table.exists())


def test_sources_are_links(start, visit):
    def look_up(query: str) -> ToolResult:
        """Looks it up."""
        return ToolResult("Tea is a drink.", sources=(Source(title="Tea", url="https://a.test/"),))

    model = Script()
    model.play(act("tea", tool="look_up"), say("A drink."))
    visitor = visit(start(model=model, tools=[look_up]).url)
    visitor.ask("What is tea?")
    link = visitor.trace.get_by_role("link", name="Tea")
    expect(link).to_have_attribute("href", "https://a.test/")


def test_a_run_is_saved_opened_and_exported(visitor, model, visit, served, browser):
    model.play(*TICKET_TURNS)
    visitor.ask(TICKETS)
    saved, exported = visitor.download("Save"), visitor.download("Export")
    assert Run.load(saved).answer == "You pay $44."

    other = visit(served.url)
    newer = json.dumps(json.loads(saved.read_text()) | {"version": 99}).encode()
    for content, message in ((saved.read_bytes()[:-40], "or it is damaged."), (newer, "newer")):
        other.attach("run.json", content, "#run-file")
        expect(other.notice).to_contain_text(message)
    model.play()
    other.attach("run.json", saved.read_bytes(), "#run-file")
    expect(other.answers).to_have_text("You pay $44.")
    expect(other.trace).to_contain_text("Opened from a file")
    assert model.prompts == []
    other.press("Replay")
    expect(other.cards.last).to_be_hidden()

    url = exported.rename(exported.with_suffix(".html")).as_uri()
    reader = visit(url, ready=False, offline=True)
    titles = "summary .title"
    expect(reader.cards.locator(titles)).to_have_text(
        visitor.cards.locator(titles).all_inner_texts()
    )
    reader.answers.get_by_role("button", name="44").click()
    expect(reader.trace.locator(".picked")).to_have_text("44")
    reader.page.get_by_role("slider").fill("1")
    expect(reader.cards.filter(visible=True)).to_have_count(1)
    expect(reader.answers).to_be_hidden()


def test_a_reload_keeps_the_conversation_and_its_variables(visitor, model):
    model.play(python("x = 21\nprint(x)"), say("Set."))
    visitor.ask("Set x.")
    model.play(act("1 + 1", LONG_THOUGHT), seconds_per_token=0.05)
    visitor.send("Think.")
    expect(visitor.trace).to_contain_text("I think on")
    visitor.reload()
    expect(visitor.trace).to_contain_text("It was stopped")
    model.play(python("print(x * 2)"), say("42"))
    visitor.ask("Double x.")
    expect(visitor.trace.locator(".result")).to_have_text("42")
    expect(visitor.answers).to_have_text(["Set.", "42"])


SERVER = """
import signal, sys
from react_ui import ScriptedModel
from react_ui.config import Config
from react_ui.ui import serve
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
model = ScriptedModel(sys.argv[2:], seconds_per_token=0.02)
serve(Config(port=int(sys.argv[1]) or None), model=model)
"""


@pytest.fixture
def process():
    """Starts the page as a program of its own, and gives that and its address."""
    started = []

    def process(port, *turns):
        command = [sys.executable, "-c", SERVER, str(port), *turns]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        lines = (line for line in started[-1].stdout if "ReAct UI is at" in line)
        return started[-1], next(lines).split()[-1]

    yield process
    for each in started:
        each.kill()
        each.communicate()


def test_a_restart_keeps_the_conversation_and_each_finished_step(process, visit):
    sums = [act(f"{n} + 1") for n in range(3)]
    server, url = process(0, *TICKET_TURNS, *sums, act("9 + 1", LONG_THOUGHT))
    visitor = visit(url)
    visitor.ask(TICKETS)
    visitor.send("Think.")
    expect(visitor.trace).to_contain_text("I think on")
    server.kill()
    expect(visitor.notice).to_contain_text("not answering")

    server, _ = process(urlsplit(url).port, say("Hello."))
    visitor.reload()
    expect(visitor.answers).to_have_text("You pay $44.")
    finished = [f"Used the calculator: {n} + 1 = {n + 1}" for n in range(3)]
    expect(visitor.titles).to_have_text([*finished, "It could not go on"])
    visitor.ask("Hi")
    server.send_signal(signal.SIGHUP)  # as when its terminal is closed
    assert server.wait(20) == 0

    process(urlsplit(url).port, say("Still $44."))
    visitor.ask("How much was it?")  # with no reload
    expect(visitor.answers).to_have_text(["You pay $44.", "Hello.", "Still $44."])
    visitor.press("What the model saw")
    expect(visitor.dialog).to_contain_text(TICKETS)


def test_the_tour_is_recorded_and_plays_with_no_model(start, visit, tmp_path, monkeypatch, caplog):
    model = Script()
    chain = [
        act("Priya Nair", tool="find_order"),
        act("A-101", tool="read_order"),
        act("PX-71", tool="track_parcel"),
    ]
    model.play(say("In Denver."), *chain, say("Thursday."), act("1"), say("39"), say("130"))
    with caplog.at_level(logging.INFO):
        written = record(model, tmp_path, only=["several-steps", "lie"])
    assert Run.load(written["several-steps"]).answer == "Thursday."
    assert "passed over" in caplog.text
    assert record(model, tmp_path, only=["chart"]) == {"chart": None}

    loaded = threading.Event()
    monkeypatch.setattr(tour, "RECORDINGS", tmp_path)
    monkeypatch.setattr("react_ui.ui.server.model_for", lambda *_: loaded.wait(60) and model)
    visitor = visit(start().url)
    visitor.press("Guided tour")
    expect(visitor.trace).to_contain_text("A recording of scripted")
    expect(visitor.chat).to_contain_text("A language model only writes text.")
    expect(visitor.cards.nth(1)).to_be_visible()  # it plays by itself

    visitor.press("Next lesson")
    expect(visitor.trace).to_contain_text("Edited by the visitor")
    visitor.page.get_by_label("Step", exact=True).fill("0")
    expect(visitor.cards.filter(visible=True)).to_have_count(0)
    visitor.press("Play")
    visitor.press("Pause")
    expect(visitor.cards.filter(visible=True)).to_have_count(1)
    visitor.press("Leave the tour")
    expect(visitor.welcome).to_be_visible()

    loaded.set()  # the model loads, and fails for want of turns
    visitor.ask("Hi")
    visitor.press("Watch recorded runs")
    expect(visitor.trace).to_contain_text("A recording of scripted")
    expect(visitor.button("Retry")).to_be_hidden()  # it would act on a chat that is out of sight
