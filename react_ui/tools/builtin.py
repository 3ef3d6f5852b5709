"""The built-in tools that keep everything on this machine."""

from react_ui.tools.files.plot import plot
from react_ui.tools.files.query_table import query_table
from react_ui.tools.files.search_documents import search_documents
from react_ui.tools.maths.calculator import calculator
from react_ui.tools.python.code_interpreter import code_interpreter
from react_ui.tools.tool import Tool


def default_tools() -> list[Tool]:
    return [calculator, code_interpreter]


def file_tools() -> list[Tool]:
    return [query_table, plot, search_documents]
