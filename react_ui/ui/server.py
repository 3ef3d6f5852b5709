"""Starts and stops the page."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

from markupsafe import Markup

from react_ui.agent.loop import Agent
from react_ui.agent.startup import model_for, other_models, tools_for, tools_on_at_start
from react_ui.config import Config
from react_ui.errors import InputError
from react_ui.explain.markup import join, tag
from react_ui.models.progress import Progress
from react_ui.models.protocol import Model
from react_ui.models.sharing.zero_gpu import on_zero_gpu
from react_ui.profiles import DEFAULT_MODEL, profile_for
from react_ui.settings import make_settings
from react_ui.tools.builtin import with_file_tools
from react_ui.tools.tool import Tool
from react_ui.tour import shop_tools
from react_ui.ui.app import App
from react_ui.ui.listed_models import ListedModels
from react_ui.ui.loader import ModelLoader

_SERVER_MODELS_AT_ONCE = 64  # their memory is the server's to manage


@dataclass(frozen=True)
class Served:
    url: str
    page: App

    def close(self) -> None:
        self.page.close(verbose=False)


def serve(
    config: Config,
    *,
    model: Model | None = None,
    tools: Sequence[Tool] | None = None,
    block: bool = True,
) -> Served:
    """`model` and `tools` stand in for those that `config` describes."""
    logins = [_login(each.get_secret_value()) for each in config.auth]
    page = App(_models(config, model, _tools(config) if tools is None else tools))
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
            )
    except OSError as error:
        page.closed.set()
        raise InputError(
            f"The page cannot listen there. Try another --port. {error}", "unavailable"
        ) from None

    served = Served(url, page)
    if block:
        print(f"ReAct UI is at {url}", flush=True)
        if threading.current_thread() is threading.main_thread():
            _close_on_signals()
        with closing(served), suppress(KeyboardInterrupt):
            while not page.closed.wait(1):  # Windows cannot interrupt a wait that has no end
                pass
    return served


def _tools(config: Config) -> list[Tool]:
    with_shop = config.shop and not (config.tools or config.mcp)
    return [*(shop_tools() if with_shop else ()), *tools_for(config)]


def _models(config: Config, model: Model | None, tools: Sequence[Tool]) -> ListedModels:
    if config.other_model and not config.base_url and on_zero_gpu():
        raise InputError("ZeroGPU loads its one model at the start, so it can offer no other.")
    offered = list(with_file_tools(tools).values())

    def get_main(progress: Progress) -> Agent:
        agent = Agent(model or model_for(config, progress), offered)
        models.list_others(other_models(config))  # a server can be asked only once it is up
        return agent

    def get_other(name: str, progress: Progress) -> Agent:
        return Agent(model_for(config.model_copy(update={"model": name}), progress), offered)

    name = model.name if model else config.model or ("" if config.base_url else DEFAULT_MODEL)
    defaults = make_settings(**profile_for(name).settings, tools=tools_on_at_start(config, offered))
    main = ModelLoader(name, get_main, defaults)
    models = ListedModels(
        main, offered, get_other, _SERVER_MODELS_AT_ONCE if config.base_url else 1
    )
    if not config.base_url:
        models.list_others(other_models(config))
    if on_zero_gpu():
        main.load()
    return models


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
