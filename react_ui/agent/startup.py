"""Config -> the model and the tools, for the page and the terminal alike."""

from collections.abc import Sequence

from react_ui.config import Config
from react_ui.models.loading import Progress, load_model
from react_ui.models.protocol import Model
from react_ui.tools.builtin import default_tools, file_tools
from react_ui.tools.external.plugins import load_tools
from react_ui.tools.tool import Tool

WEB_TOOLS = ("web_search", "web_extractor")


def model_for(config: Config, progress: Progress | None = None) -> Model:
    from react_ui.models.sharing.zero_gpu import load_on_zero_gpu, on_zero_gpu

    if config.base_url:
        from react_ui.models.server import ServerModel

        key = config.api_key.get_secret_value() if config.api_key else None
        return ServerModel(config.base_url, config.model, key, config.context_tokens)

    def load() -> Model:
        return load_model(
            config.model,
            context_tokens=config.context_tokens,
            precision=config.precision,
            progress=progress,
        )

    return load_on_zero_gpu(load) if on_zero_gpu() else load()


def tools_for(config: Config) -> list[Tool]:
    """All that a visitor may tick."""
    from react_ui.tools.web.web_extractor import web_extractor
    from react_ui.tools.web.web_search import make_web_search

    tools = [*default_tools(), *file_tools(), make_web_search(config.contact), web_extractor]
    if config.image_model:
        from react_ui.tools.web.image_gen import make_image_gen

        tools.append(make_image_gen(config.image_model))
    for path in config.tools:
        tools += load_tools(path)
    for server in config.mcp:
        from react_ui.tools.mcp import mcp_tools

        tools += mcp_tools(server)
    return tools


def tools_on_at_start(config: Config, tools: Sequence[Tool]) -> tuple[str, ...]:
    return tuple(tool.name for tool in tools if config.web or tool.name not in WEB_TOOLS)
