"""Many visitors, the server's own limits, the login and /ask."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError
from page_kit import LONG_THOUGHT, TICKET_TURNS, TICKETS, Script, Tab, act, say, until
from playwright.sync_api import expect
from refusals import refused

from react_ui import Run, ScriptedModel
from react_ui.config import Config
from react_ui.models.protocol import Chunk
from react_ui.ui import limits
from react_ui.ui.messages import OUT_OF_STEP


def test_a_visitor_sees_their_place_in_line(start, visit):
    class Busy(Script):
        place = 1

        def generate(self, request):
            while self.place and request.max_tokens:
                yield Chunk(place=self.place)
                time.sleep(0.05)
            yield from super().generate(request)

    model = Busy()
    model.play(say("Your turn."))
    visitor = visit(start(model=model).url)
    visitor.send("Me next?")
    expect(visitor.chat).to_contain_text("you are number 1 in line")
    model.place = 0
    expect(visitor.answers).to_have_text("Your turn.")


def test_the_server_checks_whatever_the_browser_sends(served, model, monkeypatch):
    tab = Tab(served)
    assert "8,000 characters" in tab.last_reply(question="x" * 8001)["error"]
    assert "has ended" in tab.last_reply(key="a guess")["error"]
    assert tab.last_reply(do="dance")["error"] == OUT_OF_STEP
    tab.settings[1] = 10_000
    session = tab.start()
    assert '"success":false' in tab.http.get(f"/queue/data?session_hash={session}").text
    assert model.prompts == []

    tab = Tab(served)
    model.play(act("1 + 1", LONG_THOUGHT), seconds_per_token=0.05)
    tab.start()
    until(lambda: model.tokens)
    assert "under way" in tab.last_reply()["error"]
    monkeypatch.setattr(limits, "MAX_RUNS", 1)
    assert "Too many" in Tab(served).last_reply()["error"]
    tab.request("stop", key=tab.key)
    until(lambda: not served.page.runs.running)
    monkeypatch.setattr(limits, "MAX_ENTRIES", 1)
    assert "is full" in tab.last_reply()["error"]

    assert tab.http.post("/upload", files={"files": b"x"}).status_code == 413
    assert tab.http.post("/queue/join", content=b"x" * 2**21).status_code == 413
    assert tab.request("_conversations") == {"error": OUT_OF_STEP}


def test_uploads_are_bounded(served, monkeypatch):
    tab = Tab(served)
    form = {"component_id": tab.work["outputs"][0], "fn_name": "call", "session_hash": "tab"}

    def attach(content):
        data, files = form | {"do": "attach", "key": tab.key}, {"file": ("../a.txt", content)}
        return tab.http.post("/component_server/", data=data, files=files).json()

    monkeypatch.setattr(limits, "MAX_UPLOADED_BYTES", 100)
    monkeypatch.setattr("react_ui.ui.handler.MAX_FILES", 1)
    assert "MB in all" in attach(b"word " * 100)["error"]
    assert "<b>a.txt</b>" in attach(b"Some words.")["outline"]["unsent"][0]
    assert "at most 1 files" in attach(b"More words.")["error"]


def test_what_the_browser_kept_is_checked(served):
    good = {"id": "a" * 12, "kind": "asked", "parent": None, "runs": [Run(question="Hi").to_json()]}
    bad = [good | {"runs": ["{}"]}, good | {"kind": "what_if", "parent": "nobody"}, 7, "AAAA"]
    reply = Tab(served).request("open", key="old", records=[*bad, good])
    assert reply["outline"]["ids"] == [good["id"]]
    assert "damaged" in reply["notice"]


def test_running_out_of_memory_costs_one_run(served, model, monkeypatch, caplog):
    def exhausted(prompt):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(model, "_turns", exhausted)
        assert Tab(served).last_reply(question="Zebedee")["entries"][0]["state"] == "failed"
    model.play(say("Hello."))
    assert Tab(served).last_reply()["entries"][0]["state"] == "answered"
    assert "MemoryError" in caplog.text
    assert "Zebedee" not in caplog.text


def test_ask_gives_the_answer_and_steps(served, model):
    model.play(*TICKET_TURNS)
    client = Client(served.url, verbose=False)
    reply = client.predict(TICKETS, temperature=0.5, api_name="/ask")
    assert (reply["answer"], reply["outcome"]) == ("You pay $44.", "answered")
    assert [step["observation"] for step in reply["steps"]] == ["36", "44", None]
    assert model.requests[0].temperature == 0.5
    with pytest.raises(AppError, match="max_iterations"):
        client.predict("Hi", max_iterations=999, api_name="/ask")
    assert list(client.view_api(return_format="dict")["named_endpoints"]) == ["/ask"]
    client.close()


def test_thirty_runs_go_side_by_side(start):
    def answer_when_all_are_here(prompt):
        until(lambda: len(model.prompts) == 30, seconds=60)
        return say("Present.")

    model = ScriptedModel(answer_when_all_are_here)
    served = start(model=model)
    tabs = [Tab(served) for _ in range(30)]
    with ThreadPoolExecutor(30) as pool:
        replies = list(pool.map(Tab.last_reply, tabs))
    assert {reply["entries"][0]["state"] for reply in replies} == {"answered"}


def test_a_login_guards_the_page_and_the_api(start, visit):
    model = ScriptedModel([say("Welcome."), say("Hello.")])
    url = start(Config(auth=("class:pass:word",)), model=model).url
    for route in ("queue/join", "component_server/"):
        assert httpx.post(f"{url}gradio_api/{route}", json={"data": []}).status_code == 401
    visitor = visit(url, ready=False).log_in("class", "pass:word")
    visitor.ask("Hi")
    expect(visitor.answers).to_have_text("Welcome.")
    client = Client(url, auth=("class", "pass:word"), verbose=False)
    assert client.predict("Hi", api_name="/ask")["answer"] == "Hello."
    client.close()
    with refused("invalid", "NAME:PASSWORD"):
        start(Config(auth=("class",)), model=model)


def test_on_zero_gpu_the_model_loads_on_the_main_thread_first(start, monkeypatch):
    threads = []
    monkeypatch.setattr("react_ui.ui.server.on_zero_gpu", lambda: True)
    monkeypatch.setattr(
        "react_ui.ui.server.model_for",
        lambda *_: threads.append(threading.current_thread()) or Script(),
    )
    start()
    assert threads == [threading.main_thread()]


def test_it_listens_on_loopback_and_does_not_import_torch(served):
    assert served.url.startswith("http://127.0.0.1:")
    assert not served.page.analytics_enabled
    code = "import sys, react_ui.ui; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
