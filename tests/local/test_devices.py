"""The choice of device and number format. A stand-in answers for the GPU."""

import json
from types import SimpleNamespace

import pytest
import torch
from local_kit import REPEAT, tiny, write
from transformers import AutoModelForCausalLM
from transformers.quantizers import HfQuantizer, auto
from transformers.utils.quantization_config import QuantizationConfigMixin

from react_ui import ModelError, load_model
from react_ui.models.local import devices


@pytest.fixture
def gpu(monkeypatch):
    """What is sent to it is noted, and stays on the CPU."""
    card = SimpleNamespace(gigabytes=24, works=True, bfloat16=True, got=[])
    ones, from_pretrained = torch.ones, AutoModelForCausalLM.from_pretrained

    def ones_on_it(*sizes, **options):
        if options.get("device") != "cuda":
            return ones(*sizes, **options)
        if not card.works:
            raise RuntimeError("CUDA error: no kernel image is available\nMore advice")
        return ones(*sizes)

    def read(folder, device_map, **options):
        card.got += [options["dtype"]] if device_map == "cuda" else []
        return from_pretrained(folder, device_map=device_map and "cpu", **options)

    monkeypatch.setattr(devices, "_gpu", lambda: "cuda")
    monkeypatch.setattr(torch, "ones", ones_on_it)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (card.gigabytes * 1e9, 0))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: card.bfloat16)
    monkeypatch.setattr(AutoModelForCausalLM, "from_pretrained", read)
    return card


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tokenizer):
    tiny(folder := tmp_path_factory.mktemp("model"), tokenizer, "qwen2")
    return folder


@pytest.fixture
def no_download(monkeypatch):
    def refuse(name, **options):
        raise ModelError("It would download now.")

    monkeypatch.setattr("react_ui.models.local.download.snapshot_download", refuse)


@pytest.mark.parametrize(
    ("precision", "bfloat16", "dtype"),
    [
        ("auto", True, torch.bfloat16),
        ("auto", False, torch.float16),
        ("fp16", True, torch.float16),
        ("float32", True, torch.float32),
    ],
)
def test_a_gpu_gets_the_precision_asked_for(gpu, folder, precision, bfloat16, dtype):
    gpu.bfloat16 = bfloat16
    model = load_model(folder, precision=precision)
    assert gpu.got == [dtype] and model.engine.store.dtype == dtype
    assert model.network.model.rotary_emb.inv_freq.dtype == torch.float32
    assert write(model, REPEAT, 4)


@pytest.mark.parametrize(
    ("fault", "word"), [({"gigabytes": 6}, "has 6.0 GB free"), ({"works": False}, "too old")]
)
def test_a_gpu_that_will_not_do_is_passed_over_before_any_download(
    gpu, no_download, caplog, monkeypatch, fault, word
):
    vars(gpu).update(fault)
    monkeypatch.setattr(devices, "_memory_bytes", lambda: 16e9)
    with pytest.raises(ModelError, match="would download"):
        load_model()
    assert word in caplog.text and "CPU instead" in caplog.text


def test_any_models_size_is_known_from_its_configuration(gpu, folder, caplog):
    gpu.gigabytes = 1.501  # the model's weights need 0.013 GB
    assert write(load_model(folder), REPEAT, 4) and "CPU instead" in caplog.text
    assert not gpu.got
    load_model(folder, device="cuda")
    assert gpu.got


def test_the_cpu_is_used_when_asked_for(gpu, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    load_model(folder, device="cpu")
    load_model(folder, precision="int8")
    assert not gpu.got


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"device": "mps"}, "finds no mps GPU"),
        ({"device": "cuda"}, r"no kernel image is available\)"),
        ({"device": "cuda", "precision": "int8"}, "for the CPU"),
    ],
)
def test_a_named_gpu_is_never_swapped_for_the_cpu(gpu, no_download, options, cause):
    gpu.works = False
    with pytest.raises(ModelError, match=cause):
        load_model(**options)


@pytest.mark.parametrize(("gigabytes", "smaller"), [(4.3, "1.7B"), (3, "360M")])
def test_too_little_memory_names_a_smaller_model(no_download, monkeypatch, gigabytes, smaller):
    monkeypatch.setattr(devices, "_memory_bytes", lambda: gigabytes * 1e9)
    monkeypatch.setattr(devices, "has_packed_kernels", lambda: True)
    with pytest.raises(ModelError, match=f"--model HuggingFaceTB/SmolLM2-{smaller}"):
        load_model(device="cpu")


def test_a_cpu_without_the_kernels_says_so(folder, monkeypatch, caplog):
    monkeypatch.setattr(devices, "has_packed_kernels", lambda: False)
    assert write(load_model(folder, precision="int8"), REPEAT, 4)
    assert "runs in torch.float32" in caplog.text


class Marked(QuantizationConfigMixin):
    def __init__(self, quant_method):
        self.quant_method = quant_method


class Marker(HfQuantizer):
    """Gives the network an integer weight, which packing or a change of type would spoil."""

    is_trainable = False

    def is_serializable(self):
        return False

    def _process_model_after_weight_loading(self, model, **options):
        model.codes = torch.nn.Parameter(torch.ones(2, dtype=torch.uint8), requires_grad=False)


@pytest.mark.parametrize("device", ["auto", "cpu"])
def test_quantised_weights_are_left_as_they_are(gpu, tmp_path, tokenizer, monkeypatch, device):
    monkeypatch.setitem(auto.AUTO_QUANTIZATION_CONFIG_MAPPING, "marked", Marked)
    monkeypatch.setitem(auto.AUTO_QUANTIZER_MAPPING, "marked", Marker)
    tiny(tmp_path, tokenizer, "qwen2")
    config = json.loads((file := tmp_path / "config.json").read_text())
    file.write_text(json.dumps(config | {"quantization_config": {"quant_method": "marked"}}))
    model = load_model(tmp_path, device=device)
    assert model.network.codes.dtype == torch.uint8
    assert type(model.network.lm_head) is torch.nn.Linear and write(model, REPEAT, 4)
