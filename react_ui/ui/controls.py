"""The settings as controls. Labels, help, ranges and defaults all come from Settings."""

from collections.abc import Sequence
from typing import Any

import gradio as gr
from gradio.components import Component
from markupsafe import Markup

from react_ui.explain.markup import button, tag
from react_ui.explain.wording import appearance_of
from react_ui.settings import Settings
from react_ui.tools.tool import Tool
from react_ui.tour import shop_tools

_FIELDS = Settings.model_json_schema()["properties"]
_DIALECTS = {
    "action_input": "Action and input",
    "json": "JSON",
    "call": "Function call",
    "native": "The model's own",
}


def sliders(defaults: Settings) -> dict[str, Component]:
    return {
        "temperature": _slider("temperature", defaults, step=0.05),
        "max_iterations": _slider("max_iterations", defaults, step=1),
        "scratchpad_tokens": _slider(
            "scratchpad_tokens", defaults, step=1, minimum=16, maximum=4096
        ),
    }


def expert_controls(defaults: Settings) -> dict[str, Component]:
    with gr.Row():
        first: dict[str, Component] = {
            "top_p": _slider("top_p", defaults, step=0.05, minimum=0.05),
            "repetition_penalty": _slider("repetition_penalty", defaults, step=0.05),
            "reasoning_tokens": _slider("reasoning_tokens", defaults, step=64),
            # A Number would turn "no seed" into 0.
            "seed": gr.Textbox(**_described("seed", defaults), placeholder="None", max_lines=1),
        }
    with gr.Row():
        dialects = [(_DIALECTS[name], name) for name in _FIELDS["dialect"]["enum"]]
        most = _FIELDS["instructions"]["maxLength"]
        return first | {
            "dialect": gr.Radio(dialects, **_described("dialect", defaults)),
            "instructions": gr.Textbox(**_described("instructions", defaults), max_length=most),
            "constrain": gr.Checkbox(**_described("constrain", defaults)),
        }


def toolbox(tools: Sequence[Tool], ticked: tuple[str, ...]) -> Markup:
    """The script shows a tool only while what it needs is attached."""
    own = [_checkbox(tool, ticked) for tool in tools if tool not in shop_tools()]
    shop = [_checkbox(tool, ticked) for tool in tools if tool in shop_tools()]
    group = shop and tag("span.group", shop, button("Shop data", "shop"))
    return tag("fieldset", tag("legend", _FIELDS["tools"]["title"]), own, group, id="tools")


def _checkbox(tool: Tool, ticked: tuple[str, ...]) -> Markup:
    return tag(
        "label.switch",
        tag("input", type="checkbox", value=tool.name, checked=tool.name in ticked),
        appearance_of(tool.name).name,
        tag("span.aside.online", tag("span", "(sends text off this machine)"))
        if tool.leaves_machine
        else None,
        tag("span.aside", "(asks first)") if tool.changes_things else None,
        title=tool.description,
        data_needs=tool.needs,
        hidden=tool.needs is not None,
    )


def _described(name: str, defaults: Settings) -> dict[str, Any]:
    field = _FIELDS[name]
    return {
        "label": field["title"],
        "info": field["description"],
        "value": getattr(defaults, name),
        "interactive": True,
    }


def _slider(name: str, defaults: Settings, **shown: Any) -> gr.Slider:
    bounds = {bound: _FIELDS[name].get(bound) for bound in ("minimum", "maximum")}
    return gr.Slider(**bounds | shown | _described(name, defaults), buttons=[], min_width=240)
