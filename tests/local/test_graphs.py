"""Passes of a fixed shape. Without an NVIDIA GPU, a stand-in repeats the work of each graph."""

import copy
import random
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
from local_kit import ARCHITECTURES, REPEAT, branch_and_evict, reference, rows, tiny, write

from react_ui import load_model
from react_ui.models.local.engine import Read, SharedEngine
from react_ui.models.local.graphs import Graphs

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no NVIDIA GPU")


class Repeated(Graphs):
    def _can_record(self, lane):
        return True

    def _record(self, held, count):
        def replay():
            self._logits = self._forward(held, count)

        return SimpleNamespace(replay=replay), held


@pytest.mark.parametrize("kind", ["qwen2", "gemma3_text"])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_cut_and_padded_lanes_get_the_right_logits(tmp_path, tokenizer, kind, device):
    network = tiny(tmp_path, tokenizer, kind)
    engine = SharedEngine(placed := copy.deepcopy(network).to(device), 200, torch.float32)
    if device == "cpu":
        engine._logits_of = Repeated(placed, engine.store).logits_of
    branch_and_evict(engine, network)


@needs_gpu
@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_greedy_output_matches_generate(tmp_path, tokenizer, kind):
    network = tiny(tmp_path, tokenizer, kind)
    model = load_model(tmp_path, precision="float32")
    assert model.device == "GPU"
    for text in (REPEAT, "Hello", REPEAT * 40, REPEAT):
        assert write(model, text).strip("\ufffd") == reference(network, model, text).strip("\ufffd")


@needs_gpu
@pytest.mark.parametrize("precision", ["auto", "fp16"])
def test_logits_do_not_depend_on_who_shares_the_pass(tmp_path, tokenizer, precision):
    tiny(tmp_path, tokenizer, "smollm3")
    tokens, other = random.Random(0).choices(range(999), k=140), list(range(1400))
    alone = rows(load_model(tmp_path, precision=precision).engine, tokens, 20)
    engine = load_model(tmp_path, precision=precision).engine
    for end, count in ((121, 1), (123, 2), (131, 8), (140, 9)):
        crowd = [Read(other[: 10 * end], 3), Read([*tokens[:50], end], 2)]
        assert torch.equal(rows(engine, tokens[:end], count, crowd), alone[: end - 120][-count:])


@needs_gpu
def test_threads_each_get_their_own_text_with_hardly_a_pass_run_from_python(tmp_path, tokenizer):
    tiny(tmp_path, tokenizer, "smollm3")
    model, from_python = load_model(tmp_path), []
    model.network.register_forward_hook(lambda *_: from_python.append(1))

    def reply(number):
        return write(model, f"Story {number}", 40, temperature=1, seed=number)

    in_turn = [reply(number) for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(reply, range(20))) == in_turn
    assert len(set(in_turn)) == 20 and len(from_python) <= 10 < model.engine.passes


@needs_gpu
def test_a_network_that_looks_at_its_own_results_still_runs(tmp_path, tokenizer):
    network = tiny(tmp_path, tokenizer, "qwen2")
    model = load_model(tmp_path, precision="float32")
    model.network.model.norm.register_forward_hook(lambda _, i, out: out if out.any() else None)
    assert write(model, REPEAT).strip("\ufffd") == reference(network, model, REPEAT).strip("\ufffd")
