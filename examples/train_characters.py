"""Trains a small transformer to continue a text, one character at a time."""

import argparse
from pathlib import Path
from typing import Any

import frit
import frit.numpy as np
from frit import nn, optim

CONTEXT, WIDTH, HEADS, LAYERS, BATCH = 64, 96, 4, 2, 16


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)
        self.mlp = nn.Sequential(
            nn.LayerNorm(WIDTH),
            nn.Linear(WIDTH, 4 * WIDTH),
            nn.GELU(),
            nn.Linear(4 * WIDTH, WIDTH),
            nn.Dropout(0.1),
        )

    def forward(self, x: Any) -> Any:
        normal = self.norm(x)
        x = x + self.attention(normal, normal, normal, need_weights=False, is_causal=True)[0]
        return x + self.mlp(x)


class Transformer(nn.Module):
    def __init__(self, letters: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(letters, WIDTH)
        self.positions = nn.Parameter(np.zeros((CONTEXT, WIDTH), np.float32))
        blocks = [Block() for _ in range(LAYERS)]
        self.layers = nn.Sequential(*blocks, nn.LayerNorm(WIDTH), nn.Linear(WIDTH, letters))

    def forward(self, codes: Any) -> Any:
        return self.layers(self.letters(codes) + self.positions)


@frit.no_grad()
def continued(model: Transformer, start: list[int], count: int) -> list[int]:
    model.eval()
    codes = list(start)
    for _ in range(count):
        logits = model(np.array([codes[-CONTEXT:]]))[0, -1]
        # The largest logit after Gumbel noise is a draw from the softmax.
        noise = -np.log(-np.log(np.random.rand(len(logits))))
        codes.append(int((logits / 0.8 + noise).argmax()))
    return codes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a file in UTF-8")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    try:
        text = options.text.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        parser.error(f"cannot read {options.text} as UTF-8: {error}")
    if len(text) <= CONTEXT:
        parser.error(f"{options.text} needs more than {CONTEXT} characters")
    alphabet = sorted(set(text))
    numbers = {letter: number for number, letter in enumerate(alphabet)}
    codes = np.array([numbers[letter] for letter in text])

    np.random.seed(options.seed)
    model = Transformer(len(alphabet))
    optimiser = optim.AdamW(model.parameters(), lr=3e-3)
    schedule = optim.lr_scheduler.CosineAnnealingLR(optimiser, options.steps)
    for step in range(1, options.steps + 1):
        starts = np.random.randint(0, len(text) - CONTEXT, (BATCH, 1))
        pieces = codes[starts + np.arange(CONTEXT + 1)]
        logits = model(pieces[:, :-1]).reshape(-1, len(alphabet))
        loss = nn.functional.cross_entropy(logits, pieces[:, 1:].reshape(-1))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        if step % 100 == 0 or step in (1, options.steps):
            print(f"step {step}: loss {loss.item():.3f}", flush=True)
    print("".join(alphabet[code] for code in continued(model, codes[:CONTEXT].tolist(), 200)))


if __name__ == "__main__":
    main()
