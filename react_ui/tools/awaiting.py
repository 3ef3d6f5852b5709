"""Runs a coroutine from a tool's thread, so that Stop or a deadline really ends it."""

import asyncio
import threading
from collections.abc import Awaitable
from typing import TypeVar

from react_ui.tools.tool import ToolError

T = TypeVar("T")

_POLL_SECONDS = 0.05


async def unless_cancelled(work: Awaitable[T], *signals: threading.Event) -> T:
    task = asyncio.ensure_future(work)
    while not task.done():
        if any(signal.is_set() for signal in signals):
            task.cancel()
            await asyncio.wait([task])
            raise ToolError("The tool was stopped.")
        await asyncio.wait([task], timeout=_POLL_SECONDS)
    return task.result()


def finish(work: Awaitable[T], cancelled: threading.Event, seconds: float | None = None) -> T:
    """Raises TimeoutError after `seconds`."""

    async def limited() -> T:
        async with asyncio.timeout(seconds):
            return await work

    # Not asyncio.run, which would wait for a stuck name lookup in the loop's thread pool.
    loop = asyncio.new_event_loop()
    try:
        return loop.run_until_complete(unless_cancelled(limited(), cancelled))
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()
