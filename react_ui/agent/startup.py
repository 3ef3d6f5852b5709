"""Config -> the model and the tools, for the page and the terminal alike."""

import dataclasses
import itertools
import logging
from collections.abc import Sequence

from react_ui.config import Config
from react_ui.errors import InputError
from react_ui.models.loading import load_model
from react_ui.models.progress import Progress
from react_ui.models.protocol import Model
from react_ui.tools.builtin import default_tools, file_tools
from react_ui.tools.external.plugins import load_tools
from react_ui.tools.tool import Tool

_log = logging.getLogger(__name__)


def model_for(config: Config, progress: Progress | None = None) -> Model:
    from react_ui.models.sharing.zero_gpu import load_on_zero_gpu, on_zero_gpu, start_without_a_gpu

    if config.base_url:
        from react_ui.models.server import ServerModel

        if on_zero_gpu():
            start_without_a_gpu()
        return ServerModel(config.base_url, config.model, _key(config), config.context_tokens)

    def load() -> Model:
        return load_model(
            config.model,
            context_tokens=config.context_tokens,
            precision=config.precision,
            device=config.device,
            progress=progress,
        )

    return load_on_zero_gpu(load) if on_zero_gpu() else load()


def other_models(config: Config) -> list[str]:
    """Those that a visitor may pick besides the main one."""
    if "*" not in config.other_model:
        return list(config.other_model)
    if not config.base_url:
        raise InputError("--other-model '*' lists a server's models, so it needs --base-url.")
    from react_ui.models.server import list_models

    return list_models(config.base_url, _key(config))


def _key(config: Config) -> str | None:
    return config.api_key.get_secret_value() if config.api_key else None


def tools_for(config: Config) -> list[Tool]:
    """All that a visitor may tick."""
    from react_ui.tools.web.web_extractor import web_extractor
    from react_ui.tools.web.web_search import make_web_search

    tools = [*default_tools(), *file_tools(), make_web_search(config.contact), web_extractor]
    if config.image_model:
        from react_ui.tools.web.image_gen import make_image_gen

        tools.append(make_image_gen(config.image_model))
    owners = {tool.name: "ReAct UI" for tool in tools}
    for path in config.tools:
        for tool in load_tools(path):
            if tool.name in owners:
                raise InputError(
                    f"{path} has a tool named {tool.name}, and so has {owners[tool.name]}."
                    " Rename it.",
                    "name_taken",
                )
            owners[tool.name] = path
            tools.append(tool)
    for server in config.mcp:
        from react_ui.tools.mcp import mcp_tools

        for tool in mcp_tools(server):
            tools.append(_under_a_free_name(tool, {each.name for each in tools}))
    return tools


def _under_a_free_name(tool: Tool, taken: set[str]) -> Tool:
    """A server's tools are not the operator's to rename, so a clash there is no error."""
    if tool.name not in taken:
        return tool
    numbered = (f"{tool.name}_{number}" for number in itertools.count(2))
    name = next(each for each in numbered if each not in taken)
    _log.warning("Two tools are named %s, so the MCP server's is offered as %s.", tool.name, name)
    return dataclasses.replace(tool, name=name)


def tools_on_at_start(config: Config, tools: Sequence[Tool]) -> tuple[str, ...]:
    return tuple(tool.name for tool in tools if config.web or not tool.browses_web)
