"""Times the waits that are not the model's writing, each against a plain question, in one run.

.venv/bin/python benchmarks/waits.py
"""

import tempfile
import time
from contextlib import closing
from pathlib import Path

from react_ui import Agent, Run, Step, load_model
from react_ui.events import Summarised, Waiting, Wrote
from react_ui.tools.builtin import default_tools
from react_ui.tour import missions, shop_tools


def seconds_to(kind, events):
    started = time.perf_counter()
    with closing(events):
        next(event for event in events if isinstance(event, kind))
    return time.perf_counter() - started


def chat(agent, turns):
    """Turns that were not written by the model, so that making them takes no time."""
    runs = []
    for number in range(turns):
        answer = f"Your note {number + 1} is kept."
        step = Step(status="answered", thought="The user gave me a note.", answer=answer)
        question = f"Please remember that box {number + 1} holds {7 * number + 3} screws."
        tools = tuple(tool.name for tool in agent.tools.values() if not tool.needs)
        runs.append(
            Run(question=question, tools=tools, steps=(step,), outcome="answered", answer=answer)
        )
    return runs


def waits(agent):
    yield "A plain question, to its first word", seconds_to(Wrote, agent.stream("What is 17 * 9?"))

    history = chat(agent, 19)
    seconds_to(Wrote, agent.stream(history[-1].question, history=history[:-1]))
    yield "The twentieth question", seconds_to(Wrote, agent.stream("And box 4?", history=history))

    events = agent.stream(missions()[2].question, scratchpad_tokens=500)
    next(event for event in events if isinstance(event, Waiting) and event.on == "summary")
    yield "A whole summary, at a limit of 500 tokens", seconds_to(Summarised, events)

    fewer = tuple(name for name in agent.tools if name != "check_stock")
    yield "One tool unticked", seconds_to(Wrote, agent.stream("What is 13 * 8?", tools=fewer))

    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "stock.csv")).write_text("item,count\nbolts,4\nnuts,9\n")
        events = agent.stream("How many nuts?", files=[file])
        yield "The first table attached", seconds_to(Wrote, events)


def main():
    agent = Agent(load_model(), [*shop_tools(), *default_tools()])
    agent.warm()
    seconds_to(Wrote, agent.stream("Hello!"))
    plain = None
    for name, seconds in waits(agent):
        plain = plain or seconds
        print(f"| {name} | {seconds:.1f} | {seconds / plain:.1f} |", flush=True)


if __name__ == "__main__":
    main()
