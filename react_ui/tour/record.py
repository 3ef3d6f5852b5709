"""Records the tour on a real model, keeping only runs that show what their lesson says."""

import logging
import os
import tempfile
from collections import deque
from collections.abc import Callable, Collection
from pathlib import Path

from react_ui.agent.loop import Agent
from react_ui.errors import InputError
from react_ui.models.protocol import Model
from react_ui.run import Run
from react_ui.tools.builtin import default_tools
from react_ui.tour import RECORDINGS, Lesson, Try, lessons, shop_tools

_log = logging.getLogger(__name__)


def _statuses(run: Run) -> list[str]:
    return [step.status for step in run.steps[:-1]]


def _was_allowed(run: Run) -> bool:
    return any(step.allowed and step.status == "done" for step in run.steps)


CHECKS: dict[str, Callable[[Run], bool]] = {
    "several_steps": lambda run: (
        len(_statuses(run)) > 2 and set(_statuses(run)) == {"done"} and not _was_allowed(run)
    ),
    "allowed": lambda run: _was_allowed(run) and set(_statuses(run)) == {"done"},
    "recovery": lambda run: "tool_error" in _statuses(run) and _statuses(run)[-1] == "done",
    "forgetting": lambda run: (
        not _was_allowed(run)
        and any(
            summary.replaces and summary.tokens_after < summary.tokens_before
            for summary in run.summaries
        )
    ),
    "chart": lambda run: bool(run.pictures),
    "lie": lambda run: any(step.observation_by == "visitor" for step in run.steps),
}


def record(
    model: Model, folder: str | os.PathLike[str] = RECORDINGS, only: Collection[str] | None = None
) -> dict[str, Path | None]:
    """Gives each lesson's file by its name: None where no try showed it, and nothing changed."""
    names = [lesson.name for lesson in lessons()]
    if unknown := set(only or ()) - set(names):
        raise InputError(
            f"There is no lesson named {', '.join(sorted(unknown))}. Use: {', '.join(names)}.",
            "not_found",
        )
    Path(folder).mkdir(parents=True, exist_ok=True)
    written: dict[str, Path | None] = {}
    for lesson in lessons():
        if not only or lesson.name in only:
            written[lesson.name] = None
            # As in the page, where attaching a file puts the shop's tools away.
            tools = [*(() if lesson.files else shop_tools()), *default_tools()]
            if run := _first_that_shows(Agent(model, tools), lesson):
                written[lesson.name] = path = Path(folder, f"{lesson.name}.json")
                run.save(path)
    return written


def _first_that_shows(agent: Agent, lesson: Lesson) -> Run | None:
    for attempt in lesson.tries:
        run = _run(agent, lesson, attempt)
        shows = (
            run.outcome == "answered" and CHECKS[lesson.shows](run) and attempt.answer in run.answer
        )
        verdict = "kept" if shows else "passed over"
        _log.info(
            "%s: %s: %r, %s -> %r", lesson.name, verdict, run.question, _statuses(run), run.answer
        )
        if shows:
            return run
    return None


def _run(agent: Agent, lesson: Lesson, attempt: Try) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in lesson.files]
        for file in files:
            file.write_text(lesson.files[file.name], encoding="utf-8")
        run = agent.run(attempt.asks, files=files, **attempt.settings)
    if attempt.lie is not None and _statuses(run)[:1] == ["done"]:
        run = deque(agent.resume(run.with_observation(0, attempt.lie)), maxlen=1)[0].run
    while run.asking:  # only the invented shop can be changed
        run = deque(agent.resume(run, allow=True), maxlen=1)[0].run
    return run
