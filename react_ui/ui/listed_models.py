"""The models that the operator listed, which are all that a visitor can pick."""

import gc
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, count

from react_ui.agent.loop import Agent
from react_ui.errors import InputError
from react_ui.events import Event, Finished, Waiting
from react_ui.models.progress import Progress
from react_ui.profiles import profile_for
from react_ui.run import Run
from react_ui.settings import Settings, make_settings
from react_ui.tools.tool import Tool
from react_ui.ui.loader import ModelLoader, ModelStatus
from react_ui.ui.messages import without_folders

_POLL_SECONDS = 0.2


class ListedModels:
    """The main model stays loaded. Each other is loaded when asked for, into a few places."""

    def __init__(
        self,
        main: ModelLoader,
        tools: Iterable[Tool],
        get_other: Callable[[str, Progress], Agent] | None = None,
        places: int = 1,
    ) -> None:
        self.main = main
        self.tools = {tool.name: tool for tool in tools}
        self._get_other = get_other
        self._places = places
        self._others: dict[str, str] = {}  # the operator's name, by the name that visitors see
        self._loaded: dict[str, ModelLoader] = {}
        self._users: Counter[str] = Counter()
        self._line: deque[object] = deque()
        self._lock = threading.RLock()  # the collector may close a run on a thread that holds it

    def list_others(self, names: Iterable[str]) -> None:
        """Two folders may end alike, and each must still be on offer."""
        others: dict[str, str] = {}
        for name in dict.fromkeys(names):
            short = without_folders(name)
            taken = {*others, self.main.name} if short != name else set(others)
            numbered = (f"{short} ({number})" for number in count(2))
            others[next(each for each in chain([short], numbered) if each not in taken)] = name
        self._others = others

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.main.name, *self._others]))

    def chosen(self, name: str | None) -> str:
        if name and name not in self.names:
            raise InputError("That model is not on offer here. Reload the page.", "not_found")
        return name or self.main.name

    def defaults(self, name: str) -> Settings:
        if not self._is_other(name):
            return self.main.defaults
        return make_settings(
            **profile_for(self._others[name]).settings, tools=self.main.defaults.tools
        )

    def loader(self, name: str) -> ModelLoader | None:
        """None for a listed model that is not in memory."""
        return self._loaded.get(name) if self._is_other(name) else self.main

    def status(self, name: str) -> ModelStatus:
        loader = self.loader(name)
        return loader.status if loader else ModelStatus("idle", "Loads when first asked")

    def events(
        self, run: Run, history: Sequence[Run], stop: threading.Event, allow: bool | None = None
    ) -> Generator[Event, None, None]:
        """A run goes on with the model that it names, or the main one if that is not listed."""
        name = run.model
        if not self._is_other(name):
            yield from self.main.events(run, history, stop, allow)
            return
        self._line.append(ticket := object())
        try:
            while not (loader := self._take(name, ticket)):
                if stop.wait(_POLL_SECONDS):
                    yield Finished(run.stopped())
                    return
                yield Waiting(run, "model")
        finally:
            self._line.remove(ticket)
        try:
            with closing(loader.events(run, history, stop, allow)) as events:
                # Under the name that it calls itself, a paused run would go on with the main one.
                for event in events:
                    yield replace(event, run=event.run.but(model=name))
        finally:
            with self._lock:
                self._users[name] -= 1

    def _is_other(self, name: str) -> bool:
        return name in self._others and name != self.main.name

    def _take(self, name: str, ticket: object) -> ModelLoader | None:
        """First come, first served, or a busy model would keep its place for ever."""
        with self._lock:
            if self._line[0] is not ticket:
                return None
            unused = [
                each
                for each, loader in self._loaded.items()
                if not self._users[each] and not loader.loading
            ]
            if name in unused and self._loaded[name].status.state != "ready":
                del self._loaded[name]  # so that it is tried again
            if name not in self._loaded:
                if len(self._loaded) >= self._places:
                    if not unused:
                        return None
                    del self._loaded[unused[0]]
                self._loaded[name] = self._start_loading(name)
            self._users[name] += 1
            return self._loaded[name]

    def _start_loading(self, name: str) -> ModelLoader:
        assert self._get_other, "other models were listed with no way to load them"
        gc.collect()  # a model has cycles, and the one that made room must be gone first
        get_agent = partial(self._get_other, self._others[name])
        loader = ModelLoader(name, get_agent, self.defaults(name))
        threading.Thread(target=loader.load, name="load-model", daemon=True).start()
        return loader
