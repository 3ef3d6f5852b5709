"""Runs cases, keeps each result as it comes, and sums them up."""

import math
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from tqdm import tqdm

from react_ui.agent.loop import Agent
from react_ui.cli.evaluation.cases import Case
from react_ui.errors import InputError, ModelError
from react_ui.run import Run


class Attempt(BaseModel):
    reply: str
    used_tool: bool = False
    malformed: int = 0
    tokens: int = 0
    seconds: float
    trace: list[str] = []


class Result(Attempt):
    case: Case
    setup: str  # the model and settings, so that a changed one does not resume
    right: bool


def attempt(agent: Agent, case: Case, **settings: Any) -> Attempt:
    """Only the last question is timed, with the reading of its files."""
    history: list[Run] = []
    for question in (*case.earlier, case.question):
        started = time.perf_counter()
        files = () if history else case.files
        history.append(agent.run(question, history=tuple(history), files=files, **settings))
        if history[-1].outcome == "failed":  # not the model's answer, so not to be scored
            raise ModelError(f"{case.id}: {history[-1].error}")
    run = history[-1]
    return Attempt(
        reply=run.answer,
        used_tool=any(step.tool for step in run.steps),
        malformed=sum(step.status == "malformed" for step in run.steps),
        tokens=sum(step.tokens for step in run.steps),
        seconds=time.perf_counter() - started,
        trace=[text for step in run.steps for text in (step.text, step.observation) if text],
    )


def evaluate(
    cases: Sequence[Case], solve: Callable[[Case], Attempt], setup: str, log: Path
) -> list[Result]:
    """Adds each result to `log`, and skips the cases that it already holds for this setup."""
    known = {result.case: result for result in _read(log) if result.setup == setup}
    waiting = [case for case in cases if case not in known]
    with log.open("a", encoding="utf-8") as file:
        for case in tqdm(waiting, initial=len(cases) - len(waiting), total=len(cases)):
            tried = solve(case)
            right = case.accepts(tried.reply, tried.used_tool)
            known[case] = Result(**dict(tried), case=case, setup=setup, right=right)
            print(known[case].model_dump_json(), file=file, flush=True)
    return [known[case] for case in cases]


def _read(log: Path) -> list[Result]:
    if not log.exists():
        return []
    *lines, unfinished = log.read_bytes().split(b"\n")
    try:
        results = [Result.model_validate_json(line) for line in lines if line.strip()]
    except ValidationError:
        results = None
    start = b'{"reply"'
    if results is None or not start.startswith(unfinished[: len(start)]):
        raise InputError(f"{log} holds something other than results. Choose another file.")
    with log.open("r+b") as file:  # a line that a kill cut short
        file.truncate(log.stat().st_size - len(unfinished))
    return results


def interval(right: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    z = statistics.NormalDist().inv_cdf(0.975)
    spread = z * math.sqrt(right * (total - right) / total + z * z / 4)
    middle, scale = right + z * z / 2, total + z * z
    return max((middle - spread) / scale, 0.0), min((middle + spread) / scale, 1.0)


def report(results: Sequence[Result]) -> str:
    right, total = sum(result.right for result in results), len(results)
    low, high = interval(right, total)
    seconds = [result.seconds for result in results]
    return (
        f"Accuracy: {right}/{total} = {right / total:.0%} (95% interval {low:.0%} to {high:.0%})\n"
        f"Malformed steps: {sum(result.malformed for result in results)}\n"
        f"Tokens written: median {statistics.median(result.tokens for result in results):.0f}\n"
        f"Time: median {statistics.median(seconds):.1f} s, total {sum(seconds):.0f} s"
    )
