"""Whole training loops: their steady state, and the examples."""

import gzip
import runpy
import struct
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_array_equal

import frit
import frit.numpy as np
import networks
from frit import _core, nn, optim
from support import counting, run_python, uniform

EXAMPLES = Path(__file__).parents[2] / "examples"


def trainer(model, inputs, targets, batch):
    optimiser = optim.Adam(model.parameters())
    schedule = optim.lr_scheduler.StepLR(optimiser, 1, 0.999)
    inputs, targets = np.array(inputs), np.array(targets)

    def step(number):
        start = number * batch % len(inputs)
        loss = nn.functional.cross_entropy(
            model(inputs[start : start + batch]), targets[start : start + batch]
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        return loss

    return step


def image_trainer(model, batch):
    return trainer(
        model, uniform((2 * batch, 1, 28, 28), "float32"), numpy.arange(2 * batch) % 10, batch
    )


def text_trainer():
    codes = numpy.random.default_rng(0).integers(0, 40, (16, 17))
    model = networks.transformer(nn, np.triu(np.ones((16, 16), bool), 1))
    return trainer(model, codes[:, :-1], codes[:, 1:], 8)


@pytest.mark.parametrize(
    "make",
    [
        lambda: image_trainer(networks.mlp(nn), 100),
        lambda: image_trainer(nn.Sequential(nn.BatchNorm2d(1), nn.Dropout(), networks.cnn(nn)), 4),
        text_trainer,
    ],
    ids=["mlp", "cnn", "transformer"],
)
def test_a_warm_step_compiles_plans_and_allocates_nothing(make):
    step = make()
    for number in range(3):
        last = step(number)
    first = last.item()  # a second loss that stayed on the device would need a buffer of its own
    with counting() as used:
        for number in range(6):
            last = step(number)
            if number == 2:
                last.item()
    assert (used.kernels_compiled, used.plans_made, used.driver_allocations) == (0, 0, 0)
    assert 0 < last.item() != first


def test_a_loop_without_an_optimiser_or_a_read_settles_too():
    model = nn.Sequential(nn.Linear(80, 70), nn.ReLU(), nn.Linear(70, 3))
    x, y = np.array(uniform((64, 80), "float32")), np.array(numpy.arange(64) % 3)

    def train(steps):
        for _ in range(steps):
            nn.functional.cross_entropy(model(x), y).backward()
            with frit.no_grad():
                for parameter in model.parameters():
                    parameter -= 0.1 * parameter.grad
            model.zero_grad()

    train(6)
    with counting() as used:
        train(100)
    assert (used.plans_made, used.driver_allocations) == (0, 0)
    assert used.kernels_launched > 100


@pytest.mark.parametrize("target", [{}, {"style": "gpu", "compute_units": 132}])
def test_an_mlp_step_takes_at_most_20_launches(target):
    _core.configure(**target)
    step = image_trainer(networks.mlp(nn), 100)
    step(0)
    with counting() as used:
        step(1)
    assert used.kernels_launched <= 20


@pytest.mark.slow
def test_memory_is_flat_over_10000_steps():
    model = nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Linear(8, 3))
    step = trainer(model, uniform((32, 8), "float32"), numpy.arange(32) % 3, 16)
    total = np.zeros((), "float32")
    for number in range(5):
        total += step(number).detach()
    pending = _core.pending_count()
    with counting() as used:
        for number in range(10_000):
            total += step(number).detach()
    assert (used.bytes_in_use, used.driver_allocations, used.plans_made) == (0, 0, 0)
    assert _core.pending_count() == pending


def test_the_same_seed_gives_the_same_run():
    def run(seed):
        np.random.seed(seed)
        step = text_trainer()
        return [step(number).item() for number in range(4)]

    assert run(1) == run(1) != run(2)


def test_a_bad_target_raises_in_its_step_and_changes_no_weight():
    targets, model = numpy.array([0, 1] * 18 + [0, 1, 7, 1]), nn.Linear(2, 2)
    step = trainer(model, uniform((40, 2), "float32"), targets, 4)
    for number in range(9):
        step(number)
    before = model.weight.tolist()
    with pytest.raises(IndexError, match="target 7"):
        step(9)
    assert model.weight.tolist() == before


@pytest.mark.parametrize("count", [400, 70_000], ids=["scanned", "too many to scan"])
def test_no_step_of_the_mnist_example_waits(count):
    run_epoch = runpy.run_path(str(EXAMPLES / "train_mnist.py"))["run_epoch"]
    data = np.array(uniform((count, 4), "float32")), np.array(numpy.arange(count) % 10)
    model = nn.Linear(4, 10)
    optimiser = optim.Adam(model.parameters())
    for given in (optimiser, None):
        run_epoch(model, data, count // 10, given)
    with counting() as used:
        run_epoch(model, data, count // 10, optimiser)
    assert used.waits == 2  # for the epoch's loss and accuracy


def write_idx(path, array, packed):
    content = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()
    path.write_bytes(gzip.compress(content) if packed else content)


@pytest.mark.slow
def test_the_mnist_example(tmp_path):
    labels = numpy.arange(300, dtype="uint8") % 10
    images = numpy.zeros((300, 28, 28), "uint8")
    images[numpy.arange(300), labels] = 255
    for name, ending in (("train", ".gz"), ("t10k", "")):
        write_idx(tmp_path / f"{name}-images-idx3-ubyte{ending}", images, ending)
        write_idx(tmp_path / f"{name}-labels.idx1-ubyte{ending}", labels, ending)
    command = [EXAMPLES / "train_mnist.py", tmp_path, "--epochs", 2, "--save", "weights"]
    done = run_python(*command, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1].split()[::4] == ["2", "1.0000"]
    assert (tmp_path / "training.png").read_bytes().startswith(b"\x89PNG")
    model = networks.mlp(nn)
    model.load_state_dict(nn.load(tmp_path / "weights"))
    assert_array_equal(model(np.array(images[:100], "float32") / 255).argmax(1), labels[:100])

    cut = tmp_path / "t10k-images-idx3-ubyte"
    cut.write_bytes(cut.read_bytes()[:-1])
    assert f"{cut} is cut short" in run_python(*command, cwd=tmp_path).stderr


@pytest.mark.slow
def test_the_transformer_example(tmp_path):
    (tmp_path / "text").write_text("one fish, two fish. " * 20)
    done = run_python(EXAMPLES / "train_characters.py", tmp_path / "text", "--steps", 60)
    assert done.returncode == 0, done.stderr
    assert "one fish, two fish. one" in done.stdout.splitlines()[-1][64:]
