"""Runs cases, and keeps each result as it comes."""

import hashlib
import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from tqdm import tqdm

import react_ui
from react_ui.agent.loop import Agent
from react_ui.cli.evaluation.cases import Attempt, Case
from react_ui.cli.permission import to_the_end
from react_ui.errors import InputError, ModelError
from react_ui.events import Decided
from react_ui.run import Run

Solver = Callable[[Case, threading.Event], Attempt]  # the event asks it to stop


class MarkedAttempt(Attempt):
    case: Case
    setup: str  # a digest of all that it depends on, so that it is not reused after a change
    right: bool


def attempt(
    agent: Agent,
    case: Case,
    stop: threading.Event | None = None,
    allowed: Collection[str] = (),
    **settings: Any,
) -> Attempt:
    """Only the last question is timed, with the reading of its files.

    Nobody is there to ask, so a tool that changes things is denied unless it is `allowed`.
    """
    if (tools := case.own_tools()) and settings.get("tools") != ():
        agent, settings = Agent(agent.model, tools, agent.dialect), settings | {"tools": None}
    history: list[Run] = []
    for question in (*case.earlier, case.question):
        started, files = time.perf_counter(), () if history else case.files
        earlier = tuple(history)
        events = agent.stream(question, history=earlier, files=files, stop=stop, **settings)
        events = to_the_end(agent, events, lambda step: step.tool in allowed, earlier, stop)
        with closing(events):
            for event in events:
                if case.call and isinstance(event, Decided):
                    break
        history.append(run := event.run)
        if run.outcome == "failed":  # not the model's answer, so not to be scored
            raise ModelError(f"{case.id}: {run.error}")
    return Attempt(
        reply=run.answer,
        calls=[(step.tool, step.arguments) for step in run.steps if step.tool],
        outcome=run.outcome or "called",
        malformed=sum(step.status == "malformed" for step in run.steps),
        denied=[str(s.tool) for each in history for s in each.steps if s.status == "denied"],
        tokens=sum(step.tokens for step in run.steps),
        seconds=time.perf_counter() - started,
        trace=[text for step in run.steps for text in (step.text, step.observation) if text],
    )


def setup_of(options: object, tool_files: Iterable[str] = ()) -> str:
    """A prompt comes from the app's own files, the options, the tools and today's date."""
    package = Path(react_ui.__file__).parent
    own = sorted(file for file in package.rglob("*") if file.suffix in (".py", ".toml"))
    return _digest(
        f"{options} {date.today()}", [*own, *(Path(each).expanduser() for each in tool_files)]
    )


def evaluate(
    cases: Sequence[Case],
    solve: Solver,
    setup: str,
    log: Path,
    at_once: int = 1,
    today: date | None = None,
) -> list[MarkedAttempt]:
    """Adds each result to `log`, and skips the cases that it already holds for this setup."""
    by_setup = {
        _digest(setup + case.model_dump_json(), filter(None, [*case.files, case.tools])): case
        for case in cases
    }
    known = {result.setup: result for result in _read(log)}
    waiting = [key for key in by_setup if key not in known]
    stop, writing, pool = threading.Event(), threading.Lock(), ThreadPoolExecutor(at_once)

    def score(key: str) -> None:
        tried = solve(by_setup[key], stop)
        if tried.outcome != "stopped":
            right = by_setup[key].accepts(tried, today or date.today())
            known[key] = MarkedAttempt(**dict(tried), case=by_setup[key], setup=key, right=right)
            with writing, log.open("a", encoding="utf-8") as file:
                print(known[key].model_dump_json(), file=file)

    try:
        finished = as_completed([pool.submit(score, key) for key in waiting])
        for done in tqdm(finished, initial=len(cases) - len(waiting), total=len(cases)):
            done.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    return [known[key] for key in by_setup]


def _digest(text: str, files: Iterable[Path]) -> str:
    digest = hashlib.sha256(text.encode())
    for file in files:
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:24]


def _read(log: Path) -> list[MarkedAttempt]:
    if not log.exists():
        return []
    *lines, unfinished = log.read_bytes().split(b"\n")
    try:
        results = [MarkedAttempt.model_validate_json(line) for line in lines if line.strip()]
    except ValidationError:
        results = None
    start = b'{"reply"'
    if results is None or not start.startswith(unfinished[: len(start)]):
        raise InputError(
            f"{log} holds something other than results. Choose another file.", "name_taken"
        )
    with log.open("r+b") as file:  # a line that a kill cut short
        file.truncate(log.stat().st_size - len(unfinished))
    return results
