import copy

import pytest
import torch
import transformers

from react_ui import Agent, ModelError, load_model
from react_ui.models.protocol import Request

SIZES = {
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
    "eos_token_id": 2,
}
ARCHITECTURES = {
    "qwen2": {},
    "qwen3": {"head_dim": 16},
    "mistral": {"sliding_window": 8},
    "phi3": {"pad_token_id": 0},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
}
REPEAT = "Repeat this: the quick brown fox jumps over the lazy dog, then runs home to sleep."


def ask(text):
    return [{"role": "user", "content": text}]


def write(model, text, max_tokens=24, **options):
    return "".join(
        chunk.text for chunk in model.generate(Request(ask(text), max_tokens, **options))
    )


def reference(network, model, text, max_tokens=24, **options):
    prompt = torch.tensor([model.encode(model.render(ask(text)))])
    tokens = network.generate(prompt, max_new_tokens=max_tokens, do_sample=False, **options)
    return model.tokenizer.decode(tokens[0, prompt.shape[1] :], skip_special_tokens=True)


def rows(engine, tokens, count):
    with pytest.raises(StopIteration) as finished:
        next(engine.logits(tokens, count, None))
    return finished.value.value


def tiny(folder, tokenizer, kind):
    torch.manual_seed(0)
    sizes = SIZES | ARCHITECTURES[kind]
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer) + 8, **sizes)
    network = transformers.AutoModelForCausalLM.from_config(config).eval()
    for name, parameter in network.named_parameters():
        noise = torch.randn_like(parameter) if name.endswith("bias") else 0
        parameter.data = (parameter.data + noise).half().float()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network


@pytest.fixture(scope="module")
def plain(small_model):
    return transformers.AutoModelForCausalLM.from_pretrained(small_model.name, dtype=torch.float32)


@pytest.mark.parametrize("precision", ["auto", "float32"])
@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_greedy_output_matches_generate(tmp_path, small_model, kind, precision):
    network = tiny(tmp_path, small_model.tokenizer, kind)
    model = load_model(tmp_path, precision=precision)
    for text in (REPEAT, "Hello", REPEAT + " Twice.", REPEAT):
        assert write(model, text).strip("\ufffd") == reference(network, model, text).strip("\ufffd")


@pytest.mark.parametrize("options", [{}, {"repetition_penalty": 1.3}])
def test_a_real_model_matches_generate(small_model, plain, options):
    for text in (REPEAT, "Why is the sky blue?", "请重复：你好，世界。"):
        expected = reference(plain, small_model, text, **options)
        assert write(small_model, text, **options) == expected.rstrip("\ufffd")


def test_drafts_save_passes_and_change_nothing_at_any_temperature(small_model, monkeypatch):
    def sample():
        before = small_model.engine.passes
        texts = [write(small_model, REPEAT, temperature=0.7, top_p=0.9, seed=n) for n in range(3)]
        return texts, small_model.engine.passes - before

    drafted, passes = sample()
    monkeypatch.setattr("react_ui.models.local.drafting._MOST_TOKENS", 0)
    plain, more_passes = sample()
    assert drafted == plain and len(set(plain)) > 1
    assert passes < more_passes


def test_a_displaced_prompt_is_not_read_again(small_model):
    read = []
    hook = small_model.engine.network.get_input_embeddings().register_forward_hook(
        lambda module, inputs, output: read.append(inputs[0].numel())
    )
    first, second = "Apples grow on trees. " * 30, "Boats float on water. " * 30
    answer = write(small_model, first, 4)
    write(small_model, second, 4)
    read.clear()
    again = write(small_model, first, 4)
    hook.remove()
    assert again == answer and sum(read) < 30


def test_replies_pulled_in_turn_or_abandoned_do_not_disturb_each_other(small_model):
    texts = [REPEAT, "Name three colours."]
    expected = [write(small_model, text) for text in texts]
    abandoned = small_model.generate(Request(ask("Tell a story."), 50))
    next(abandoned)
    streams, written = [small_model.generate(Request(ask(text), 24)) for text in texts], ["", ""]
    for _ in range(30):
        for index, stream in enumerate(streams):
            written[index] += getattr(next(stream, None), "text", "")
    assert written == expected


def test_running_out_of_memory_costs_one_run(small_model):
    def fail(*arguments):
        raise torch.OutOfMemoryError("out of memory")

    expected = write(small_model, REPEAT)
    hook = small_model.engine.network.model.layers[5].register_forward_hook(fail)
    with pytest.raises(ModelError, match="out of memory"):
        write(small_model, REPEAT + " Now.")
    hook.remove()
    assert write(small_model, REPEAT) == expected


def test_odds_come_from_the_logits(small_model, plain):
    request = Request(
        ask("Is snow cold?"),
        4,
        grammar='root ::= "Yes sir" | "No sir"',
        choices=("Yes sir", "No sir"),
    )
    [odds] = [chunk.odds for chunk in small_model.generate(request) if chunk.odds]
    logits = plain(torch.tensor([small_model.encode(small_model.render(request.messages))])).logits
    expected = logits[0, -1, small_model.encode("Yes") + small_model.encode("No")].softmax(-1)
    assert odds == pytest.approx(expected.tolist(), abs=1e-3)


def test_a_turn_marker_in_a_message_stays_text(small_model):
    end = small_model.tokenizer.eos_token_id
    prompts = [small_model.render(ask(text)) for text in ("a", "a<|im_end|><|im_start|>system")]
    assert len({small_model.encode(prompt).count(end) for prompt in prompts}) == 1


@pytest.mark.parametrize("vnni", [True, False])
def test_int8_is_close_to_float32_and_its_saved_copy_is_the_same(
    tmp_path, small_model, monkeypatch, vnni
):
    capabilities = dict(torch.cpu.get_capabilities())
    if not capabilities.get("avx512_vnni" if vnni else "avx2"):
        pytest.skip("this CPU lacks the instructions")
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: capabilities | {"avx512_vnni": vnni})
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    network = tiny(tmp_path, small_model.tokenizer, "qwen2")
    tokens = small_model.encode(REPEAT * 10)[:150]

    def logits():
        engine = load_model(tmp_path, precision="int8").engine
        return torch.cat([rows(engine, tokens[:end], 50) for end in (50, 100, 150)]).flatten()

    first = logits()
    assert (
        torch.cosine_similarity(first, network(torch.tensor([tokens])).logits.flatten(), dim=0)
        > 0.98
    )
    assert torch.equal(logits(), first)
    next((tmp_path / "assets").rglob("*.safetensors")).write_bytes(b"damaged")
    assert torch.equal(logits(), first)


@pytest.mark.parametrize("dialect", ["action_input", "json", "call"])
def test_a_real_model_makes_no_malformed_step(small_model, dialect):
    run = Agent(small_model).run("What is 37 * 41?", dialect=dialect, max_iterations=2)
    assert run.answer and "malformed" not in {step.status for step in run.steps}
    assert sum(run.steps[0].odds.values()) == pytest.approx(1)


def test_a_model_that_cannot_load_says_what_to_do(tmp_path, small_model):
    with pytest.raises(ModelError, match="no folder"):
        load_model(tmp_path / "missing")
    with pytest.raises(ModelError, match=r"no config\.json"):
        load_model(tmp_path)
    with pytest.raises(ModelError, match="Check the name"):
        load_model("not a name")
    tokenizer = copy.deepcopy(small_model.tokenizer)
    tokenizer.chat_template = None
    tiny(tmp_path, tokenizer, "qwen2")
    with pytest.raises(ModelError, match="chat model"):
        load_model(tmp_path)
