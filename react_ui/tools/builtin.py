"""The built-in tools."""

from collections.abc import Iterable, Mapping
from functools import cache

from react_ui.errors import InputError
from react_ui.tools.external.plugins import as_tool
from react_ui.tools.files.plot import plot
from react_ui.tools.files.query_table import query_table
from react_ui.tools.files.search_documents import search_documents
from react_ui.tools.maths.calculator import calculator
from react_ui.tools.python.code_interpreter import code_interpreter
from react_ui.tools.tool import Tool


def default_tools() -> list[Tool]:
    """They keep everything on this machine."""
    return [calculator, code_interpreter]


def file_tools() -> list[Tool]:
    return [query_table, plot, search_documents]


@cache
def every_built_in() -> Mapping[str, Tool]:
    """By name, to look up facts about a step's tool, which may no longer be on offer."""
    from react_ui.tools.web.image_gen import make_image_gen
    from react_ui.tools.web.web_extractor import web_extractor
    from react_ui.tools.web.web_search import make_web_search

    online = [make_web_search(), web_extractor, make_image_gen("never called")]
    return {tool.name: tool for tool in [*default_tools(), *file_tools(), *online]}


def with_file_tools(things: Iterable[object]) -> dict[str, Tool]:
    """By name. Each file tool is offered only while a file of its kind is attached."""
    tools: dict[str, Tool] = {}
    for tool in map(as_tool, things):
        if tools.setdefault(tool.name, tool) is not tool:
            raise InputError(f"Two tools are named {tool.name}. Rename one.", "name_taken")
    for tool in file_tools():
        if tools.setdefault(tool.name, tool) is not tool:
            raise InputError(
                f"A built-in tool for files is named {tool.name}. Rename yours.", "name_taken"
            )
    return tools
