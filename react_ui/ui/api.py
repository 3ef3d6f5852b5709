"""The /ask endpoint, for gradio_client."""

import threading
from collections.abc import Generator
from contextlib import closing
from typing import Any

import gradio as gr
from gradio.events import api

from react_ui.errors import InputError
from react_ui.events import Decided
from react_ui.run import Run
from react_ui.settings import check_question, make_settings
from react_ui.ui.limits import MAX_API_RUNS_EACH, Room
from react_ui.ui.loader import Loader
from react_ui.ui.running import Pace

_STEP_FIELDS = {"thought", "tool", "arguments", "observation", "status"}


def add_ask(loader: Loader, room: Room) -> None:
    defaults = loader.defaults

    # Gradio documents the endpoint from this return type, so it names one reply.
    def ask(  # type: ignore[misc]
        request: gr.Request,
        question: str,
        temperature: float = defaults.temperature,
        max_iterations: int = defaults.max_iterations,
        scratchpad_tokens: int = defaults.scratchpad_tokens,
    ) -> dict[str, Any]:
        """Answers one question, and gives the steps that led to the answer."""
        try:
            chosen = {
                "temperature": temperature,
                "max_iterations": max_iterations,
                "scratchpad_tokens": scratchpad_tokens,
            }
            settings = make_settings(**dict(defaults) | chosen)
            with room.seat(f"api:{request.session_hash}", MAX_API_RUNS_EACH):
                yield from _replies(Run(question=check_question(question), settings=settings))
        except InputError as error:
            raise gr.Error(str(error), print_exception=False) from None

    def _replies(run: Run) -> Generator[dict[str, Any], None, None]:
        pace = Pace(room)
        with closing(loader.events(run, (), threading.Event())) as events:
            for event in events:
                if event.run.outcome or isinstance(event, Decided) or pace.due(news=False):
                    steps = [step.model_dump(include=_STEP_FIELDS) for step in event.run.steps]
                    yield event.run.model_dump(include={"answer", "outcome", "error"}) | {
                        "cautions": list(event.run.cautions),
                        "steps": steps,
                    }
                    pace.sent()

    api(ask, api_name="ask", concurrency_limit=None)
