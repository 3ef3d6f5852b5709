import torch
import transformers

from react_ui.models.local.engine import Read
from react_ui.models.protocol import Request

SIZES = {
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
    "eos_token_id": 2,
    "pad_token_id": 0,
    "bos_token_id": 1,
}
ARCHITECTURES = {
    "smollm3": {"no_rope_layer_interval": 2},
    "qwen2": {},
    "qwen3": {"head_dim": 16},
    "qwen3_moe": {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32},
    "mistral": {"sliding_window": 8},
    "gemma3_text": {
        "head_dim": 16,
        "sliding_window": 8,
        "layer_types": ["sliding_attention", "full_attention"],
    },
    "granite": {"attention_multiplier": 0.1},
    "phi3": {},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
}
REPEAT = "Repeat this: the quick brown fox jumps over the lazy dog, then runs home to sleep."


def ask(text):
    return [{"role": "user", "content": text}]


def write(model, text, max_tokens=24, **options):
    chunks = model.generate(Request(ask(text), max_tokens, **options))
    return "".join(chunk.text for chunk in chunks)


def reference(network, model, text, max_tokens=24, **options):
    prompt = torch.tensor([model.encode(model.render(ask(text)))])
    tokens = network.generate(prompt, max_new_tokens=max_tokens, do_sample=False, **options)
    return model.tokenizer.decode(tokens[0, prompt.shape[1] :], skip_special_tokens=True)


def rows(engine, tokens, count=1, beside=()):
    while (logits := engine.step([*beside, Read(tokens, count)])[-1]) is None:
        pass
    return torch.stack(list(logits))


def tiny(folder, tokenizer, kind, **changes):
    torch.manual_seed(0)
    sizes = SIZES | ARCHITECTURES[kind] | changes
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer) + 8, **sizes)
    network = transformers.AutoModelForCausalLM.from_config(config).eval()
    for name, parameter in network.named_parameters():
        noise = torch.randn_like(parameter) if name.endswith("bias") else 0
        parameter.data = (parameter.data + noise).half().float()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network
