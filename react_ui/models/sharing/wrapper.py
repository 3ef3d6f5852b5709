"""Parts shared by the models that wait on something else: a line, a worker or a server."""

from collections.abc import Generator, Sequence
from queue import Empty, SimpleQueue

from react_ui.models.protocol import Chunk, Message, Model

SECONDS_BETWEEN_CHUNKS = 0.2
News = Chunk | BaseException | None  # None is the end


def relayed(news: SimpleQueue[News]) -> Generator[Chunk, None, None]:
    """Chunks from another thread, with empty ones in any silence so that the consumer can stop."""
    while True:
        try:
            item = news.get(timeout=SECONDS_BETWEEN_CHUNKS)
        except Empty:
            item = Chunk()
        if item is None:
            return
        if isinstance(item, BaseException):
            raise item
        yield item


class Wrapper:
    """A model that differs from the one inside it only in `generate`."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def device(self) -> str:
        return self._model.device

    @property
    def context_tokens(self) -> int:
        return self._model.context_tokens

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    def render(self, messages: Sequence[Message]) -> str:
        return self._model.render(messages)
