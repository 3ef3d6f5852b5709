"""An MCP server's tools, through the official SDK, over one connection that stays open."""

import atexit
import contextlib
import dataclasses
import functools
import json
import logging
import os
import re
import shlex
import sys
import threading
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import ValidationError

from react_ui.addresses import is_loopback
from react_ui.errors import InputError, explain_invalid
from react_ui.run import Picture
from react_ui.tools.awaiting import unless_cancelled
from react_ui.tools.external.foreign import tool_from_schema
from react_ui.tools.tool import Arguments, Tool, ToolContext, ToolError, ToolResult

if TYPE_CHECKING:
    import httpx
    from anyio.from_thread import BlockingPortal
    from mcp import ClientSession, types

START_SECONDS = 60  # npx and uvx download the server first
_SECONDS_OF_SILENCE = 300  # a server holds its stream open between messages
_URL = ("http://", "https://")

_log = logging.getLogger(__name__)


def mcp_tools(command_or_url: str) -> list[Tool]:
    """Leading NAME=value words are variables for a command, and headers for a URL."""
    from mcp import types

    server = _Server(command_or_url.strip())
    try:
        server.connect()
    except ToolError as error:
        raise InputError(str(error), "unavailable") from None
    atexit.register(server.close)
    tools = []
    for entry in server.listed:
        try:
            tools.append(_as_tool(types.Tool.model_validate(entry), server))
        except ValidationError as error:
            name = entry.get("name") if isinstance(entry, dict) else entry
            fault = explain_invalid(error)
            _log.warning(
                "The tool %r of the MCP server %s is left out: %s", name, server.name, fault
            )
    return tools


def _as_tool(listed: "types.Tool", server: "_Server") -> Tool:
    """Only a hint that is given counts. By the protocol's defaults, every tool would ask."""
    hints = listed.annotations.model_dump(exclude_none=True) if listed.annotations else {}
    call = functools.partial(server.call, listed.name)
    return dataclasses.replace(
        tool_from_schema(listed.name, listed.description or "", listed.inputSchema, call),
        changes_things=not hints.get("readOnlyHint", not hints.get("destructiveHint")),
        leaves_machine=server.is_remote or hints.get("openWorldHint", False),
    )


class _Connection(NamedTuple):
    portal: "BlockingPortal"
    session: "ClientSession"
    broken: threading.Event  # over HTTP the SDK leaves a call waiting when its transport fails


class _Server:
    def __init__(self, address: str) -> None:
        self.listed: list[Any] = []  # as they came, so that a faulty one costs only itself
        self._settings, self._words = _split_address(address)
        self._url = self._words[0] if self._words[0].startswith(_URL) else None
        # Arguments and URLs may hold keys, so messages give only this.
        self.name = urlsplit(self._url).hostname if self._url else self._words[0]
        self.is_remote = self._url is not None and not is_loopback(self._url)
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
                        f"Could not start or reach the MCP server {self.name}: {_cause(error)}."
                    ) from None
            return self._open

    def close(self) -> None:
        # A server that has died fails again as it is closed.
        with self._lock, contextlib.suppress(Exception):
            self._open = None
            self._resources.close()

    def call(self, name: str, arguments: Arguments, context: ToolContext) -> ToolResult:
        from mcp import types

        connection = self.connect()
        try:
            # Not call_tool, which lists the tools again and fails if any one of them is faulty.
            wanted = types.CallToolRequestParams(name=name, arguments=arguments)
            request = connection.session.send_request(
                types.ClientRequest(types.CallToolRequest(params=wanted)), types.CallToolResult
            )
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
        from mcp import ClientSession

        async with self._transport() as streams, ClientSession(*streams[:2]) as session:
            with anyio.fail_after(START_SECONDS):
                await session.initialize()
                self.listed = await _list_tools(session)
            try:
                yield session
            finally:
                broken.set()

    @contextlib.asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        from mcp import StdioServerParameters, stdio_client
        from mcp.client.sse import sse_client
        from mcp.client.streamable_http import streamable_http_client

        transport: contextlib.AbstractAsyncContextManager[Any]
        async with contextlib.AsyncExitStack() as opened:
            if self._url is None:
                program, *arguments = self._words
                server = StdioServerParameters(command=program, args=arguments, env=self._settings)
                transport = stdio_client(server, errlog=sys.__stderr__ or sys.stderr)
            elif urlsplit(self._url).path.rstrip("/").endswith("/sse"):
                transport = sse_client(self._url, httpx_client_factory=self._http_client)
            else:
                client = await opened.enter_async_context(self._http_client())
                transport = streamable_http_client(self._url, http_client=client)
            yield await opened.enter_async_context(transport)

    def _http_client(self, *_: object, **__: object) -> "httpx.AsyncClient":
        import httpx

        return httpx.AsyncClient(
            headers=self._settings,
            timeout=httpx.Timeout(START_SECONDS, read=_SECONDS_OF_SILENCE),
            # Given a transport, httpx uses no proxy, which must not see what stays on this machine.
            transport=None if self.is_remote else httpx.AsyncHTTPTransport(),
        )


async def _list_tools(session: "ClientSession") -> list[Any]:
    from mcp import types

    listed: list[Any] = []
    further = None
    while True:
        request = types.ClientRequest(types.ListToolsRequest(params=further))
        page = await session.send_request(request, types.PaginatedResult)
        listed += getattr(page, "tools", ())
        if not page.nextCursor:
            return listed
        further = types.PaginatedRequestParams(cursor=page.nextCursor)


def _split_address(address: str) -> tuple[dict[str, str], list[str]]:
    """The leading NAME=value words, as in a shell, and the words of the command or the URL."""
    if address.startswith(_URL):
        return {}, [address]
    try:
        words = shlex.split(address.replace("\\", "\\\\") if os.name == "nt" else address)
    except ValueError as error:
        raise InputError(f"The MCP server's command cannot be read: {error}.") from None
    settings = {}
    while words and (assignment := re.fullmatch(r"([\w-]+)=(.*)", words[0], re.ASCII | re.DOTALL)):
        settings[assignment[1]] = assignment[2]
        del words[0]
    if not words:
        raise InputError("Give the MCP server's command or URL.")
    if words[0].startswith(_URL):
        for name, value in settings.items():  # the client's own refusal would quote the value
            if not (value.isascii() and value.isprintable() and value == value.strip()):
                raise InputError(f"The header {name} may hold only plain ASCII, on one line.")
    return settings, words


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
