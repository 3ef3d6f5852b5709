"""Loads the model while the page is already up, and runs questions on it once it is there."""

import logging
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from react_ui.agent.loop import Agent
from react_ui.errors import InputError, ModelError
from react_ui.events import Event, Finished, Waiting
from react_ui.explain.wording import model_name
from react_ui.models.progress import Progress
from react_ui.models.protocol import ModelAbsent
from react_ui.run import Run
from react_ui.settings import Settings
from react_ui.ui.messages import unexpected, without_folders

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.2
_SECONDS_BETWEEN_TRIES = 2.0


@dataclass(frozen=True)
class ModelStatus:
    # "idle" is a listed model that no one has asked yet. An "absent" one is tried again.
    state: Literal["idle", "loading", "ready", "absent", "failed"]
    text: str
    fraction: float | None = None  # of the loading, where that is known


class ModelLoader:
    def __init__(
        self, name: str, get_agent: Callable[[Progress], Agent], defaults: Settings
    ) -> None:
        """A server's model, and so its name and what suits it, may be known only once loaded."""
        self.name = without_folders(name)
        self.defaults = defaults
        self._get_agent = get_agent
        self.status = ModelStatus("loading", "Starting")
        self._agent: Agent | None = None
        self._settled = threading.Event()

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

    def keep_loading(self, closed: threading.Event) -> None:
        """Tries again for as long as the model's server is absent, until the page is closed."""
        if self.loading:
            self.load()
        while self.status.state == "absent" and not closed.wait(_SECONDS_BETWEEN_TRIES):
            self.load()

    def load(self) -> None:
        try:
            agent = self._get_agent(self._report)
            self.name = without_folders(agent.model.name)
            self.defaults = agent.defaults.model_copy(update={"tools": self.defaults.tools})
            self._report("Reading its instructions", None)
            agent.warm(**dict(self.defaults))
            self._agent = agent
            ready = f"{model_name(self.name)}, {agent.model.device}, ready"
            self.status = ModelStatus("ready", ready)
        except ModelAbsent as error:
            self.status = ModelStatus("absent", without_folders(str(error)))
        except (ModelError, InputError) as error:
            _log.error("%s", error)
            self.status = ModelStatus("failed", without_folders(str(error)))
        except Exception:
            _log.exception("The model could not be loaded.")
            self.status = ModelStatus("failed", "The server's log says what went wrong.")
        finally:
            self._settled.set()

    def events(
        self, run: Run, history: Sequence[Run], stop: threading.Event, allow: bool | None = None
    ) -> Generator[Event, None, None]:
        """Takes a run on from where it stands. Whatever goes wrong costs this run alone."""
        while not self._settled.wait(_POLL_SECONDS) and not stop.is_set():
            yield Waiting(run, "model")
        if stop.is_set():
            yield Finished(run.stopped())
            return
        if self._agent is None:
            error = f"The model could not be loaded. {self.status.text}"
            yield Finished(run.failed("not_loaded", error))
            return
        events = self._agent.resume(run, history=history, stop=stop, allow=allow)
        try:
            for event in events:
                run = event.run.but(model=self.name)
                if failure := run.failure:
                    run = run.but(
                        failure=replace(failure, message=without_folders(failure.message))
                    )
                yield replace(event, run=run)
        except Exception as error:
            yield Finished(run.failed("app_error", unexpected(error)))
        finally:
            events.close()

    def _report(self, text: str, fraction: float | None) -> None:
        if self.loading:  # an absent server stays so between tries
            self.status = ModelStatus("loading", without_folders(text), fraction)
