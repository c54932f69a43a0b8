"""Times the same PyTorch programs on the device "frit" and on CUDA, or without a GPU on the CPU.

A process has one accelerator, so all of PyTorch's own runs come first.
"""

import argparse
import functools
import importlib
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

import frit
import networks
from frit import _core

ROUNDS = 8
Work = Callable[[], Any]
"""Gives a loss or a token, as a tensor."""


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.before = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.after = nn.Linear(width, width)
        wide = [nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)]
        self.wide = nn.Sequential(nn.LayerNorm(width), *wide)

    def forward(self, x: Any, cache: list[Any]) -> Any:
        parts = self.before(x).unflatten(2, (3, -1, 64)).permute(2, 0, 3, 1, 4)
        queries, *pair = parts.unbind()
        is_first = not cache
        cache[:] = pair if is_first else [torch.cat(x, 2) for x in zip(cache, pair, strict=True)]
        mixed = nn.functional.scaled_dot_product_attention(queries, *cache, is_causal=is_first)
        x = x + self.after(mixed.transpose(1, 2).flatten(2))
        return x + self.wide(x)


class Gpt(nn.Module):  # type: ignore[misc]
    def __init__(self, layers: int, width: int, words: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, width)
        self.blocks = nn.ModuleList(Block(width) for _ in range(layers))
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, words))

    def forward(self, tokens: Any, caches: list[list[Any]] | None = None) -> Any:
        x = self.words(tokens)
        for number, block in enumerate(self.blocks):
            x = block(x, caches[number] if caches else [])
        return self.head(x)


class Recurrent(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, words: int) -> None:
        super().__init__()
        self.words, self.head = nn.Embedding(words, width), nn.Linear(width, words)
        self.cells = nn.LSTM(width, width, 2, batch_first=True)

    def forward(self, tokens: Any) -> Any:
        return self.head(self.cells(self.words(tokens))[0])


def training(model: Any, x: Any, labels: Any, device: str, is_mixed: bool = False) -> Work:
    model, x, labels = model.to(device), x.to(device), labels.to(device)
    optimiser = torch.optim.AdamW(model.parameters(), 1e-5)

    def step() -> Any:
        optimiser.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=is_mixed):
            loss = nn.functional.cross_entropy(model(x).flatten(0, -2), labels.flatten())
        loss.backward()
        optimiser.step()
        return loss

    return step


def gpt_step(device: str, on_gpu: bool, is_mixed: bool = False) -> Work:
    model = Gpt(12, 768, 50304) if on_gpu else Gpt(4, 256, 8192)
    tokens = torch.randint(8192, (8, 1024) if on_gpu else (4, 512))
    return training(model, tokens, tokens.roll(1), device, is_mixed)


def resnet_step(device: str, on_gpu: bool) -> Work:
    images = torch.rand(64 if on_gpu else 8, 3, 224, 224)
    return training(networks.resnet18(nn), images, torch.arange(len(images)), device)


def lstm_step(device: str, on_gpu: bool) -> Work:
    tokens = torch.randint(8192, (20, 35))
    return training(Recurrent(256, 8192), tokens, tokens.roll(1), device)


def ten_tokens(device: str, on_gpu: bool) -> Work:
    model = Gpt(12, 768, 50304).to(device)
    caches: list[list[Any]] = [[] for _ in model.blocks]
    tokens = [torch.randint(8192, (1, 64)).to(device)]

    def generate() -> Any:
        with torch.no_grad():
            for _ in range(10):
                tokens.append(model(tokens[-1], caches)[:, -1:].argmax(2))
                tokens[-1].item()
        return tokens[-1]

    return generate


def thousand_operators(device: str, on_gpu: bool) -> Work:
    """All results but the last are dropped, so this is the host's time."""
    x = torch.ones(1, device=device)

    def add() -> Any:
        for _ in range(1000):
            result = x + x
        return result

    return add


WORKS: dict[str, Callable[[str, bool], Work]] = {
    "gpt": gpt_step,
    "gpt-bfloat16": functools.partial(gpt_step, is_mixed=True),
    "resnet18": resnet_step,
    "lstm": lstm_step,
    "ten-tokens": ten_tokens,
    "thousand-operators": thousand_operators,
}


def measure(name: str, device: str, on_gpu: bool) -> tuple[float, float, int]:
    """The least seconds, the last result, and on an accelerator the peak of memory."""
    torch.manual_seed(0)
    work, module = WORKS[name](device, on_gpu), torch.get_device_module(device)
    times = []
    for _ in range(ROUNDS):
        if device != "cpu":
            module.reset_peak_memory_stats()
        start = time.perf_counter()
        result = work().item()
        module.synchronize()
        times.append(time.perf_counter() - start)
    return min(times), result, 0 if device == "cpu" else module.max_memory_allocated()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--works", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--portable", action="store_true", help="use no tensor cores")
    options = parser.parse_args()
    torch.backends.cudnn.allow_tf32 = False  # or its float32 would have 10 bits of fraction
    on_gpu = frit.default_device().type == "gpu"
    print(f"device: {frit.default_device().name}; PyTorch {torch.__version__}; milliseconds")
    peers = [measure(name, "cuda" if on_gpu else "cpu", on_gpu) for name in options.works]
    if on_gpu:
        torch.cuda.empty_cache()
    importlib.import_module("frit.torch")
    if options.portable:
        _core.configure(style="gpu")
    for name, (theirs, expected, their_bytes) in zip(options.works, peers, strict=True):
        own, got, own_bytes = measure(name, "frit", on_gpu)
        torch.testing.assert_close(got, expected, rtol=1e-2, atol=0)
        print(
            f"| {name} | {own * 1e3:.4g} | {theirs * 1e3:.4g}"
            f" ({theirs / own:.2f}\N{MULTIPLICATION SIGN})"
            f" | {own_bytes >> 20} MiB | {their_bytes >> 20} MiB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
