"""Made-up examples for the system prompt, written out in the dialect in use."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files

from react_ui.dialects.formats import Dialect
from react_ui.dialects.turn import NO_ACTION, OBSERVATION_LABEL, write_action, write_answer
from react_ui.run import Step
from react_ui.tools.external.foreign import tool_from_schema
from react_ui.tools.tool import Tool, any_looks_up
from react_ui.values import Value


class Example(Value):
    question: str
    steps: tuple[Step, ...]
    needs: tuple[str, ...] = ()  # it is shown only when these tools are on offer
    with_look_ups: bool | None = None  # only with, or only without, a tool that looks things up

    def suits(self, tools: Mapping[str, Tool]) -> bool:
        return set(self.needs) <= set(tools) and self.with_look_ups in (None, any_looks_up(tools))


def suitable_examples(names: Sequence[str], tools: Mapping[str, Tool]) -> list[Example]:
    return [_examples()[name] for name in names if _examples()[name].suits(tools)]


def examples_for(names: Sequence[str], dialect: Dialect, tools: Mapping[str, Tool]) -> list[str]:
    return ["\n".join(_lines(each, dialect, tools)) for each in suitable_examples(names, tools)]


def _lines(example: Example, dialect: Dialect, tools: Mapping[str, Tool]) -> Iterator[str]:
    yield f"User: {example.question}"
    for step in example.steps:
        if step.tool:
            tool = tools[step.tool] if step.tool in example.needs else _made_up(step.tool, step)
            yield write_action(dialect, tool, step.arguments, step.thought)
            yield f"{OBSERVATION_LABEL} {step.observation}"
        else:
            # A small model begins an action out of habit. Shown no way out, it runs Python to chat.
            # With tools that look things up, it would take that way in the middle of an errand.
            way_out = (
                f"\n{NO_ACTION}" if len(example.steps) == 1 and not any_looks_up(tools) else ""
            )
            yield write_answer(step.answer or "", step.thought + way_out)


def _made_up(name: str, step: Step) -> Tool:
    schema = {"properties": {parameter: {"type": "string"} for parameter in step.arguments}}
    return tool_from_schema(name, "", schema, lambda arguments, context: None)


@cache
def _examples() -> dict[str, Example]:
    text = files("react_ui.prompt").joinpath("examples.toml").read_text(encoding="utf-8")
    return {name: Example(**entry) for name, entry in tomllib.loads(text).items()}
