"""Several listed models, and the page inside someone else's app."""

import threading
import weakref

import gradio as gr
import pytest
from page_kit import Script, Tab, act, say, until
from playwright.sync_api import expect
from refusals import refused

from react_ui import Agent, ModelError
from react_ui.config import Config
from react_ui.ui import blocks

LISTED = Config(model="org/main", other_model=("org/smollm3-like", "org/third", "org/broken"))


@pytest.fixture
def loads(monkeypatch):
    """Each model answers with its own name. Gives the names loaded, and the models still alive."""
    names, alive, release = [], weakref.WeakSet(), threading.Event()
    release.set()

    def model_for(config, progress):
        names.append((config.model, len(alive)))
        if config.model == "org/broken":
            raise ModelError("It is too large.")
        model = Script()
        model.name = config.model
        model.play(*[lambda _: release.wait(20) and say(f"I am {config.model}.")] * 9)
        alive.add(model)
        return model

    monkeypatch.setattr("react_ui.ui.server.model_for", model_for)
    return names, release


def test_a_visitor_picks_a_model_and_compares_it_with_another(start, visit, loads):
    visitor = visit(start(LISTED).url)
    visitor.ask("Who are you?")
    visitor.press("Try with another model")
    visitor.press("smollm3-like")
    verdicts = visitor.trace.locator(".verdict")
    expect(verdicts).to_have_text(["mainI am org/main.", "smollm3-likeI am org/smollm3-like."])
    expect(visitor.trace).to_contain_text("These settings differ: scratchpad token limit, dialect.")

    visitor.page.get_by_label("Model", exact=True).select_option(label="third")
    visitor.reload()
    visitor.ask("And now?")
    expect(visitor.answers.last).to_have_text("I am org/third.")
    expect(visitor.page.locator("#model")).to_contain_text("third, script, ready")
    # Only the main model was in memory each time that another began to load.
    assert loads[0] == [("org/main", 0), ("org/smollm3-like", 1), ("org/third", 1)]

    visitor.page.get_by_label("Model", exact=True).select_option(label="broken")
    visitor.ask("And you?")
    expect(visitor.chat).to_contain_text("It is too large.")
    visitor.page.get_by_label("Model", exact=True).select_option(label="main")
    visitor.press("Retry")
    expect(visitor.answers.last).to_have_text("I am org/main.")


def test_only_a_listed_model_loads_and_one_in_use_keeps_its_place(start, loads):
    names, release = loads
    served = start(LISTED)
    first, second = Tab(served), Tab(served)
    assert "not on offer" in first.last_reply(model="someone/else")["error"]
    release.clear()
    first.start(model="org/third")
    until(lambda: len(names) == 2)
    second.start(model="org/smollm3-like")
    waiting = served.page.conversations.get(second.key, None)
    until(lambda: waiting.entries and "room for this one" in waiting.entries[0].activity)
    assert len(names) == 2
    release.set()
    until(lambda: waiting.entries[0].run.answer == "I am org/smollm3-like.")


def test_folders_that_end_alike_are_each_offered_and_keep_their_runs(start, loads, tmp_path):
    folders = [str(tmp_path / each / "final") for each in "abc"]
    tab = Tab(start(Config(model=folders[0], other_model=tuple(folders[1:]))))
    names = [each["name"] for each in tab.request("status")["models"]]
    assert names == ["final", "final (2)", "final (3)"]
    [entry] = tab.last_reply(model="final (3)")["entries"]
    assert (entry["model"], loads[0][-1][0]) == ("final (3)", folders[2])


def test_all_of_a_servers_models_can_be_listed(start, loads, monkeypatch):
    monkeypatch.setattr("react_ui.models.server.list_models", lambda *_: ["a", "b"])
    tab = Tab(start(Config(base_url="http://127.0.0.1:9/v1", model="a", other_model=("*",))))
    until(lambda: tab.request("status")["state"] == "ready")
    assert [each["name"] for each in tab.request("status")["models"]] == ["a", "b"]
    with refused("invalid", "--base-url"):
        start(Config(other_model=("*",)))


def opening_hours(day: str) -> str:
    """Gives the hours for a day."""
    return "9 to 17"


@pytest.mark.parametrize("inside_another", [False, True])
def test_blocks_works_alone_and_inside_another_app(visit, inside_another):
    model = Script()
    model.play(act("Monday", tool="opening_hours"), say("From 9."))
    page = app = blocks(Agent(model, [opening_hours]), "Ask <us>", ["When do you open on Monday?"])
    if inside_another:
        with gr.Blocks(analytics_enabled=False) as app:
            shout = gr.Textbox(label="Shout")
            shout.submit(str.upper, shout, shout)
            with gr.Tab("Agent"):
                page.render()
    _, url, _ = app.launch(prevent_thread_lock=True, quiet=True)
    try:
        visitor = visit(url)
        expect(visitor.page.get_by_role("heading", level=1)).to_have_text("Ask <us>")
        visitor.press("When do you open on Monday?")
        visitor.press("Send")
        expect(visitor.answers).to_have_text("From 9.")
        expect(visitor.titles.first).to_have_text("Opening hours: Monday → 9 to 17")
        expect(visitor.cards.first).to_have_css("border-radius", "10px")
        visitor.attach("a.csv", b"a,b\n1,2\n")
        expect(visitor.chat).to_contain_text("has 1 row")
        if inside_another:
            visitor.page.get_by_label("Shout").fill("hi")
            visitor.page.get_by_label("Shout").press("Enter")
            expect(visitor.page.get_by_label("Shout")).to_have_value("HI")
        model.play(say("On and on. " * 200), seconds_per_token=0.05)
        visitor.send("Talk.")
        until(lambda: model.writing)
        visitor.page.close()
        until(lambda: not model.writing and not page.runs.running)
    finally:
        page.close(verbose=False)
        app.close(verbose=False)
