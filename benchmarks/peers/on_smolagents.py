"""smolagents' CodeAgent on TransformersModel, held short so that a lost run cannot flatter us."""

import time
from collections.abc import Callable

from smolagents import ActionStep, CodeAgent, LogLevel, TransformersModel

from react_ui.cli.evaluation.cases import Case
from react_ui.cli.evaluation.results import Attempt


def solver(name: str) -> Callable[[Case], Attempt]:
    model = TransformersModel(name, max_new_tokens=250)

    def solve(case: Case) -> Attempt:
        agent = CodeAgent([], model, max_steps=3, verbosity_level=LogLevel.OFF)
        started = time.perf_counter()
        reply = str(agent.run(case.question))
        steps = [step for step in agent.memory.steps if isinstance(step, ActionStep)]
        return Attempt(
            reply=reply,
            seconds=time.perf_counter() - started,
            trace=[str(step.model_output) for step in steps],
        )

    return solve
