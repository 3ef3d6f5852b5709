"""Each private part of Gradio that the page uses is still there."""

import os
import socket

import gradio as gr
import httpx
from page_kit import Script

from react_ui.ui import gradio_internals


def test_the_queue_has_what_is_set_and_read():
    page = gr.Blocks(analytics_enabled=False).queue()
    assert [name for name in gradio_internals.CALM_QUEUE if not hasattr(page._queue, name)] == []
    assert gradio_internals.has_work(page) is False


def test_an_event_holds_its_payload():
    assert gradio_internals.payload(gr.EventData(None, {"do": "ask"})) == {"do": "ask"}


def test_the_routes_and_the_login_are_where_they_were(served):
    assert callable(served.page.app.get_current_user)
    config = httpx.get(f"{served.url}config").json()
    api = config["root"] + config["api_prefix"]
    assert httpx.get(f"{api}/login_check").status_code == 200
    assert httpx.post(f"{api}/{gradio_internals.SERVER_FUNCTION_ROUTE}/").status_code == 400
    assert httpx.post(f"{api}/{gradio_internals.UPLOAD_ROUTE}").status_code == 400


def test_the_page_starts_behind_a_proxy_without_calling_it(start, monkeypatch):
    with socket.socket() as proxy:  # it does not listen, so any call to it would fail
        proxy.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        served = start(model=Script())
    assert httpx.get(served.url, trust_env=False).status_code == 200
    assert "no_proxy" not in os.environ
