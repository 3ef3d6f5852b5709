"""Worked examples, shown to the model as earlier conversation and chosen to suit its tools."""

import tomllib
from collections.abc import Collection
from functools import cache
from importlib.resources import files

from react_ui.run import Run


def examples_for(tools: Collection[str]) -> list[Run]:
    offered = set(tools)
    return [
        example
        for example, unless in _examples()
        if offered and offered >= set(example.tools) and not offered & unless
    ]


@cache
def _examples() -> list[tuple[Run, set[str]]]:
    text = files("react_ui.prompt").joinpath("examples.toml").read_text(encoding="utf-8")
    examples = []
    for entry in tomllib.loads(text)["example"]:
        unless = set(entry.pop("unless", ()))
        used = [step["tool"] for step in entry["steps"] if "tool" in step]
        examples.append((Run(**entry, tools=tuple(used)), unless))
    return examples
