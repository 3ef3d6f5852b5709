"""The /ask endpoint, for gradio_client."""

import threading
from collections.abc import Generator
from contextlib import closing
from typing import Any

import gradio as gr
from gradio.events import api

from react_ui.agent.conversation import new_run
from react_ui.errors import InputError
from react_ui.events import Asking, Decided
from react_ui.run import Run
from react_ui.settings import check_question, make_settings
from react_ui.ui.limits import MAX_API_RUNS_EACH, RunQueue
from react_ui.ui.loader import ModelLoader
from react_ui.ui.running import Throttle

_STEP_FIELDS = ("status", "thought", "tool", "arguments", "observation")


def add_ask(loader: ModelLoader, queue: RunQueue) -> None:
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
            settings = make_settings(**dict(loader.defaults) | chosen)
            with queue.admit(f"api:{request.session_hash}", MAX_API_RUNS_EACH):
                yield from _replies(new_run(check_question(question), settings, (), ()))
        except InputError as error:
            raise gr.Error(str(error), print_exception=False) from None

    def _replies(run: Run) -> Generator[dict[str, Any], None, None]:
        throttle = Throttle(queue)
        with closing(loader.events(run, (), threading.Event())) as events:
            for event in events:
                # Nobody is here to allow an action, so a run that asks ends with it not done.
                run = event.run.stopped() if isinstance(event, Asking) else event.run
                if run.outcome or isinstance(event, Decided) or throttle.due(news=False):
                    yield run.model_dump(include={"answer", "outcome", "error"}) | {
                        "cautions": list(run.cautions),
                        "steps": [
                            {name: getattr(step, name) for name in _STEP_FIELDS}
                            for step in run.steps
                        ],
                    }
                    throttle.sent()

    api(ask, api_name="ask", concurrency_limit=None)
