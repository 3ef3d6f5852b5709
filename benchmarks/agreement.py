"""How often the 8-bit model picks the same next token as the float32 one.

python benchmarks/agreement.py SETS_FOLDER
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import torch

from react_ui import Agent, load_model
from react_ui.cli.evaluation.cases import read_cases
from react_ui.config import Precision
from react_ui.models.local.model import LocalModel


def load(name: str | None, precision: Precision) -> LocalModel:
    model = load_model(name, precision=precision)
    assert isinstance(model, LocalModel)
    return model


def logits(model: LocalModel, tokens: list[int]) -> torch.Tensor:
    try:
        next(model.engine.logits(tokens, len(tokens), None))  # all rows take one pass
    except StopIteration as finished:
        return finished.value
    raise AssertionError("expected one pass")


def predictions(model: LocalModel, texts: Sequence[list[int]]) -> torch.Tensor:
    return torch.cat([logits(model, tokens)[:-1] for tokens in texts]).log_softmax(-1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--model")
    options = parser.parse_args()

    model = load(options.model, "int8")
    prompt = next(Agent(model).stream("Hello")).run.steps[0].prompt
    questions = [case.question for case in read_cases(options.sets / "gsm8k.jsonl")[:10]]
    [document] = read_cases(options.sets / "hotpotqa.jsonl")[0].files
    texts = [prompt, "\n\n".join(questions), document.read_text(encoding="utf-8")]
    tokens = [model.encode(text)[:1000] for text in texts]
    rounded = {"this CPU's kernels": predictions(model, tokens)}
    del model
    with patch("torch.cpu.get_capabilities", return_value={"avx2": True}):
        rounded["AVX2 kernels"] = predictions(load(options.model, "int8"), tokens)
    exact = predictions(load(options.model, "float32"), tokens)
    for name, int8 in rounded.items():
        same = (int8.argmax(-1) == exact.argmax(-1)).float()
        divergence = (exact.exp() * (exact - int8)).sum(-1).mean()
        print(f"{name}: {same.mean():.1%} of {len(same)} tokens, KL divergence {divergence:.3f}")


if __name__ == "__main__":
    main()
