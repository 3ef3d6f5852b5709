"""What there is to show: a practice shop, its missions, and lessons with a real run of each."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field

from react_ui.run import Run
from react_ui.tools.external.plugins import as_tool
from react_ui.tools.tool import Tool
from react_ui.tour import shop
from react_ui.values import Value

RECORDINGS = Path(__file__).with_name("recordings")


class Mission(Value):
    label: str
    question: str


class Try(Value):
    mission: str | None = None  # by its label
    question: str | None = None
    answer: str = ""  # what the answer must hold
    settings: dict[str, Any] = Field(default_factory=dict)
    lie: str | None = None  # put in place of the first tool result

    @property
    def asks(self) -> str:
        return self.question or next(
            each.question for each in missions() if each.label == self.mission
        )


class Lesson(Value):
    name: str
    title: str
    teaching: str
    shows: str  # one of record.CHECKS
    files: dict[str, str] = Field(default_factory=dict)  # text, by file name
    tries: tuple[Try, ...]


@cache
def shop_tools() -> tuple[Tool, ...]:
    functions = (shop.find_order, shop.read_order, shop.track_parcel, shop.check_stock)
    return tuple(map(as_tool, (*functions, shop.read_policy, shop.refund)))


@cache
def missions() -> tuple[Mission, ...]:
    return tuple(Mission(**mission) for mission in _entries("mission"))


@cache
def lessons() -> tuple[Lesson, ...]:
    return tuple(Lesson(**lesson) for lesson in _entries("lesson"))


def _entries(kind: str) -> Any:
    return tomllib.loads(Path(__file__).with_name(f"{kind}s.toml").read_text(encoding="utf-8"))[
        kind
    ]


def recorded() -> list[Lesson]:
    return [lesson for lesson in lessons() if (RECORDINGS / f"{lesson.name}.json").exists()]


def recording(lesson: Lesson) -> Run:
    return Run.load(RECORDINGS / f"{lesson.name}.json")
