"""What the page adds to the model's time, early and late in a run of 30 steps.

.venv/bin/python benchmarks/page_overhead.py [--model NAME]

The run is made in Chromium on this machine, then its requests are put to the bare model. A step
is timed from its first token to the start of the next. Reading the prompt is left out of both,
as the second pass would find it cached; this makes the page's share look larger, not smaller.
"""

import argparse
import shutil
import statistics
import time
from collections import deque
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import psutil
from playwright.sync_api import sync_playwright

from react_ui import ScriptedModel, load_model
from react_ui.config import Config
from react_ui.models.protocol import Chunk
from react_ui.ui import serve

STEPS = 30
TOKENS_A_STEP = 50


class Counting:
    """Has the model do its work, but writes sums in its place, so that any model takes 30 steps."""

    def __init__(self, model):
        self._model = model
        self.requests, self.times = [], []

    def __getattr__(self, name):
        return getattr(self._model, name)

    def generate(self, request):
        if not request.max_tokens:
            return
        step, started, first_token = len(self.times), time.perf_counter(), None
        self.requests.append(request)
        yield Chunk("Thought:")
        free = replace(request, max_tokens=TOKENS_A_STEP, grammar=None, choices=())
        with closing(self._model.generate(free)) as chunks:
            for chunk in chunks:
                if chunk.tokens and not first_token:
                    first_token = time.perf_counter()
                yield Chunk(" on" * chunk.tokens, chunk.tokens)
        self.times.append((started, first_token))
        action = f"\nAction: calculator\nAction Input: {step} + 1"
        yield Chunk(action if step < STEPS else "\nFinal Answer: Done.")

    def seconds(self):
        return [after[0] - step[1] for step, after in pairwise(self.times)]


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def through_the_page(model):
    with closing(serve(Config(), model=model, block=False)) as served, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(served.url)
        page.get_by_label("number input for Max iterations").fill("50")
        page.get_by_label("number input for Scratchpad token limit").fill("4096")
        page.locator("#question textarea").fill("Count to 30.")
        time.sleep(6)  # Gradio's loading animation runs on, unseen, for a few seconds
        sides = {"server": [psutil.Process()], "browser": psutil.Process().children(True)}
        before = {side: cpu_seconds(processes) for side, processes in sides.items()}
        started = time.perf_counter()
        page.keyboard.press("Enter")
        while len(model.times) <= STEPS:  # Playwright's own waiting would poll the page
            time.sleep(0.5)
        for side, processes in sides.items():
            share = (cpu_seconds(processes) - before[side]) / (time.perf_counter() - started)
            print(f"The {side} used {share:.0%} of a core.")
        page.wait_for_selector("#chat .answered")
        browser.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="default: scripted, at 25 tokens a second")
    name = parser.parse_args().model
    scripted = ScriptedModel(lambda _: " on" * TOKENS_A_STEP, seconds_per_token=1 / 25)
    model = load_model(name) if name else scripted
    paged, bare = Counting(model), Counting(model)
    through_the_page(paged)
    for request in paged.requests:
        deque(bare.generate(request), maxlen=0)
    added = [page / alone - 1 for page, alone in zip(paged.seconds(), bare.seconds(), strict=True)]
    print(f"Steps 1 to 5: {statistics.median(added[:5]):+.1%} (median)")
    print(f"Steps 26 to 30: {statistics.median(added[-5:]):+.1%} (median)")
    print(f"All steps: {sum(paged.seconds()) / sum(bare.seconds()) - 1:+.1%}")


if __name__ == "__main__":
    main()
