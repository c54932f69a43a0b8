"""Networks that are written once for both libraries: `nn` is `frit.nn` or `torch.nn`."""

from typing import Any


def mlp(nn: Any) -> Any:
    hidden = [nn.Linear(784, 1000), nn.ReLU(), nn.Linear(1000, 1000), nn.ReLU()]
    return nn.Sequential(nn.Flatten(), *hidden, nn.Linear(1000, 10))


def cnn(nn: Any) -> Any:
    def stage(inputs: int, outputs: int) -> list[Any]:
        return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]

    head = [nn.Flatten(), nn.Linear(64 * 7 * 7, 128), nn.ReLU(), nn.Linear(128, 10)]
    return nn.Sequential(*stage(1, 32), *stage(32, 64), *head)


def residual(nn: Any, branch: Any, shortcut: Any = None) -> Any:
    class Residual(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.branch, self.shortcut = branch, shortcut or nn.Identity()

        def forward(self, x: Any) -> Any:
            return self.shortcut(x) + self.branch(x)

    return Residual()


def resnet18(nn: Any) -> Any:
    def normalised(inputs: int, outputs: int, size: int, stride: int) -> Any:
        convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
        return nn.Sequential(convolution, nn.BatchNorm2d(outputs))

    layers, inputs = [normalised(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)], 64
    for outputs in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = outputs // inputs
        branch = [
            normalised(inputs, outputs, 3, stride),
            nn.ReLU(),
            normalised(outputs, outputs, 3, 1),
        ]
        shortcut = normalised(inputs, outputs, 1, stride) if stride > 1 else None
        layers += [residual(nn, nn.Sequential(*branch), shortcut), nn.ReLU()]
        inputs = outputs
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000))


def transformer(nn: Any, hides_future: Any, letters: int = 40, width: int = 32) -> Any:
    """From codes to logits with the axes batch, letter and position. The mask gives the context."""

    class Attention(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.heads = nn.MultiheadAttention(width, 4, batch_first=True)

        def forward(self, x: Any) -> Any:
            return self.heads(x, x, x, need_weights=False, attn_mask=hides_future)[0]

    class Transformer(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.letters = nn.Embedding(letters, width)
            self.positions = nn.Embedding(len(hides_future), width)
            branches = []
            for _ in range(2):
                wide = [nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)]
                branches += [[Attention()], wide]
            blocks = [residual(nn, nn.Sequential(nn.LayerNorm(width), *each)) for each in branches]
            self.layers = nn.Sequential(*blocks, nn.LayerNorm(width), nn.Linear(width, letters))

        def forward(self, codes: Any) -> Any:
            return self.layers(self.letters(codes) + self.positions.weight).swapaxes(1, 2)

    return Transformer()
