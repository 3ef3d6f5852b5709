"""The Blocks app: Gradio holds the controls and the queue, and a script draws the runs."""

import json
import secrets
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from importlib.resources import files
from typing import Any

import gradio as gr
from gradio.components import Component
from gradio.themes.utils.fonts import LocalFont
from markupsafe import Markup
from pydantic import ValidationError

from react_ui.errors import InputError
from react_ui.explain import export, wording
from react_ui.explain.markup import button, join, tag
from react_ui.files import SUFFIXES
from react_ui.settings import Settings, time_zones
from react_ui.ui import controls, gradio_internals, messages
from react_ui.ui.api import add_ask
from react_ui.ui.commands import Command
from react_ui.ui.conversations import Conversation, Conversations
from react_ui.ui.handler import RequestHandler
from react_ui.ui.limits import RunQueue
from react_ui.ui.loader import ModelLoader
from react_ui.ui.running import carry_out, read_ahead
from react_ui.ui.updates import Message

_EXAMPLES = {
    "Tickets": "I buy 3 tickets at $12 each and popcorn for $8. What do I pay?",
    "Square root": "What is the square root of 144?",
    "Big numbers": "What is 48,271 times 9,613?",
    "Python": "Use Python to add up the numbers from 1 to 100.",
}
_QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
# Each after those that it imports.
_MODULES = (
    "gradio.js",
    "drawing.js",
    "notice.js",
    "requests.js",
    "storage.js",
    "preferences.js",
    "model_status.js",
    "what_if.js",
    "tour.js",
    "stage.js",
    "conversation.js",
    "uploads.js",
    "page.js",
)


def theme() -> gr.themes.Default:
    """Gradio serves these fonts itself. Its semi-bold files lack most letters, so they are bold."""
    text, code = (LocalFont(name, (400, 700)) for name in ("Source Sans Pro", "IBM Plex Mono"))
    return gr.themes.Default(
        primary_hue="indigo",
        neutral_hue="slate",
        font=(text, "system-ui", "sans-serif"),
        font_mono=(code, "monospace"),
    )


def styles() -> str:
    return str(tag("style", Markup(export.card_styles() + _asset("page.css"))))


def build_page(loader: ModelLoader, conversations: Conversations, queue: RunQueue) -> gr.Blocks:
    page = gr.Blocks(title="ReAct UI", analytics_enabled=False, fill_width=True)
    with page:
        with gr.Column(elem_id="react-ui"):
            _fixed(_asset("header.html"))
            question = _panes()
            with gr.Row(elem_id="sliders"):
                settings = controls.sliders(loader.defaults)
            with gr.Accordion("More", open=False, elem_id="more"):
                settings |= controls.expert_controls(loader.defaults)
            # Gradio builds an accordion's content when it is first opened, so these stand outside.
            checkboxes = controls.tool_checkboxes(
                loader.tools.values(), loader.defaults.tools or ()
            )
            _fixed(checkboxes, elem_id="tool-choices")
            handler = RequestHandler(conversations, loader)
            script = gr.HTML(
                "",
                html_template="",
                js_on_load=_script(),
                server_functions=[gradio_internals.server_function(handler.answer)],
                elem_id="script",
            )

        def checked(
            event: gr.EventData, request: gr.Request, values: Sequence[Any]
        ) -> tuple[Command, Conversation, Settings]:
            """Checks what the browser sent: a command, and the values of the controls."""
            try:
                command = Command.model_validate(gradio_internals.payload(event))
            except ValidationError:
                raise InputError(messages.OUT_OF_STEP) from None
            ticked = tuple(name for name in loader.tools if name in command.tools)
            chosen = dict(zip(settings, values, strict=True))
            chosen |= {"seed": str(chosen["seed"] or "").strip() or None, "tools": ticked}
            # A browser may know a zone that this machine does not.
            chosen["time_zone"] = command.time_zone if command.time_zone in time_zones() else None
            conversation = conversations.get(command.key, request.username)
            return command.but(tools=ticked), conversation, messages.checked_settings(chosen)

        def work(
            event: gr.EventData, request: gr.Request, *values: Any
        ) -> Generator[str, None, None]:
            def replies() -> Generator[Message, None, None]:
                try:
                    yield from carry_out(*checked(event, request, values), loader, queue)
                except InputError as error:
                    yield {"error": str(error)}

            stream = secrets.token_hex(4)
            with closing(replies()) as numbered:
                for number, message in enumerate(numbered):
                    yield json.dumps(message | {"stream": stream, "number": number})

        def typing(event: gr.EventData, request: gr.Request, *values: Any) -> None:
            with suppress(InputError):  # it will come again, and be shown, with the question
                _, conversation, chosen = checked(event, request, values)
                read_ahead(conversation, chosen, loader, queue)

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
        add_ask(loader, queue)
    return page


def _panes() -> gr.Textbox:
    with gr.Row(elem_id="panes"):
        with gr.Column(scale=2, min_width=340, elem_id="asking"):
            _fixed(_asset("chat.html"), elem_classes="fills")
            with gr.Row(elem_id="composer"):
                question = gr.Textbox(
                    label="Question",
                    placeholder="Ask anything…",
                    container=False,
                    max_lines=4,
                    min_width=120,
                    elem_id="question",
                )
                buttons = Markup(_asset("composer.html")).format(suffixes=",".join(SUFFIXES))
                _fixed(buttons, elem_id="buttons")
            examples = [button(label, "example", title=text) for label, text in _EXAMPLES.items()]
            _fixed(tag("div", tag("span.aside", "Try"), join(examples), id="examples"))
        with gr.Column(scale=3, min_width=340, elem_id="showing"):
            _fixed(Markup(_asset("trace.html")).format(caveat=wording.CAVEAT), elem_classes="fills")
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
    sources = {"cards.js": export.asset("cards.js")} | {name: _asset(name) for name in _MODULES}
    return f"const sources = {json.dumps(sources)};\n{_asset('on_load.js')}"


def _asset(name: str) -> str:
    return (files("react_ui.ui") / "static" / name).read_text(encoding="utf-8")
