"""Times epochs of training beside PyTorch, from the same weights and batches."""

import argparse
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

import frit
import frit.nn
import frit.optim
import networks
from peers import Frit, Peer, Torch

ROUNDS = 3
WARM_UP_STEPS = 5
TOLERANCE = 1e-3  # between the libraries' losses in those steps

Step = Callable[[Any, Any], Any]
"""Trains on one batch, and returns its loss."""


@dataclass(frozen=True)
class Task:
    network: Callable[[Any], Any]
    image: tuple[int, ...]
    classes: int
    batch: dict[str, int]  # these two by the type of device
    steps: dict[str, int]
    optimiser: str = "Adam"


MNIST_BATCH = {"gpu": 100, "cpu": 100}
TASKS = {
    "mlp": Task(networks.mlp, (1, 28, 28), 10, MNIST_BATCH, {"gpu": 600, "cpu": 600}),
    "cnn": Task(networks.cnn, (1, 28, 28), 10, MNIST_BATCH, {"gpu": 600, "cpu": 100}),
    "resnet18": Task(
        networks.resnet18, (3, 224, 224), 1000, {"gpu": 64, "cpu": 8}, {"gpu": 20, "cpu": 5}, "SGD"
    ),
}


def eager_step(library: Any, task: Task, model: Any, **options: Any) -> Step:
    optimiser = getattr(library.optim, task.optimiser)(model.parameters(), **options)

    def step(images: Any, labels: Any) -> Any:
        optimiser.zero_grad()
        loss = library.nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimiser.step()
        return loss.detach()

    return step


def graphed(torch: Any, eager: Step) -> Step:
    """After the first steps, which must run on a stream of their own, it replays a CUDA graph."""
    graph, side, taken = torch.cuda.CUDAGraph(), torch.cuda.Stream(), 0
    fixed: list[Any] = []

    def step(images: Any, labels: Any) -> Any:
        nonlocal taken
        if (taken := taken + 1) <= 3:
            torch.cuda.synchronize()
            with torch.cuda.stream(side):
                loss = eager(images, labels)
            torch.cuda.synchronize()
            return loss
        if not fixed:
            fixed.extend([images.clone(), labels.clone()])
            with torch.cuda.graph(graph):
                fixed.append(eager(*fixed))
        fixed[0].copy_(images)
        fixed[1].copy_(labels)
        graph.replay()
        return fixed[2]

    return step


def contenders(task: Task, on_gpu: bool) -> dict[str, tuple[Peer, Step]]:
    model = task.network(frit.nn)
    weights = {key: numpy.array(array) for key, array in model.state_dict().items()}
    found: dict[str, tuple[Peer, Step]] = {"Frit": (Frit(), eager_step(frit, task, model))}
    if not importlib.util.find_spec("torch"):
        return found
    peer = Torch(on_gpu, compiled=False)
    torch = peer.np
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True

    def twin() -> Any:
        model = task.network(torch.nn).to("cuda" if on_gpu else "cpu")
        model.load_state_dict({key: torch.tensor(array) for key, array in weights.items()})
        return model

    found["PyTorch"] = peer, eager_step(torch, task, twin())
    if on_gpu:
        options = {"capturable": True, "fused": True} if task.optimiser == "Adam" else {}
        found["CUDA graphs"] = peer, graphed(torch, eager_step(torch, task, twin(), **options))
    return found


def measure(name: str, kind: str) -> bool:
    """Prints a line for each contender, and returns whether all losses agree."""
    task = TASKS[name]
    batch, steps = task.batch[kind], task.steps[kind]
    print(f"\n{name}: {steps} steps of {batch} images", flush=True)
    random = numpy.random.default_rng(0)
    labels = random.integers(0, task.classes, steps * batch)
    images = random.random((steps * batch, *task.image), numpy.float32)
    everyone = contenders(task, kind == "gpu")
    data = {who: (peer.upload(images), peer.upload(labels)) for who, (peer, _) in everyone.items()}

    def train(who: str, number: int) -> Any:
        return everyone[who][1](
            *(each[number * batch : (number + 1) * batch] for each in data[who])
        )

    losses = {
        who: [train(who, number).item() for number in range(WARM_UP_STEPS)] for who in everyone
    }
    times: dict[str, list[float]] = {who: [] for who in everyone}
    for _ in range(ROUNDS):
        for who in everyone:
            start = time.perf_counter()
            for number in range(steps):
                loss = train(who, number)
            everyone[who][0].wait(loss)
            times[who].append(time.perf_counter() - start)
    apart = {who: abs(numpy.subtract(own, losses["Frit"])).max() for who, own in losses.items()}
    for who, own in times.items():
        seconds = statistics.median(own)
        ratio = seconds / statistics.median(times["Frit"])
        print(
            f"  {who:14} {seconds:8.3f} s  Frit is {ratio:6.2f}x"
            f"  losses differ by {apart[who]:.1e}",
            flush=True,
        )
    return all(distance <= TOLERANCE for distance in apart.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    device = frit.default_device()
    print(f"device: {device.name} ({device.platform})")
    kind = "gpu" if device.type == "gpu" else "cpu"
    right = [measure(name, kind) for name in parser.parse_args().tasks]
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
