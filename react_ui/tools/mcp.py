"""An MCP server's tools, through the official SDK, over one connection that stays open."""

import atexit
import contextlib
import functools
import importlib.util
import json
import os
import re
import shlex
import sys
import threading
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import ValidationError

from react_ui.errors import InputError
from react_ui.run import Picture
from react_ui.tools.awaiting import unless_cancelled
from react_ui.tools.external.foreign import tool_from_schema
from react_ui.tools.tool import Arguments, Tool, ToolContext, ToolError, ToolResult

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal
    from mcp import ClientSession, types

START_SECONDS = 60  # npx and uvx download the server first


def mcp_tools(command_or_url: str) -> list[Tool]:
    if importlib.util.find_spec("mcp") is None:
        raise InputError("MCP servers need an extra package: pip install 'react-ui[mcp]'.")
    server = _Server(command_or_url.strip())
    try:
        server.connect()
    except ToolError as error:
        raise InputError(str(error)) from None
    atexit.register(server.close)
    return [
        tool_from_schema(
            each.name,
            each.description or "",
            each.inputSchema,
            functools.partial(server.call, each.name),
        )
        for each in server.listed
    ]


class _Connection(NamedTuple):
    portal: "BlockingPortal"
    session: "ClientSession"
    broken: threading.Event  # over HTTP the SDK leaves a call waiting when its transport fails


class _Server:
    def __init__(self, address: str) -> None:
        self.listed: list[types.Tool] = []
        self._address = address
        self._is_url = address.startswith(("http://", "https://"))
        self._variables, self._command = ({}, []) if self._is_url else _split_command(address)
        # Arguments and URLs may hold keys, so messages give only this.
        self._name = urlsplit(address).hostname if self._is_url else self._command[0]
        self._lock = threading.RLock()
        self._open: _Connection | None = None
        self._resources = contextlib.ExitStack()

    def connect(self) -> _Connection:
        from anyio.from_thread import start_blocking_portal

        with self._lock:
            if self._open is None:
                try:
                    portal = self._resources.enter_context(start_blocking_portal())
                    broken = threading.Event()
                    session = portal.wrap_async_context_manager(self._session(broken))
                    self._open = _Connection(portal, self._resources.enter_context(session), broken)
                except Exception as error:
                    self.close()
                    raise ToolError(
                        f"Could not start or reach the MCP server {self._name}: {_cause(error)}."
                    ) from None
            return self._open

    def close(self) -> None:
        # A server that has died fails again as it is closed.
        with self._lock, contextlib.suppress(Exception):
            self._open = None
            self._resources.close()

    def call(self, name: str, arguments: Arguments, context: ToolContext) -> ToolResult:
        connection = self.connect()
        try:
            request = connection.session.call_tool(name, arguments)
            result = connection.portal.call(
                unless_cancelled, request, context.cancelled, connection.broken
            )
        except Exception as error:
            if context.cancelled.is_set():
                raise
            if not (connection.broken.is_set() or _is_disconnection(error)):
                raise ToolError(_cause(error)) from None
            with self._lock:
                if self._open is connection:
                    self.close()
            raise ToolError("The tool's server stopped. Try once more.") from None
        return _as_result(result)

    @contextlib.asynccontextmanager
    async def _session(self, broken: threading.Event) -> "AsyncIterator[ClientSession]":
        import anyio
        from mcp import ClientSession, types

        async with self._transport() as streams, ClientSession(*streams[:2]) as session:
            with anyio.fail_after(START_SECONDS):
                await session.initialize()
                page = await session.list_tools()
                self.listed = page.tools
                while page.nextCursor:
                    further = types.PaginatedRequestParams(cursor=page.nextCursor)
                    page = await session.list_tools(params=further)
                    self.listed += page.tools
            try:
                yield session
            finally:
                broken.set()

    def _transport(self) -> contextlib.AbstractAsyncContextManager[Any]:
        from mcp import StdioServerParameters, stdio_client
        from mcp.client.sse import sse_client
        from mcp.client.streamable_http import streamable_http_client

        if not self._is_url:
            program, *arguments = self._command
            server = StdioServerParameters(command=program, args=arguments, env=self._variables)
            return stdio_client(server, errlog=sys.__stderr__ or sys.stderr)
        if urlsplit(self._address).path.rstrip("/").endswith("/sse"):
            return sse_client(self._address)
        return streamable_http_client(self._address)


def _split_command(command: str) -> tuple[dict[str, str], list[str]]:
    """Leading NAME=value words are variables for the server, as in a shell."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"The MCP server's command cannot be read: {error}.") from None
    variables = {}
    while words and (assignment := re.fullmatch(r"(\w+)=(.*)", words[0])):
        variables[assignment[1]] = assignment[2]
        del words[0]
    if not words:
        raise InputError("Give the MCP server's command or URL.")
    return variables, words


def _is_disconnection(error: Exception) -> bool:
    import anyio
    from mcp import McpError

    if isinstance(error, McpError):  # the second is the SDK's word for a restarted HTTP server
        return error.error.message in ("Connection closed", "Session terminated")
    return isinstance(error, anyio.ClosedResourceError | anyio.BrokenResourceError)


def _cause(error: BaseException) -> str:
    import httpx

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"it did not answer in {START_SECONDS} s"
    if isinstance(error, httpx.HTTPStatusError):
        return f"HTTP {error.response.status_code}"
    return str(error) or "Connection closed"


def _as_result(result: "types.CallToolResult") -> ToolResult:
    texts, pictures = [], []
    for part in result.content:
        text = getattr(getattr(part, "resource", part), "text", None)
        if part.type == "image" and (picture := _as_picture(part)):
            pictures.append(picture)
            text = "A picture, which the user can see."
        elif part.type == "resource_link":
            text = f"{part.name}: {part.uri}"
        texts.append(f"[{part.type} that cannot be shown]" if text is None else text)
    if not texts and result.structuredContent is not None:
        texts.append(json.dumps(result.structuredContent, ensure_ascii=False))
    if result.isError:
        raise ToolError("\n".join(texts) or "The tool failed.")
    return ToolResult("\n".join(texts) or "Done.", pictures=tuple(pictures))


def _as_picture(part: "types.ImageContent") -> Picture | None:
    fields = {"media_type": part.mimeType, "base64": part.data, "caption": "The tool's picture"}
    try:
        return Picture.model_validate(fields)
    except ValidationError:
        return None
