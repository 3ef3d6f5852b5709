"""Loads the model while the page is already up, and runs questions on it once it is there."""

import logging
import threading
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress

from react_ui.agent.loop import Agent
from react_ui.errors import InputError, ModelError
from react_ui.events import Event, Finished, Waiting
from react_ui.models.loading import Progress
from react_ui.models.protocol import Model
from react_ui.run import Run
from react_ui.settings import Settings
from react_ui.tools.tool import Tool

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.2


class Loader:
    def __init__(self, tools: Sequence[Tool], defaults: Settings) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.defaults = defaults
        self.status: dict[str, str | float | None] = {}
        self._agent: Agent | None = None
        self._settled = threading.Event()
        self._report("Starting", None)

    @property
    def loading(self) -> bool:
        return not self._settled.is_set()

    @property
    def replies_at_once(self) -> int:
        return self._agent.model.replies_at_once if self._agent else 1

    def read_ahead(self, run: Run, history: Sequence[Run], stop: threading.Event) -> None:
        """Any failure will come again, and be shown, when the question is asked."""
        with suppress(ModelError):
            if self._agent:
                self._agent.read_ahead(run, history, stop)

    def load(self, get_model: Callable[[Progress], Model]) -> None:
        try:
            model = get_model(self._report)
            agent = Agent(model, self.tools.values())
            self._report("Reading its instructions", None)
            agent.warm(**dict(self.defaults))
            self._agent = agent
            name = model.name.rstrip("/").rpartition("/")[2]
            self.status = {"state": "ready", "text": f"{name}, {model.device}, ready"}
        except (ModelError, InputError) as error:
            _log.error("%s", error)
            self.status = {"state": "failed", "text": str(error)}
        except Exception:
            _log.exception("The model could not be loaded.")
            self.status = {"state": "failed", "text": "The server's log says what went wrong."}
        finally:
            self._settled.set()

    def events(
        self, run: Run, history: Sequence[Run], stop: threading.Event
    ) -> Generator[Event, None, None]:
        """Takes a run on from where it stands. Whatever goes wrong costs this run alone."""
        while not self._settled.wait(_POLL_SECONDS) and not stop.is_set():
            yield Waiting(run, "model")
        if stop.is_set():
            yield Finished(run.stopped())
            return
        if self._agent is None:
            error = f"The model could not be loaded. {self.status['text']}"
            yield Finished(run.but(outcome="failed", error=error))
            return
        events = self._agent.resume(run, history=history, stop=stop)
        try:
            for event in events:
                run = event.run
                yield event
        except Exception as error:
            # Not the error's own message, which may quote the visitor.
            where = "".join(traceback.format_tb(error.__traceback__))
            _log.error("A run failed with %s:\n%s", type(error).__name__, where)
            reason = f"Something went wrong in the app ({type(error).__name__}). Try again."
            yield Finished(run.but(outcome="failed", error=reason))
        finally:
            events.close()

    def _report(self, text: str, fraction: float | None) -> None:
        self.status = {"state": "loading", "text": text, "fraction": fraction}
