"""A real MCP server. It speaks stdio, unless given a port and a transport."""

import asyncio
import os
import sys

from mcp.server.fastmcp import Context, FastMCP, Image
from mcp.types import ToolAnnotations

port = int(sys.argv[1]) if sys.argv[1:] else 0
server = FastMCP("example", host="127.0.0.1", port=port, log_level="CRITICAL")


@server.tool(name="add-up")
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@server.tool()
def process() -> int:
    return os.getpid()


@server.tool()
def variable(name: str) -> str:
    return os.environ[name]


@server.tool()
def picture() -> Image:
    return Image(data=b"picture", format="png")


@server.tool()
async def wait() -> None:
    await asyncio.sleep(60)


@server.tool()
def crash() -> None:
    os._exit(1)


@server.tool()
def header(name: str, context: Context) -> str:
    return context.request_context.request.headers[name]


for name, hints in {
    "reads": {"readOnlyHint": True, "destructiveHint": True},
    "writes": {"readOnlyHint": False, "destructiveHint": False},
    "destroys": {"destructiveHint": True},
    "searches": {"openWorldHint": True, "destructiveHint": False},
}.items():
    server.add_tool(process, name, annotations=ToolAnnotations(**hints))

server.run(sys.argv[2] if port else "stdio")
