"""Writes all the replies that are wanted together, so that one pass serves them all."""

from collections.abc import Generator
from dataclasses import dataclass, field
from queue import SimpleQueue

from react_ui.models.local.engine import Engine, Logits, Read
from react_ui.models.local.one_thread import model_thread
from react_ui.models.protocol import Chunk
from react_ui.models.sharing.relay import News, relayed

# A reply yields the chunks that it has written, and a Read when it needs logits to go on.
Writing = Generator[Chunk | Read, Logits, None]


@dataclass
class _Reply:
    writing: Writing
    news: SimpleQueue[News] = field(default_factory=SimpleQueue)
    read: Read | None = None
    wanted: bool = True


class Batch:
    """First come, first served. Only the model's thread touches the line, so it needs no lock."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._line: list[_Reply] = []

    @property
    def size(self) -> int:
        return min(len(self._line), self._engine.most_replies)

    def write(self, writing: Writing) -> Generator[Chunk, None, None]:
        reply = _Reply(writing)
        model_thread().submit(self._join, reply)
        try:
            yield from relayed(reply.news)
        finally:
            reply.wanted = False

    def _join(self, reply: _Reply) -> None:
        self._line.append(reply)
        if len(self._line) == 1:
            model_thread().submit(self._pass)

    def _pass(self) -> None:
        self._line = [reply for reply in self._line if reply.wanted]
        served = self._line[: self.size]
        for place, reply in enumerate(self._line[len(served) :], start=1):
            reply.news.put(Chunk(place=place))
        for reply in served:
            if not reply.read:
                reply.news.put(Chunk())  # it is no longer in line
                _go_on(reply, ())
        reading = [(reply, reply.read) for reply in served if reply.wanted and reply.read]
        try:
            answers = self._engine.step([read for _, read in reading]) if reading else []
        except Exception as error:
            for reply, _ in reading:
                _end(reply, error)
        else:
            for (reply, _), logits in zip(reading, answers, strict=True):
                if logits is not None:
                    _go_on(reply, logits)
        self._line = [reply for reply in self._line if reply.wanted]
        if self._line:  # a task for each pass, so that others can join and the program can exit
            model_thread().submit(self._pass)


def _go_on(reply: _Reply, logits: Logits) -> None:
    try:
        item = reply.writing.send(logits) if reply.read else next(reply.writing)
        while isinstance(item, Chunk):
            reply.news.put(item)
            item = next(reply.writing)
        reply.read = item
    except StopIteration:
        _end(reply, None)
    except Exception as error:
        _end(reply, error)


def _end(reply: _Reply, error: Exception | None) -> None:
    reply.wanted = False
    reply.news.put(error)
