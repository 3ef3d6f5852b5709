"""All that the page uses of Gradio which is not public. A test checks that each part is there.

static/gradio.js does the same job in the browser.
"""

import asyncio
from collections.abc import Callable
from typing import Any

import gradio as gr
from gradio.data_classes import DataWithFiles

# Gradio's queue wakes a thousand times a second, and after each job it has pandas sum up the last
# ten thousand. Both take time from the model.
CALM_QUEUE = {
    "sleep_when_free": 0.02,
    "progress_update_sleep_when_free": 1.0,
    "ANALYTICS_MAX_EVENTS": 1,
    "ANAYLTICS_CACHE_FREQUENCY": 2**62,
}
SERVER_FUNCTION_ROUTE = "component_server"
UPLOAD_ROUTE = "upload"
_ENVELOPE = ("component_id", "fn_name", "session_hash")


def calm_queue(page: gr.Blocks) -> None:
    for name, value in CALM_QUEUE.items():
        setattr(page._queue, name, value)


def has_work(page: gr.Blocks) -> bool:
    return bool(page._queue.get_active_worker_count())


def payload(event: gr.EventData) -> Any:
    """What the script passed to `trigger`."""
    return event._data


def server_function(answer: Callable[[Any, str | None], Any]) -> Callable[..., Any]:
    """`server.call(data)` in the script becomes `answer(data, login)`. A file is under "upload"."""

    def call(data: Any, request: gr.Request) -> Any:
        if isinstance(data, DataWithFiles):
            fields = {name: value for name, value in data.data.items() if name not in _ENVELOPE}
            data = fields | {"upload": data.files[0] if data.files else None}
        # A server function gets Starlette's own request, which has no `username`.
        return answer(data, asyncio.run(request.app.get_current_user(request)))

    return call
