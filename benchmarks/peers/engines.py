"""The same agent on our engine and on llama.cpp, in time a token written, reading included.

.venv/bin/python benchmarks/peers/engines.py SET.jsonl MODEL-Q8_0.gguf MODEL-Q4_K_M.gguf
"""

import argparse
from pathlib import Path

from on_llama_cpp import LlamaCppModel

from react_ui import Agent, load_model
from react_ui.cli.evaluation.cases import Case, read_cases
from react_ui.cli.evaluation.results import attempt
from react_ui.models.protocol import Model
from react_ui.profiles import DEFAULT_MODEL
from react_ui.settings import Settings


def measure(model: Model, cases: list[Case]) -> tuple[str, float]:
    agent = Agent(model, cases[0].own_tools())
    agent.warm()
    tries = [attempt(agent, case) for case in cases]
    right = sum(map(Case.accepts, cases, tries, [Settings().today()] * len(cases)))
    tokens, seconds = sum(each.tokens for each in tries), sum(each.seconds for each in tries)
    return f"{right}/{len(cases)} | {tokens} | {seconds:.0f}", 1000 * seconds / tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("ggufs", nargs="+", help="The same model, for llama.cpp.")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--limit", type=int, default=4)
    options = parser.parse_args()
    cases = read_cases(options.questions)[: options.limit]

    print("| Engine | Right | Tokens | Seconds | ms a token | Ratio |\n" + "|---" * 6 + "|")
    row, ours = measure(load_model(options.model), cases)
    print(f"| Ours | {row} | {ours:.0f} | |", flush=True)
    for gguf in options.ggufs:
        row, theirs = measure(LlamaCppModel(gguf, options.model), cases)
        print(f"| {Path(gguf).stem} | {row} | {theirs:.0f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
