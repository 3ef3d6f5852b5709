"""The Blocks app: Gradio holds the controls and the queue, and a script draws the runs."""

import json
import secrets
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from importlib.resources import files
from typing import Any, TypeVar

import gradio as gr
from gradio.components import Component
from markupsafe import Markup
from pydantic import TypeAdapter, ValidationError

from react_ui.errors import InputError
from react_ui.explain import export, wording
from react_ui.explain.markup import tag
from react_ui.files import SUFFIXES
from react_ui.settings import Settings, time_zones
from react_ui.tour import shop_tools
from react_ui.ui import controls, gradio_internals, messages, suggestions
from react_ui.ui.api import add_ask
from react_ui.ui.commands import Command, Sent, Typing
from react_ui.ui.conversations import Conversation, Conversations
from react_ui.ui.handler import RequestHandler
from react_ui.ui.limits import RunQueue
from react_ui.ui.listed_models import ListedModels
from react_ui.ui.running import carry_out, read_ahead
from react_ui.ui.updates import PageMessage

_Sent = TypeVar("_Sent", bound=Sent)
_COMMAND: TypeAdapter[Command] = TypeAdapter(Command)
_TYPING = TypeAdapter(Typing)
_QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
# Each after those that it imports.
_MODULES = (
    "gradio.js",
    "drawing.js",
    "notice.js",
    "requests.js",
    "storage.js",
    "preferences.js",
    "models.js",
    "what_if.js",
    "tour.js",
    "stage.js",
    "conversation.js",
    "uploads.js",
    "page.js",
)


def fill(
    page: gr.Blocks,
    models: ListedModels,
    conversations: Conversations,
    queue: RunQueue,
    heading: str | None,
    examples: Mapping[str, str] | None,
) -> None:
    defaults, tools = models.main.defaults, list(models.tools.values())
    with_shop = all(tool in tools for tool in shop_tools())
    with page:
        with gr.Column(elem_id="react-ui"):
            styles = tag("style", Markup(export.card_styles() + asset("page.css")))
            _fixed(styles + Markup(asset("header.html")).format(heading=heading or "ReAct UI"))
            question = _panes(examples, with_shop)
            _fixed(controls.toolbox(tools, defaults.tools or ()), elem_id="tool-choices")
            with gr.Row(elem_id="sliders"):
                settings = controls.sliders(defaults)
            with gr.Accordion("More", open=False, elem_id="more"):
                settings |= controls.expert_controls(defaults)
            handler = RequestHandler(conversations, models)
            script = gr.HTML(
                "",
                html_template="",
                js_on_load=_script(),
                server_functions=[gradio_internals.server_function(handler.answer)],
                elem_id="script",
            )

        def checked(
            kind: TypeAdapter[_Sent],
            event: gr.EventData,
            request: gr.Request,
            values: Sequence[Any],
        ) -> tuple[_Sent, Conversation, Settings]:
            """Checks what the browser sent: a command, and the values of the controls."""
            try:
                command = kind.validate_python(gradio_internals.payload(event))
            except ValidationError:
                raise InputError(messages.OUT_OF_STEP) from None
            ticked = tuple(name for name in models.tools if name in command.tools)
            chosen = dict(zip(settings, values, strict=True))
            chosen |= {"seed": str(chosen["seed"] or "").strip() or None, "tools": ticked}
            # A browser may know a zone that this machine does not.
            chosen["time_zone"] = command.time_zone if command.time_zone in time_zones() else None
            conversation = conversations.get(command.key, request.username)
            return command.but(tools=ticked), conversation, messages.checked_settings(chosen)

        def work(
            event: gr.EventData, request: gr.Request, *values: Any
        ) -> Generator[str, None, None]:
            def replies() -> Generator[PageMessage, None, None]:
                try:
                    yield from carry_out(*checked(_COMMAND, event, request, values), models, queue)
                except InputError as error:
                    yield {"error": str(error)}

            stream = secrets.token_hex(4)
            with closing(replies()) as numbered:
                for number, message in enumerate(numbered):
                    yield json.dumps(message | {"stream": stream, "number": number})

        def typing(event: gr.EventData, request: gr.Request, *values: Any) -> None:
            with suppress(InputError):  # it will come again, and be shown, with the question
                read_ahead(*checked(_TYPING, event, request, values), models, queue)

        def arrived(event: gr.EventData, request: gr.Request) -> None:
            key = str(gradio_internals.payload(event))
            if conversation := conversations.find(key, request.username):
                conversation.tab = request.session_hash

        def left(request: gr.Request) -> None:
            conversations.left(request.session_hash)

        inputs = list(settings.values())
        many: dict[str, Any] = _QUIET | {"concurrency_limit": None, "trigger_mode": "multiple"}
        working = script.submit(work, inputs, script, api_name="work", **many)
        working.then(None, js="() => { window.reactUi.streamEnded() }", **_QUIET)
        script.input(typing, inputs, api_name="typing", **many)
        script.select(arrived, api_name="arrived", **many)
        question.submit(None, js="() => { window.reactUi.send() }", **_QUIET)
        _remember(settings, script)
        page.unload(left)
        add_ask(models.main, queue)


def _panes(examples: Mapping[str, str] | None, with_shop: bool) -> gr.Textbox:
    with gr.Row(elem_id="panes"):
        with gr.Column(scale=2, min_width=340, elem_id="asking"):
            chat = Markup(asset("chat.html")).format(welcome=suggestions.welcome(with_shop))
            _fixed(chat, elem_classes="fills")
            with gr.Row(elem_id="composer"):
                question = gr.Textbox(
                    label="Question",
                    placeholder="Ask anything…",
                    container=False,
                    max_lines=4,
                    min_width=120,
                    elem_id="question",
                )
                buttons = Markup(asset("composer.html")).format(suffixes=",".join(SUFFIXES))
                _fixed(buttons, elem_id="buttons")
            _fixed(suggestions.suggestion_row(examples, with_shop))
        with gr.Column(scale=3, min_width=340, elem_id="showing"):
            _fixed(Markup(asset("trace.html")).format(caveat=wording.CAVEAT), elem_classes="fills")
    return question


def _fixed(html: str, **options: Any) -> None:
    """The HTML goes in as a value: Gradio would run a template's "${...}" as a script."""
    gr.HTML(str(html), js_on_load=None, apply_default_css=False, **options)


def _remember(settings: Mapping[str, Component], script: gr.HTML) -> None:
    """The script stores the controls' values, and triggers "clear" to have them put back."""
    names, inputs = json.dumps(list(settings)), list(settings.values())
    changes = [control.change for control in inputs]  # type: ignore[attr-defined]
    store = f"(...values) => {{ window.reactUi?.storeControls({names}, values) }}"
    gr.on(changes, None, inputs, js=store, trigger_mode="multiple", **_QUIET)
    script.clear(None, None, inputs, js=f"() => window.reactUi.controlValues({names})", **_QUIET)


def _script() -> str:
    sources = {"cards.js": export.asset("cards.js")} | {name: asset(name) for name in _MODULES}
    return f"const sources = {json.dumps(sources)};\n{asset('on_load.js')}"


def asset(name: str) -> str:
    return (files("react_ui.ui") / "static" / name).read_text(encoding="utf-8")
