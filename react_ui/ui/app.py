"""The page as a gr.Blocks that brings its own styles, scripts, limits and background work."""

import math
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any

import gradio as gr
from gradio.themes.utils.fonts import LocalFont
from markupsafe import Markup
from starlette.middleware import Middleware

from react_ui.agent.loop import Agent
from react_ui.errors import InputError
from react_ui.explain.markup import tag
from react_ui.explain.wording import one_line
from react_ui.files import MAX_FILE_BYTES
from react_ui.ui import gradio_internals, limits, page
from react_ui.ui.conversations import Conversations
from react_ui.ui.listed_models import ListedModels
from react_ui.ui.loader import ModelLoader

_SECONDS_BETWEEN_SWEEPS = 1.0
_SECONDS_TO_STOP = 2.0
_SPARE_THREADS = 80  # so that Stop is heard when the queue is full


def blocks(
    agent: Agent,
    title: str | None = None,
    examples: Sequence[str] | Mapping[str, str] | None = None,
) -> gr.Blocks:
    """The page for `agent`, to `.launch()`, or to `.render()` inside another gr.Blocks.

    `examples` are questions to offer, alone or each under the label of its button.
    """
    if not isinstance(agent, Agent):
        raise InputError("blocks() takes an Agent, such as Agent(load_model(), [your_function]).")
    if isinstance(examples, str):
        examples = [examples]
    if not isinstance(examples, Mapping):
        examples = _labelled(examples or ())
    defaults = agent.defaults.model_copy(update={"tools": tuple(agent.tools)})
    main = ModelLoader(agent.model.name, lambda _: agent, defaults)
    return App(ListedModels(main, agent.tools.values()), title, examples)


def _labelled(questions: Sequence[str]) -> dict[str, str]:
    labels = list(map(one_line, questions))
    return {
        label if labels.count(label) == 1 else question: question
        for label, question in zip(labels, questions, strict=True)
    }


class App(gr.Blocks):
    def __init__(
        self,
        models: ListedModels,
        title: str | None = None,
        examples: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(title=title or "ReAct UI", analytics_enabled=False, fill_width=True)
        self.conversations, self.runs = Conversations(), limits.RunQueue()
        self.closed = threading.Event()
        page.fill(self, models, self.conversations, self.runs, title, examples)
        self.queue(api_open=False, max_size=limits.MAX_RUNS)
        gradio_internals.calm_queue(self)
        for name, work in (("load-model", models.main.keep_loading), ("sweep", self._sweep)):
            threading.Thread(target=work, args=[self.closed], name=name, daemon=True).start()

    def launch(self, *arguments: Any, **options: Any) -> Any:
        """Gradio takes these only here. The caller's own options win."""
        ours: dict[str, Any] = {
            "max_threads": limits.MAX_RUNS + _SPARE_THREADS,
            "max_file_size": MAX_FILE_BYTES,
            "state_session_capacity": limits.MAX_RUNS,
            "theme": _theme(),
            "footer_links": [],
            "ssr_mode": False,
            "mcp_server": False,
            "run_history": False,
            "enable_monitoring": False,
        }
        app_options = options.get("app_kwargs") or {}
        middleware = [Middleware(limits.BoundedRequests), *app_options.get("middleware", ())]
        added: dict[str, Any] = {
            "app_kwargs": app_options | {"middleware": middleware},
            "head": str(tag("style", Markup(page.asset("whole_window.css"))))
            + (options.get("head") or ""),
        }
        return super().launch(*arguments, **ours | options | added)

    def close(self, verbose: bool = True) -> None:
        self.closed.set()
        self.conversations.end_expired(math.inf)
        # Gradio would wait ten seconds on any run that had not sent its last message.
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while gradio_internals.has_work(self) and time.monotonic() < deadline:
            time.sleep(0.05)
        super().close(verbose)

    def _sweep(self, closed: threading.Event) -> None:
        while not closed.wait(_SECONDS_BETWEEN_SWEEPS):
            self.conversations.end_expired(time.monotonic())


def _theme() -> gr.themes.Default:
    """Gradio serves these fonts itself. Its semi-bold files lack most letters, so they are bold."""
    text, code = (LocalFont(name, (400, 700)) for name in ("Source Sans Pro", "IBM Plex Mono"))
    return gr.themes.Default(
        primary_hue="indigo",
        neutral_hue="slate",
        font=(text, "system-ui", "sans-serif"),
        font_mono=(code, "monospace"),
    )
