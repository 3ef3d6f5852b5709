"""Lets many visitors share one local model, a turn at a time."""

import threading
from collections.abc import Generator

from react_ui.models.protocol import Chunk, Model, Request
from react_ui.models.sharing.wrapper import SECONDS_BETWEEN_CHUNKS, Wrapper


class TakingTurns(Wrapper):
    """One `generate` runs at a time, first come first served.

    A run asks again for each step, so a long run goes to the back of the line between steps.
    """

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        # The first has the model. There is no lock: the collector may close a generator at any
        # moment, even on a thread that holds one, and each list operation here is atomic.
        self._line: list[threading.Event] = []

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        called = threading.Event()
        self._line.append(called)
        try:
            while place := self._line.index(called):
                yield Chunk(place=place)
                called.wait(SECONDS_BETWEEN_CHUNKS)
            yield from self._model.generate(request)
        finally:
            self._line.remove(called)
            for first in self._line[:1]:
                first.set()
