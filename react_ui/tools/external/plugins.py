"""Other people's tools: plain functions, LangChain tools, and Python files that hold them."""

import dataclasses
import importlib.util
import inspect
import os
import sys
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from pydantic import PydanticUserError

from react_ui.errors import InputError
from react_ui.tools.awaiting import finish
from react_ui.tools.external.foreign import tool_from_schema
from react_ui.tools.tool import Arguments, Tool, ToolContext, make_tool


def as_tool(thing: object) -> Tool:
    """Takes a Tool, a typed function (sync or async) or a LangChain tool."""
    if isinstance(thing, Tool):
        return thing
    if _is_langchain_tool(thing):
        return _from_langchain(thing)
    name = getattr(thing, "__name__", "")
    if not callable(thing) or inspect.isclass(thing) or not name.isidentifier():
        raise InputError(f"A tool must be a named function or a LangChain tool, unlike {thing!r}.")
    try:
        return _stoppable(make_tool(thing))
    except (NameError, TypeError, ValueError, PydanticUserError) as error:
        if isinstance(error, InputError):
            raise
        cause = str(error).split(". ")[0]
        raise InputError(
            f"The parameters of the tool {name} must have types that JSON can hold: {cause}."
        ) from None


def load_tools(path: str | os.PathLike[str]) -> list[Tool]:
    """The public functions that a Python file defines, and the tools in it; or its `__all__`."""
    file = Path(path).expanduser().resolve()
    if not file.is_file():
        raise InputError(f"There is no tools file at {path}.", "not_found")
    names = _run_file(file)
    if "__all__" in names:
        things = [names.get(name, name) for name in names["__all__"]]
    else:
        things = [
            thing
            for name, thing in names.items()
            if not name.startswith("_") and _is_offered(thing, names["__name__"])
        ]
    if not things:
        raise InputError(f"{path} defines no public function to use as a tool.", "empty")
    return [as_tool(thing) for thing in {id(thing): thing for thing in things}.values()]


def _run_file(file: Path) -> dict[str, Any]:
    name = f"react_ui_plugin_{file.stem}"
    loader = SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # it may import its neighbours, as a script can
    try:
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {each.lineno}" for each in frames if each.filename == str(file)]
        where = f"{file.name}{lines[-1] if lines else ''}"
        raise InputError(
            f"Could not load {where}: {type(error).__name__}: {error}", "unreadable"
        ) from error
    return vars(module)


def _is_offered(thing: object, module: str) -> bool:
    if isinstance(thing, Tool) or _is_langchain_tool(thing):
        return True
    function = inspect.unwrap(thing) if callable(thing) else None
    return (
        inspect.isfunction(function)
        and function.__module__ == module
        and function.__name__ != "main"
    )


def _is_langchain_tool(thing: object) -> bool:
    return not inspect.isclass(thing) and all(
        hasattr(type(thing), name) for name in ("tool_call_schema", "ainvoke")
    )


def _from_langchain(tool: Any) -> Tool:
    described = tool.tool_call_schema
    schema = described if isinstance(described, dict) else described.model_json_schema()
    if tool.args_schema is None:  # that schema would then list LangChain's own parameters too
        required = [name for name, each in tool.args.items() if "default" not in each]
        schema = {**schema, "properties": tool.args, "required": required}

    def call(arguments: Arguments, context: ToolContext) -> object:
        return tool.ainvoke(arguments)  # runs a sync tool too

    return _stoppable(tool_from_schema(tool.name, tool.description, schema, call))


def _stoppable(tool: Tool) -> Tool:
    """Stop cancels an async tool. A plain one cannot be interrupted, and is left to finish."""

    def call(arguments: Arguments, context: ToolContext) -> object:
        value = tool.call(arguments, context)
        return finish(value, context.cancelled) if inspect.isawaitable(value) else value

    return dataclasses.replace(tool, call=call)
