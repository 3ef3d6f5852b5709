"""Our decoder against transformers' generate() on an NVIDIA GPU.

.venv/bin/python benchmarks/gpu.py [--random-weights]

No figure depends on what the model would write, so random weights of the real shape will do. The
first rows have drafts off. In the last, both sides are made to write a recorded mission's turns.
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from react_ui import Agent, Run, load_model
from react_ui.models.local.sampling import Sampler
from react_ui.models.protocol import Request
from react_ui.profiles import DEFAULT_MODEL
from react_ui.tools.builtin import default_tools
from react_ui.tour import RECORDINGS, shop_tools

TOKENS = 128
PROMPT = "The ferry leaves at noon and takes two hours. " * 140
MISSION = Run.load(RECORDINGS / "several-steps.json")


def save_random_weights(folder):
    with torch.device("cuda"):
        config = AutoConfig.from_pretrained(DEFAULT_MODEL)
        AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    AutoTokenizer.from_pretrained(DEFAULT_MODEL).save_pretrained(folder)


def milliseconds_a_token(write):
    """The median of five replies to new questions, after one that warms up."""
    times = []
    for number in range(6):
        started = time.perf_counter()
        tokens = write(number)
        times.append(1000 * (time.perf_counter() - started) / tokens)
    return statistics.median(times[1:])


def writing_the_mission(model, turns):
    """Every pass runs and is sampled, but the recorded token is taken. Fills `turns`."""
    pick, decode = Sampler.pick, model.tokenizer.backend_tokenizer.decode

    def recorded(sampler, logits, tokens):
        pick(sampler, logits, tokens)
        if not hasattr(sampler, "turn"):
            messages = sampler._request.messages
            text = MISSION.steps[sum(each["role"] == "assistant" for each in messages)].text
            sampler.turn = model.encode(model.render(messages)), text
            turns.append(sampler.turn)
        prompt, text = sampler.turn
        rest = model.encode(text[len(decode(tokens[len(prompt) :])) :])
        return rest[0] if rest else model.tokenizer.eos_token_id

    return patch.object(Sampler, "pick", recorded)


def compare(name):
    model = load_model(name, device="cuda")
    plain = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16).cuda()

    def generate(prompt, count):
        lengths = {"min_new_tokens": count, "max_new_tokens": count}
        tokens = torch.tensor([prompt], device="cuda")
        plain.generate(tokens, **lengths, do_sample=False, use_cache=True).cpu()
        return count

    def messages(question):
        return [{"role": "system", "content": PROMPT}, {"role": "user", "content": f"{question}?"}]

    def ours(question):
        return sum(chunk.tokens for chunk in model.generate(Request(messages(question), TOKENS)))

    def eight(number):
        with ThreadPoolExecutor(8) as pool:
            return sum(pool.map(ours, [f"{visitor}, {number}" for visitor in range(8)]))

    def report(label, write, baseline):
        taken = milliseconds_a_token(write)
        print(f"{label}: {taken:.1f} ms a token against {baseline:.1f}, {baseline / taken:.1f}x")

    print(torch.cuda.get_device_name(), f"torch {torch.__version__}")
    print(f"A prompt of {model.count_tokens(PROMPT)} tokens, and replies of {TOKENS}")
    prompt = model.encode(model.render(messages(0)))
    baseline = milliseconds_a_token(lambda _: generate(prompt, TOKENS))
    with patch("react_ui.models.local.drafting._MOST_TOKENS", 0):
        report("One visitor", ours, baseline)
        report("Eight visitors", eight, baseline)

    agent, turns = Agent(model, [*default_tools(), *shop_tools()]), []

    def mission(number):
        turns.clear()
        with writing_the_mission(model, turns):
            run = agent.run(f"{number}. {MISSION.question}")  # so that its steps are not cached
        assert run.answer == MISSION.answer
        return sum(model.count_tokens(text) for _, text in turns)

    def theirs(_):
        return sum(generate(prompt, model.count_tokens(text)) for prompt, text in turns)

    label = f"A mission of {mission(9)} tokens in {len(turns)} steps"
    report(label, mission, milliseconds_a_token(theirs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random-weights", action="store_true")
    if not parser.parse_args().random_weights:
        return compare(DEFAULT_MODEL)
    with tempfile.TemporaryDirectory() as folder:
        save_random_weights(named := Path(folder, "SmolLM3"))  # the name picks the profile
        compare(named)


if __name__ == "__main__":
    main()
