"""Runs ReAct UI and its peers on the same model and questions, one after another."""

import argparse
import gc
import random
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

from react_ui import Agent, load_model
from react_ui.cli.evaluation.cases import Case, read_cases
from react_ui.cli.evaluation.results import Attempt, attempt, evaluate
from react_ui.models.loading import CPU_MODEL
from react_ui.models.protocol import Model

Solver = Callable[[Case], Attempt]
PEERS = ("llama.cpp", "no-tools", "smolagents", "qwen-agent")
SLOW = ("smolagents", "qwen-agent")


def on_our_agent(model: Model, **settings: object) -> Solver:
    agent = Agent(model)
    agent.warm(**settings)
    return partial(attempt, agent, **settings)


def solver(name: str, options: argparse.Namespace) -> Solver:
    if name == "smolagents":
        from on_smolagents import solver as make

        return make(options.model)
    if name == "qwen-agent":
        from on_qwen_agent import solver as make

        return make(options.model)
    if name == "llama.cpp":
        from on_llama_cpp import LlamaCppModel

        return on_our_agent(LlamaCppModel(options.gguf))
    return on_our_agent(load_model(options.model), tools=() if name == "no-tools" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, metavar="FILE.jsonl")
    parser.add_argument("--model", default=CPU_MODEL)
    parser.add_argument("--gguf", help="The same model in Q8_0, for llama.cpp.")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--sample", type=int, default=30)
    parser.add_argument("--slow-sample", type=int, default=5, help=f"For {' and '.join(SLOW)}.")
    parser.add_argument("--results", type=Path, default=Path("peers.results.jsonl"))
    options = parser.parse_args()
    if "llama.cpp" in options.peers and not options.gguf:
        parser.error("llama.cpp needs --gguf")

    cases = [case for path in options.sets for case in read_cases(path)]
    cases = [case for case in cases if not (case.files or case.earlier)]
    random.Random(0).shuffle(cases)

    def measure(name: str, count: int) -> list[tuple[bool, float]]:
        gc.collect()
        setup = f"{name} {options.model}"
        results = evaluate(cases[:count], solver(name, options), setup, options.results)
        return [(result.right, result.seconds) for result in results]

    def summed(results: list[tuple[bool, float]]) -> tuple[str, float]:
        rights, seconds = zip(*results, strict=True)
        return f"{sum(rights)}/{len(rights)}", statistics.median(seconds)

    ours = measure("react-ui", options.sample)
    print("| Peer | Right | Median | ReAct UI on the same questions | Ratio |\n" + "|---" * 5 + "|")
    for name in options.peers:
        theirs = measure(name, min(len(ours), options.slow_sample if name in SLOW else len(ours)))
        (right, seconds), (we_right, we_took) = summed(theirs), summed(ours[: len(theirs)])
        row = [name, right, f"{seconds:.1f} s", f"{we_right}, {we_took:.1f} s"]
        print(f"| {' | '.join(row)} | {seconds / we_took:.1f} |", flush=True)


if __name__ == "__main__":
    main()
