"""Runs several streams of events at once, so that a model can write them in the same passes."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from queue import SimpleQueue

from react_ui.events import Event


def together(
    streams: Sequence[Generator[Event, None, None]], at_once: int
) -> Generator[tuple[int, Event], None, None]:
    """Each event with its stream's number. Closing it ends them all, and does not block."""
    if min(at_once, len(streams)) == 1:  # a run that is pulled, and not pushed, can be paused
        for number, stream in enumerate(streams):
            with closing(stream):
                yield from ((number, event) for event in stream)
        return
    news: SimpleQueue[tuple[int, Event] | None] = SimpleQueue()
    unwanted = threading.Event()

    def pull(number: int) -> None:
        with closing(streams[number]) as events:
            for event in events:
                if unwanted.is_set():
                    return
                news.put((number, event))

    pool = ThreadPoolExecutor(at_once, thread_name_prefix="run")
    pulls = [pool.submit(copy_context().run, pull, number) for number in range(len(streams))]
    try:
        for each in pulls:
            each.add_done_callback(lambda _: news.put(None))
        for _ in pulls:
            yield from iter(news.get, None)
        for each in pulls:
            each.result()
    finally:
        unwanted.set()
        pool.shutdown(wait=False, cancel_futures=True)
