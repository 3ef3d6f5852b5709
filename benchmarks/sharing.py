"""What sharing costs: eight visitors, five runs of a question, and a busy core.

.venv/bin/python benchmarks/sharing.py [--model NAME]
"""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from react_ui import Agent, load_model
from react_ui.cli.evaluation.cases import read_cases

CASES = read_cases(Path(__file__).with_name("sets") / "festival.jsonl")[:8]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    model = load_model(parser.parse_args().model)
    agent = Agent(model, CASES[0].own_tools())

    def timed(questions, at_once, **settings):
        """One action and the answer, with a cache that holds only the system prompt."""
        tree = model.engine.tree
        tree.tick()
        tree.drop_unused(range(tree.capacity))
        agent.warm()

        def ask(seed, question):
            return agent.run(question, max_iterations=1, seed=100 * seed, **settings)

        started = time.perf_counter()
        with ThreadPoolExecutor(at_once) as pool:
            runs = list(pool.map(ask, range(len(questions)), questions))
        return time.perf_counter() - started, [[step.text for step in run.steps] for run in runs]

    def compare(name, first, second):
        same = "the same" if first[1] == second[1] else "DIFFERENT"
        print(f"{name}: {first[0]:.1f} s and {second[0]:.1f} s, text {same}", flush=True)
        return second[0] / first[0]

    eight, one = [case.question for case in CASES], [CASES[3].question]
    ratio = compare("Eight visitors, together and in turn", timed(eight, 8), timed(eight, 1))
    print(f"  {ratio:.1f} times the throughput")
    in_turn, together = (timed(one * 5, at_once, temperature=0.7) for at_once in (1, 5))
    ratio = compare("Five runs at 0.7, in turn and together", in_turn, together)
    print(f"  {5 * ratio:.1f} times the mean time of one")
    alone = timed(one, 1)
    print(f"Five runs at 0: {timed(one * 5, 5)[0] / alone[0]:.1f} times the time of one")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            ratio = compare("Idle, and with one core taken", alone, timed(one, 1))
        finally:
            busy.kill()
    print(f"  {ratio:.1f} times the time")


if __name__ == "__main__":
    main()
