"""The loop: look at the Run, do the one thing that is due, and yield what happened."""

import os
import threading
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from typing import Any

from react_ui.agent.acting import act
from react_ui.agent.conversation import new_run, open_files
from react_ui.agent.summary import Summarizer, summarise, summary_due
from react_ui.agent.thinking import think
from react_ui.errors import InputError, ModelError
from react_ui.events import Event, Finished
from react_ui.files import MAX_FILES, attach
from react_ui.models.protocol import Model, Request
from react_ui.profiles import profile_for
from react_ui.prompt.scratchpad import Scratchpad
from react_ui.run import Attachment, Run
from react_ui.settings import DialectName, Settings, check_question, make_settings
from react_ui.step import Pending
from react_ui.tools.builtin import default_tools, with_file_tools
from react_ui.tools.tool import Tool

File = str | os.PathLike[str] | Attachment


class Agent:
    """Holds no conversation, so one agent serves any number of threads."""

    def __init__(
        self,
        model: Model,
        tools: Iterable[object] | None = None,
        dialect: DialectName | None = None,
        summarizer: Summarizer | None = None,
    ) -> None:
        self.model = model
        suited = profile_for(model.name).settings | ({"dialect": dialect} if dialect else {})
        self.defaults = make_settings(**suited)
        self.dialect = self.defaults.dialect
        self.summarizer = summarizer
        self.tools = with_file_tools(default_tools() if tools is None else tools)

    def run(self, question: str, **options: Any) -> Run:
        """Takes what `stream` takes, and gives the Run once it is finished or `asking`."""
        return deque(self.stream(question, **options), maxlen=1)[0].run

    def stream(
        self,
        question: str,
        *,
        history: Sequence[Run] = (),
        files: Sequence[File] = (),
        stop: threading.Event | None = None,
        **settings: Any,
    ) -> Generator[Event, None, None]:
        """Closing the generator cancels the work. Setting `stop` ends it as "stopped"."""
        question, chosen = check_question(question), self._settings(settings)
        if isinstance(files, str | os.PathLike):
            files = [files]
        if len(files) > MAX_FILES:
            raise InputError(f"At most {MAX_FILES} files may be attached.", "too_large")
        attached = tuple(file if isinstance(file, Attachment) else attach(file) for file in files)
        return self.resume(new_run(question, chosen, attached, history), history=history, stop=stop)

    def resume(
        self,
        run: Run,
        *,
        history: Sequence[Run] = (),
        stop: threading.Event | None = None,
        allow: bool | None = None,
    ) -> Generator[Event, None, None]:
        """Goes on with a run that was paused, stopped or forked.

        `allow` answers for the one step that is `asking`. A later one asks again.
        """
        allow = allow if run.asking else None
        tools = self._offered(run, history)
        run = run.without_unfinished_turn()
        if run.outcome not in (None, "stopped", "failed"):
            yield Finished(run)
            return
        run = run.but(model=self.model.name, tools=tuple(tools), outcome=None, failure=None)
        run = run.but(today=run.today or run.settings.today())
        try:
            pad = Scratchpad(self.model, tools, run, history)
            run = run.but(scratchpad_limit=pad.limit)
            while run.outcome is None:
                if isinstance(state := run.last_state, Pending):
                    work, allow = act(state, run, history, pad, tools, allow), None
                elif summary_due(run, pad, self.model):
                    work = summarise(run, pad, self.model, self.summarizer)
                else:
                    work = think(run, pad, self.model, tools)
                with closing(work):
                    for event in work:
                        run = event.run
                        yield event
                        if stop and stop.is_set() and run.outcome is None:
                            yield Finished(run.stopped())
                            return
                if run.asking:
                    return
        except ModelError as error:
            yield Finished(run.failed(error.code, str(error)))

    def warm(self, **settings: Any) -> None:
        """Has the model read the system prompt now, so that the first question need not wait."""
        self.read_ahead(Run(question="", settings=self._settings(settings)), lasting=True)

    def read_ahead(
        self,
        run: Run,
        history: Sequence[Run] = (),
        stop: threading.Event | None = None,
        lasting: bool = False,
    ) -> None:
        """Has the model read all that will come before a question that is still being typed."""
        messages = Scratchpad(self.model, self._offered(run, history), run, history).messages(run)
        with closing(self.model.generate(Request(messages, 0, lasting))) as chunks:
            for _ in chunks:
                if stop and stop.is_set():
                    return

    def _settings(self, values: dict[str, Any]) -> Settings:
        settings = make_settings(**dict(self.defaults) | values)
        if unknown := set(settings.tools or ()) - set(self.tools):
            raise InputError(
                f"There is no tool named {', '.join(sorted(unknown))}."
                f" The tools are: {', '.join(self.tools)}.",
                "not_found",
            )
        return settings

    def _offered(self, run: Run, history: Sequence[Run]) -> dict[str, Tool]:
        kinds = {file.kind for file in open_files([*history, run])}
        ticked = self.tools if run.settings.tools is None else run.settings.tools
        return {
            name: tool
            for name, tool in self.tools.items()
            if name in ticked and tool.needs in (None, *kinds)
        }
