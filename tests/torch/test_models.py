"""Whole models, with no fallback."""

import re
from pathlib import Path

import pytest
import torch
import transformers
from torch.testing import assert_close

import networks
from torch_support import counting, losses_of, on, output_of

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
SIZES = {"num_hidden_layers": 2, "hidden_size": 32, "num_attention_heads": 4, "vocab_size": 99}
SIZES |= {"intermediate_size": 48, "bos_token_id": 1, "eos_token_id": 2}
MODELS = {
    "GPT2LMHeadModel": {},
    "LlamaForCausalLM": {"num_key_value_heads": 2},
    "BertForMaskedLM": {},
    "T5ForConditionalGeneration": {
        "d_kv": 8,
        "d_ff": 48,
        "num_decoder_layers": 2,
        "decoder_start_token_id": 0,
    },
    "ViTForImageClassification": {"image_size": 32, "patch_size": 8},
}


def make(name):
    kind = getattr(transformers, name)
    return kind(kind.config_class(**SIZES, **MODELS[name])).eval()  # which turns dropout off


@pytest.mark.parametrize("name", MODELS)
def test_transformers_have_the_cpus_losses_and_tokens(name):
    tokens, mask = torch.randint(3, 99, (2, 20)), torch.arange(20) < torch.tensor([[20], [15]])
    batch = {"input_ids": tokens, "labels": tokens, "attention_mask": mask.long()}
    if name.startswith("ViT"):
        batch = {"pixel_values": torch.randn(2, 3, 32, 32), "labels": torch.tensor([0, 1])}
    model, results = make(name), []
    for device in ("frit", "cpu"):
        losses, trained = losses_of(model, device, lambda m, device: m(**on(device, batch)).loss)
        if trained.can_generate():
            losses += trained.generate(tokens[:1].to(device), max_new_tokens=6)[0].tolist()
        results.append(losses)
    assert_close(*results, rtol=1e-4, atol=0)


def test_resnet_has_the_cpus_losses():
    def loss_of(model, device):
        return torch.nn.functional.cross_entropy(
            model(images.to(device)), torch.arange(4, device=device)
        )

    def descent(parameters):
        return torch.optim.SGD(parameters, 1e-4)

    model, images = networks.resnet18(torch.nn), torch.randn(4, 3, 64, 64)
    assert_close(
        *(losses_of(model, each, loss_of, descent)[0] for each in ("frit", "cpu")),
        rtol=1e-3,
        atol=0,
    )


def test_a_growing_cache_builds_nothing_and_plans_only_its_attention():
    model, cache = make("GPT2LMHeadModel").to("frit"), None
    token = torch.randint(3, 99, (1, 40), device="frit")

    def generate(count):
        nonlocal token, cache
        for _ in range(count):
            result = model(token, past_key_values=cache)
            token, cache = result.logits[:, -1:].argmax(2), result.past_key_values
            token.item()

    with torch.no_grad():
        generate(10)
        with counting() as used:
            generate(10)
    assert used.kernels_compiled == 0
    assert used.plans_made <= 10 * 5


@pytest.mark.parametrize(
    "sample",
    [
        pytest.param(sample, id=page)
        for page in ("README.md", "docs/pytorch.md")
        for sample in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        if "import torch" in sample
    ],
)
def test_a_sample_of_the_manual_prints_what_it_does_on_the_cpu(sample, tmp_path):
    on_cpu = sample.replace('"frit"', '"cpu"').replace("import frit.torch", "")
    assert output_of(sample, tmp_path) == output_of(on_cpu, tmp_path) != ""
