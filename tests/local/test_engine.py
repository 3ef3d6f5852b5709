"""On tiny random models."""

import copy
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import torch
from local_kit import ARCHITECTURES, REPEAT, ask, reference, rows, tiny, write

import react_ui
from react_ui import ModelError
from react_ui.models.local import load
from react_ui.models.local.engine import Read, SharedEngine
from react_ui.models.protocol import Request

load_model = partial(react_ui.load_model, device="cpu")


@pytest.fixture(autouse=True)
def assets(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets"


@pytest.fixture
def network(tmp_path, tokenizer):
    return tiny(tmp_path, tokenizer, "qwen2")


def tokens_read(model):
    counts = []
    model.network.get_input_embeddings().register_forward_hook(
        lambda module, inputs, output: counts.append(inputs[0].numel())
    )
    return counts


@pytest.mark.parametrize("precision", ["auto", "float32"])
@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_greedy_output_matches_generate(tmp_path, tokenizer, kind, precision):
    network = tiny(tmp_path, tokenizer, kind)
    model = load_model(tmp_path, precision=precision)
    assert model.engine.rewinds == (kind != "lfm2")
    for text in (REPEAT, "Hello", REPEAT * 7, REPEAT):
        assert write(model, text).strip("\ufffd") == reference(network, model, text).strip("\ufffd")


def test_texts_that_branch_and_evict_each_other_get_the_right_logits(network):
    engine = SharedEngine(copy.deepcopy(network), 200, torch.float32)
    chance, texts, answered = random.Random(0), [[5]], 0
    for _ in range(60):
        reads = []
        for start in chance.choices(texts[-6:], k=chance.randint(1, 4)):
            more = chance.choices([5, 6], k=chance.choice([0, 1, 3, 40, 90]))
            texts.append((start[: chance.randint(1, 190)] + more)[:200])
            reads.append(Read(texts[-1], chance.randint(1, min(9, len(texts[-1])))))
        for read, logits in zip(reads, engine.step(reads), strict=True):
            if logits is not None:
                answered += 1
                exact = network(torch.tensor([read.tokens]), logits_to_keep=read.rows).logits[0]
                assert torch.allclose(torch.stack(logits), exact, atol=5e-3)
    assert answered > 60


def test_texts_that_overfill_the_cache_wait_and_are_not_read_over_and_over(network):
    engine, read = SharedEngine(network, 1000, torch.float32), []
    network.model.embed_tokens.register_forward_hook(lambda _, i, o: read.append(i[0].numel()))
    texts = [[first] * 150 for first in range(8)]
    while texts := [text for text in texts if len(text) < 250]:
        for text, logits in zip(texts, engine.step([Read(text) for text in texts]), strict=True):
            text += [] if logits is None else [9]
    assert sum(read) < 1.3 * 8 * 250


def test_logits_do_not_depend_on_who_shares_the_pass(tmp_path, network):
    tokens, other = random.Random(0).choices(range(999), k=140), list(range(600))
    alone = rows(load_model(tmp_path, precision="int8").engine, tokens, 20)
    engine = load_model(tmp_path, precision="int8").engine
    for end, count in ((121, 1), (123, 2), (131, 8), (140, 9)):
        crowd = [Read(other[: 4 * end], 3), Read([*tokens[:50], end], 2)]
        assert torch.equal(rows(engine, tokens[:end], count, crowd), alone[: end - 120][-count:])


def test_threads_share_passes_and_each_gets_its_own_text(tmp_path, network):
    model = load_model(tmp_path, precision="int8")

    def reply(number):
        return write(model, f"Story {number}", 40, temperature=1, seed=number)

    in_turn, passes = [reply(number) for number in range(20)], model.engine.passes
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(reply, range(20))) == in_turn
    assert len(set(in_turn)) == 20 and model.engine.passes - passes < passes / 3


def test_those_who_must_wait_see_their_place_and_closing_frees_one(tmp_path, network):
    model = load_model(tmp_path)
    model.engine.most_replies = 1
    endless = Request(ask("Go on."), 8000, grammar='root ::= [a-z]+ "\\x01"')
    first, second, third = (model.generate(endless) for _ in range(3))
    assert any(chunk.text for chunk in first)
    assert [next(c.place for c in each if c.place) for each in (second, third)] == [1, 2]
    second.close()
    assert any(chunk.place == 1 for chunk in third)
    first.close()
    assert any(chunk.text for chunk in third)
    third.close()


def test_a_prompt_is_read_once_however_many_use_it(tmp_path, network):
    model = load_model(tmp_path)
    read, first = tokens_read(model), "Apples grow on trees. " * 30
    with ThreadPoolExecutor(5) as pool:
        [answer] = set(pool.map(lambda _: write(model, first, 1), range(5)))
    assert sum(read) < model.count_tokens(model.render(ask(first))) + 5
    write(model, "Boats float on water. " * 30, 4)
    read.clear()
    assert write(model, first, 1) == answer and read == [1]


def test_only_a_lasting_prompt_is_kept_on_disk(tmp_path, network, assets):
    def start(text, **options):
        model = load_model(tmp_path, precision="int8")
        read = tokens_read(model)
        write(model, text, 0, **options)
        return sum(read), write(model, text)

    start("A visitor's own words. " * 20)
    assert not list(assets.rglob("prompts*/*"))
    whole, reply = start(REPEAT * 9, lasting=True)
    assert whole > 150 and start(REPEAT * 9, lasting=True) == (1, reply)
    assert start(REPEAT * 9 + " It is Monday.", lasting=True)[0] < 15
    [file] = assets.rglob("prompts*/*")
    file.write_bytes(b"damaged")
    assert start(REPEAT * 9, lasting=True) == (whole, reply)


@pytest.mark.parametrize("kernel", ["onednn", "fbgemm"])
@pytest.mark.parametrize("vnni", [True, False])
def test_int8_is_close_to_float32_and_its_saved_copy_is_the_same(
    tmp_path, tokenizer, network, assets, monkeypatch, vnni, kernel
):
    capabilities = dict(torch.cpu.get_capabilities())
    if not capabilities.get("avx512_vnni" if vnni else "avx2"):
        pytest.skip("this CPU lacks the instructions")
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: capabilities | {"avx512_vnni": vnni})
    timed = []
    monkeypatch.setattr(
        "react_ui.models.local.packing.fastest_kernel", lambda _: timed.append(1) or kernel
    )
    tokens = tokenizer.encode(REPEAT * 10)[:150]

    def logits():
        return rows(load_model(tmp_path, precision="int8").engine, tokens, 150).flatten()

    first, exact = logits(), network(torch.tensor([tokens])).logits.flatten()
    assert torch.cosine_similarity(first, exact, dim=0) > 0.98
    assert torch.equal(logits(), first)
    next(assets.rglob("model.*.safetensors")).write_bytes(b"damaged")
    assert torch.equal(logits(), first)
    assert len(timed) == 1


def test_a_second_int8_start_reads_the_network_once(tmp_path, network, monkeypatch):
    load_model(tmp_path, precision="int8")
    reads, read = [], load.read_network
    monkeypatch.setattr(load, "read_network", lambda folder: reads.append(folder) or read(folder))
    load_model(tmp_path, precision="int8")
    assert reads == [tmp_path]


def test_int8_works_where_nothing_can_be_saved(tmp_path, network, assets):
    assets.write_text("in the way")
    assert write(load_model(tmp_path, precision="int8"), REPEAT, lasting=True)


def test_weights_that_overflow_are_an_error_and_not_an_empty_reply(tmp_path, network):
    network.model.norm.weight.data.fill_(torch.nan)
    network.save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="overflowed"):
        write(load_model(tmp_path), "Hello")


def test_a_longrope_model_is_held_below_its_switch_point(tmp_path, tokenizer):
    factors = {"short_factor": [1.0] * 8, "long_factor": [4.0] * 8}
    rope = {"rope_type": "longrope", "rope_theta": 1e4, **factors}
    lengths = {"max_position_embeddings": 16384, "original_max_position_embeddings": 2048}
    network = tiny(tmp_path, tokenizer, "phi3", rope_parameters=rope, **lengths)
    model = load_model(tmp_path, precision="float32")
    assert model.context_tokens == 2048
    assert write(model, REPEAT).strip("\ufffd") == reference(network, model, REPEAT).strip("\ufffd")


def test_a_model_that_cannot_load_says_what_to_do(tmp_path, tokenizer):
    with pytest.raises(ModelError, match="no folder"):
        load_model(tmp_path / "missing")
    with pytest.raises(ModelError, match=r"no config\.json"):
        load_model(tmp_path)
    with pytest.raises(ModelError, match="Check the name"):
        load_model("not a name")
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.chat_template = None
    tiny(tmp_path, tokenizer, "qwen2")
    with pytest.raises(ModelError, match="chat model"):
        load_model(tmp_path)
