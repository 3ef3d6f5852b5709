"""Our decoder against transformers' generate() on a GPU, in time a token written.

python benchmarks/gpu.py [--model NAME] [--random-weights]

Drafts are off, so the figures do not depend on the text, and random weights of the real shape
will do.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from react_ui import load_model
from react_ui.models.protocol import Message, Request
from react_ui.profiles import DEFAULT_MODEL

TOKENS = 128
PROMPT = "The ferry leaves at noon and takes two hours. " * 90


def save_random_weights(name: str, folder: str) -> None:
    with torch.device("cuda"):
        config = AutoConfig.from_pretrained(name)
        AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)


def milliseconds_a_token(write: Callable[[int], int]) -> float:
    """The median of five replies to new questions, after one that warms up."""
    times = []
    for number in range(6):
        started = time.perf_counter()
        tokens = write(number)
        times.append(1000 * (time.perf_counter() - started) / tokens)
    return statistics.median(times[1:])


def compare(name: str) -> None:
    model, tokenizer = load_model(name), AutoTokenizer.from_pretrained(name)
    plain = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16).cuda()

    def messages(question: str) -> list[Message]:
        return [{"role": "system", "content": PROMPT}, {"role": "user", "content": question}]

    def theirs(number: int) -> int:
        prompt = tokenizer(model.render(messages(f"{number}?")), return_tensors="pt").to("cuda")
        lengths = {"min_new_tokens": TOKENS, "max_new_tokens": TOKENS}
        plain.generate(**prompt, **lengths, do_sample=False, use_cache=True).cpu()
        return TOKENS

    def ours(question: object) -> int:
        chunks = model.generate(Request(messages(f"{question}?"), TOKENS))
        return sum(chunk.tokens for chunk in chunks)

    def eight(number: int) -> int:
        with ThreadPoolExecutor(8) as pool:
            return sum(pool.map(ours, [f"{number}, {visitor}" for visitor in range(8)]))

    print(torch.cuda.get_device_name(), f"a prompt of {model.count_tokens(PROMPT)} tokens")
    baseline = milliseconds_a_token(theirs)
    print(f"generate(): {baseline:.1f} ms a token")
    with patch("react_ui.models.local.drafting._MOST_TOKENS", 0):
        for label, write in (("One visitor", ours), ("Eight visitors", eight)):
            taken = milliseconds_a_token(write)
            print(f"{label}: {taken:.1f} ms a token, {baseline / taken:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--random-weights", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.random_weights:
            save_random_weights(options.model, folder)
        compare(folder if options.random_weights else options.model)


if __name__ == "__main__":
    main()
