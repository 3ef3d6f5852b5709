"""Starts and stops the page."""

import math
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

import gradio as gr
from markupsafe import Markup
from starlette.middleware import Middleware

from react_ui.agent.startup import model_for, tools_for, tools_on_at_start
from react_ui.config import Config
from react_ui.errors import InputError
from react_ui.explain.markup import join, tag
from react_ui.files import MAX_FILE_BYTES
from react_ui.models.protocol import Model
from react_ui.models.sharing.zero_gpu import on_zero_gpu
from react_ui.profiles import DEFAULT_MODEL, profile_for
from react_ui.settings import make_settings
from react_ui.tools.builtin import file_tools
from react_ui.tools.external.plugins import as_tool
from react_ui.tools.tool import Tool
from react_ui.ui import gradio_internals, limits
from react_ui.ui.conversations import Conversations
from react_ui.ui.loader import ModelLoader
from react_ui.ui.page import build_page, styles, theme

_SECONDS_BETWEEN_SWEEPS = 1.0
_SECONDS_TO_STOP = 2.0
_SPARE_THREADS = 80  # so that Stop is heard when the queue is full


@dataclass(frozen=True)
class Served:
    url: str
    page: gr.Blocks
    conversations: Conversations
    queue: limits.RunQueue
    _closed: threading.Event = field(default_factory=threading.Event)

    def close(self) -> None:
        self._closed.set()
        self.conversations.end_expired(math.inf)
        # Gradio would wait ten seconds on any run that had not sent its last message.
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while gradio_internals.has_work(self.page) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.page.close(verbose=False)

    def _sweep(self) -> None:
        while not self._closed.wait(_SECONDS_BETWEEN_SWEEPS):
            self.conversations.end_expired(time.monotonic())


def serve(
    config: Config,
    *,
    model: Model | None = None,
    tools: Sequence[Tool] | None = None,
    block: bool = True,
) -> Served:
    """`model` and `tools` stand in for those that `config` describes."""
    logins = [_login(each.get_secret_value()) for each in config.auth]
    offered = tools_for(config) if tools is None else [*map(as_tool, tools), *file_tools()]
    name = model.name if model else config.model or ("" if config.base_url else DEFAULT_MODEL)
    ticked = tools_on_at_start(config, offered)
    loader = ModelLoader(offered, make_settings(**profile_for(name).settings, tools=ticked))
    get_model = partial(model_for, config) if model is None else lambda _: model
    if on_zero_gpu():
        loader.load(get_model)

    conversations, queue = Conversations(), limits.RunQueue()
    page = build_page(loader, conversations, queue)
    page.queue(api_open=False, max_size=limits.MAX_RUNS)
    gradio_internals.calm_queue(page)
    try:
        with _no_proxy_to(config.host):
            _, url, _ = page.launch(
                server_name=config.host,
                server_port=config.port,
                auth=logins or None,
                auth_message=_login_note(),
                share=False,
                inbrowser=block and sys.stdout.isatty() and not config.host,
                prevent_thread_lock=True,
                quiet=True,
                max_threads=limits.MAX_RUNS + _SPARE_THREADS,
                max_file_size=MAX_FILE_BYTES,
                state_session_capacity=limits.MAX_RUNS,
                app_kwargs={"middleware": [Middleware(limits.BoundedRequests)]},
                theme=theme(),
                head=styles(),
                footer_links=[],
                ssr_mode=False,
                mcp_server=False,
                run_history=False,
                enable_monitoring=False,
            )
    except OSError as error:
        raise InputError(f"The page cannot listen there. Try another --port. {error}") from None

    served = Served(url, page, conversations, queue)
    load = partial(loader.keep_loading, get_model, served._closed)
    threading.Thread(target=load, name="load-model", daemon=True).start()
    if not block:
        threading.Thread(target=served._sweep, name="sweep", daemon=True).start()
        return served
    print(f"ReAct UI is at {url}", flush=True)
    if threading.current_thread() is threading.main_thread():
        _close_on_signals()
    with closing(served), suppress(KeyboardInterrupt):
        served._sweep()
    return served


def _login(text: str) -> tuple[str, str]:
    name, _, password = text.partition(":")
    if not (name and password):
        raise InputError("A login must be given as NAME:PASSWORD.")
    return name, password


def _login_note() -> Markup | None:
    """Many browsers refuse the login's cookie inside the frame in which the Hub shows a Space."""
    if not (hosts := os.environ.get("SPACE_HOST")):
        return None
    href = f"https://{hosts.split(',')[0].strip()}"
    words = tag("u", "open this page in its own tab")
    link = tag("a", words, href=href, target="_blank", rel="noopener")
    return join(["If logging in brings you back here, ", link, "."])


@contextmanager
def _no_proxy_to(host: str | None) -> Iterator[None]:
    """Gradio calls its own address as it starts. Left set, this would hide a system's proxy."""
    before = os.environ.get("no_proxy")
    exempt = [before or os.environ.get("NO_PROXY"), "localhost", "127.0.0.1", "::1", host]
    os.environ.update(no_proxy=",".join(filter(None, exempt)))
    try:
        yield
    finally:
        os.environ.pop("no_proxy")
        os.environ.update({} if before is None else {"no_proxy": before})


def _close_on_signals() -> None:
    """So that attached files are deleted. A closed terminal sends SIGHUP, unless under nohup."""
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
