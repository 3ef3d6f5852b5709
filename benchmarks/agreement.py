"""How often the 8-bit model picks the same next token as transformers does in float32.

.venv/bin/python benchmarks/agreement.py SETS_FOLDER [--model NAME] [--without-vnni]
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import torch
from transformers import AutoModelForCausalLM

from react_ui import Agent, load_model
from react_ui.cli.evaluation.cases import read_cases
from react_ui.models.local.engine import Read
from react_ui.models.local.one_thread import on_model_thread
from react_ui.profiles import DEFAULT_MODEL

ERRAND = read_cases(Path(__file__).with_name("sets") / "festival.jsonl")[3]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--without-vnni", action="store_true", help="As on a CPU with only AVX2.")
    options = parser.parse_args()

    capabilities = {"avx2": True} if options.without_vnni else torch.cpu.get_capabilities()
    with patch("torch.cpu.get_capabilities", return_value=capabilities):
        model = load_model(options.model, precision="int8")
    last = Agent(model, ERRAND.own_tools()).run(ERRAND.question).steps[-1]
    questions = [case.question for case in read_cases(options.sets / "gsm8k.jsonl")[:5]]
    [document] = read_cases(options.sets / "hotpotqa.jsonl")[0].files
    texts = [last.prompt + last.text, "\n\n".join(questions), document.read_text("utf-8")[:1500]]
    tokens = [model.encode(text) for text in texts]
    rows = [on_model_thread(model.engine.step, [Read(each, len(each))])[0] for each in tokens]
    rounded = torch.stack([row for each in rows for row in each]).log_softmax(-1)
    del model, rows

    plain = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32)
    with torch.inference_mode():
        exact = torch.cat([plain(torch.tensor([each])).logits[0] for each in tokens]).log_softmax(
            -1
        )
    same = (rounded.argmax(-1) == exact.argmax(-1)).float()
    divergence = (exact.exp() * (exact - rounded)).sum(-1).mean()
    print(f"{same.mean():.1%} of {len(same)} tokens, KL divergence {divergence:.3f}")


if __name__ == "__main__":
    main()
