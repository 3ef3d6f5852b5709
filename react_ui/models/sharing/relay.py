"""Hands chunks from the thread that makes them to the one that reads them."""

from collections.abc import Generator
from queue import Empty, SimpleQueue

from react_ui.models.protocol import Chunk

_SECONDS_BETWEEN_CHUNKS = 0.2
News = Chunk | BaseException | None  # None is the end


def relayed(news: SimpleQueue[News]) -> Generator[Chunk, None, None]:
    """Chunks from another thread, with empty ones in any silence so that the consumer can stop."""
    place = 0
    while True:
        try:
            item = news.get(timeout=_SECONDS_BETWEEN_CHUNKS)
        except Empty:
            item = Chunk(place=place)
        if item is None:
            return
        if isinstance(item, BaseException):
            raise item
        place = item.place
        yield item
