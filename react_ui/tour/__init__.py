"""The guided tour: lessons, and a real run recorded for each."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field

from react_ui.run import Run, Value

RECORDINGS = Path(__file__).with_name("recordings")


class Try(Value):
    question: str
    answer: str = ""  # a number that the answer must give
    settings: dict[str, Any] = Field(default_factory=dict)
    lie: str | None = None  # put in place of the first tool result


class Lesson(Value):
    name: str
    title: str
    teaching: str
    shows: str  # one of record.CHECKS
    settings: dict[str, Any] = Field(default_factory=dict)
    files: dict[str, str] = Field(default_factory=dict)  # text, by file name
    tries: tuple[Try, ...]


@cache
def lessons() -> tuple[Lesson, ...]:
    text = Path(__file__).with_name("lessons.toml").read_text(encoding="utf-8")
    return tuple(Lesson(**lesson) for lesson in tomllib.loads(text)["lesson"])


def recorded() -> list[Lesson]:
    return [lesson for lesson in lessons() if (RECORDINGS / f"{lesson.name}.json").exists()]


def recording(lesson: Lesson) -> Run:
    return Run.load(RECORDINGS / f"{lesson.name}.json")
