"""Runs one tool call under its time limit, in a way that the consumer can stop."""

import asyncio
import inspect
import json
import threading
import time
from collections.abc import Generator
from concurrent.futures import Future, wait

from react_ui.tools.tool import Arguments, Tool, ToolContext, ToolError, ToolResult

_POLL_SECONDS = 0.1


def call_tool(
    tool: Tool, arguments: Arguments, context: ToolContext
) -> Generator[ToolResult | None, None, None]:
    """Yields None while the tool works, then its result. Any failure is a result too."""
    reply: Future[ToolResult] = Future()
    # A daemon, because a plug-in that ignores `cancelled` must not keep the program alive.
    threading.Thread(
        target=lambda: reply.set_result(_result_of(tool, arguments, context)),
        name=f"tool-{tool.name}",
        daemon=True,
    ).start()
    deadline = time.monotonic() + tool.seconds
    try:
        while not wait([reply], _POLL_SECONDS).done:
            if time.monotonic() > deadline:
                yield _failure(f"{tool.name} took more than {tool.seconds:g} s and was stopped.")
                return
            yield None
        yield reply.result()
    finally:
        if not reply.done():
            context.cancelled.set()


def _result_of(tool: Tool, arguments: Arguments, context: ToolContext) -> ToolResult:
    try:
        value = tool.call(tool.check(arguments), context)
        if inspect.iscoroutine(value):
            value = asyncio.run(value)
        if isinstance(value, ToolResult):
            return value
        if isinstance(value, dict | list):
            return ToolResult(json.dumps(value, ensure_ascii=False, default=str))
        return ToolResult("Done." if value is None else str(value))
    except ToolError as error:
        return _failure(str(error))
    except (Exception, SystemExit) as error:  # a plug-in may raise anything
        return _failure(f"{type(error).__name__}: {error}")


def _failure(reason: str) -> ToolResult:
    return ToolResult(f"Error: {reason}", failed=True)
