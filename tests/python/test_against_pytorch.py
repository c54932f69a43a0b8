"""Runs where PyTorch is installed."""

import inspect
import re

import numpy
import pytest
from numpy.testing import assert_allclose

import frit
import frit.numpy as np
import networks
from frit import nn, optim
from gradients import normal
from support import cases, flatten, uniform

torch = pytest.importorskip("torch")
safetensors_torch = pytest.importorskip("safetensors.torch")


def host(array):
    return numpy.array(array.detach().tolist())


def twins(make, tmp_path):
    """The same model in both libraries; its weights come through a file of PyTorch's."""
    torch.manual_seed(0)
    theirs, own = make(torch.nn, torch.tensor), make(nn, np.array)
    assert list(own.state_dict()) == list(theirs.state_dict())
    safetensors_torch.save_file(theirs.state_dict(), tmp_path / "weights")
    own.load_state_dict(nn.load(tmp_path / "weights"))
    return own, theirs


def losses(library, to_array, model, make_optimiser, inputs, targets):
    optimiser, found = make_optimiser(library.optim, model.parameters()), []
    for x, y in zip(inputs, targets, strict=True):
        optimiser.zero_grad()
        loss = library.nn.functional.cross_entropy(model(to_array(x)), to_array(y))
        loss.backward()
        optimiser.step()
        found.append(loss.item())
    return found


@pytest.mark.parametrize("name", ["mlp", "cnn", "transformer"])
def test_20_steps_give_pytorchs_losses(tmp_path, name):
    random = numpy.random.default_rng(0)
    if name == "transformer":
        future = numpy.triu(numpy.ones((16, 16), bool), 1)
        models = twins(lambda nn, to_array: networks.transformer(nn, to_array(future)), tmp_path)
        codes = random.integers(0, 3, (20, 8, 17)).cumsum(2) % 40
        data = codes[..., :-1].copy(), codes[..., 1:].copy()
    else:
        models = twins(lambda nn, _: getattr(networks, name)(nn), tmp_path)
        labels = random.integers(0, 10, (20, 100))
        patterns = uniform((10, 1, 28, 28), "float32", 1)
        data = (uniform((20, 100, 1, 28, 28), "float32") + patterns[labels] - 1, labels)
    if name == "cnn":
        # In float32, one ulp of the input can move PyTorch's own losses by 1e-3, through a kink.
        models, data = [model.double() for model in models], (data[0].astype(float), labels)
    own, theirs = (
        losses(library, to_array, model, lambda optim, parameters: optim.Adam(parameters), *data)
        for library, to_array, model in zip(
            (frit, torch), (np.array, torch.tensor), models, strict=True
        )
    )
    assert theirs[-1] < 0.95 * theirs[0]
    assert_allclose(own, theirs, rtol=0, atol=1e-9 if name == "cnn" else 1e-4)


@cases("""
    Linear(4, 3)(c), Linear(4, 2, False)(m), Embedding(5, 3, 2)(k), Flatten(1, 2)(x)
    Conv2d(4, 6, (3, 2), 2, 1, groups=2)(x), Conv1d(3, 2, 2, padding="same", dilation=3)(c),
        Conv2d(4, 2, 3, padding=(2, 1), padding_mode="reflect")(x[0]),
        Conv1d(3, 2, 3, padding=1, padding_mode="circular")(c)
    ConvTranspose2d(4, 6, 3, 2, 1, 1, 2)(x), ConvTranspose2d(4, 2, 2, 1, 0, 1, dilation=2)(x)
    MaxPool2d(3, 2, 1, ceil_mode=True)(x), AvgPool2d(2, 2, 1, True, False)(x), MaxPool1d(2)(m),
        AvgPool1d(3, 2, 1)(c), AdaptiveAvgPool2d((3, None))(x), AdaptiveMaxPool2d(4)(x)
    BatchNorm2d(4)(x), BatchNorm1d(3, 0.1, None, False)(c), BatchNorm1d(4).eval()(m),
        BatchNorm1d(4, track_running_stats=False).eval()(m), LayerNorm((3, 4), bias=False)(c)
    MultiheadAttention(4, 2)(c, c, c), MultiheadAttention(4, 1, bias=False)(m, c[0], c[1]),
        MultiheadAttention(4, 2, kdim=6, vdim=6, batch_first=True)(c, x[:, 0], x[:, 1]),
        MultiheadAttention(4, 2, batch_first=True)(c, c, c, k[:, :3] == 2, True, m[:, :3] > 0.9),
        MultiheadAttention(4, 2)(m, m, m, None, True, c[..., :3], False)
    ReLU()(m), LeakyReLU()(m), ReLU6()(m * 6), Hardtanh()(m), ELU()(m), SiLU()(m), GELU()(m),
        GELU("tanh")(m), Sigmoid()(m), LogSigmoid()(m), Tanh()(m), Softplus()(m * 20),
        Softmax(0)(c), LogSoftmax(-1)(c)
    MSELoss()(m, c[0]), L1Loss()(m, c[0]), SmoothL1Loss(beta=2)(m, c[0]), HuberLoss()(m, c[0]),
        KLDivLoss(reduction="batchmean")(m, abs(c[0])), BCELoss(w)(Sigmoid()(m), c[0] ** 2 % 1),
        BCEWithLogitsLoss(w, pos_weight=w)(m, c[0] ** 2 % 1)
    CrossEntropyLoss(w, ignore_index=2, label_smoothing=0.1)(m, k[0, :3]),
        CrossEntropyLoss(w, label_smoothing=0.1)(m, abs(c[0])), CrossEntropyLoss()(m[0], k[0, 0]),
        NLLLoss(w[:3], reduction="none")(c, k % 3)
""")
def test_layers_give_pytorchs_results_gradients_and_states(source):
    floats = {"m": normal(3, 4), "c": normal(2, 3, 4), "x": normal(2, 4, 5, 6)}
    constants = {"k": numpy.array([[1, 2, 3, 2], [0, 4, 2, 1]]), "w": numpy.arange(1.0, 5)}

    def outcome(nn, to_array):
        layers = []

        def made(name, *args, **kwargs):
            layer = getattr(nn, name)(*args, **kwargs).double()
            weights = {
                k: to_array(normal(*p.shape, seed=len(k))) for k, p in layer.named_parameters()
            }
            layer.load_state_dict(weights, strict=False)
            layers.append(layer)
            return layer

        inputs = {name: to_array(value).requires_grad_() for name, value in floats.items()}
        names = {"made": made, **inputs, **{k: to_array(v) for k, v in constants.items()}}
        results = flatten(eval(re.sub(r"([A-Z]\w+)\(", r"made('\1', ", source), names))
        sum((each * to_array(normal(*each.shape))).sum() for each in results).backward()
        leaves = [*inputs.values(), *(p for layer in layers for p in layer.parameters())]
        states = [array for layer in layers for array in layer.state_dict().values()]
        return [*results, *states, *(leaf.grad for leaf in leaves if leaf.grad is not None)]

    pairs = zip(outcome(nn, np.array), outcome(torch.nn, torch.tensor), strict=True)
    for place, (own, theirs) in enumerate(pairs):
        assert_allclose(host(own), host(theirs), 1e-9, 1e-12, strict=True, err_msg=str(place))


@cases("""
    SGD(p, 0.1, 0.9, 0.1, 0.01)
    Adam(p, 0.1, weight_decay=0.1, amsgrad=True)
    AdamW(p, 0.1, weight_decay=0.3)
    RMSprop(p, momentum=0.5, centered=True)
""")
def test_an_optimiser_goes_on_from_pytorchs_state(source):
    def train(p, optimiser):
        for _ in range(3):
            optimiser.zero_grad()
            (p**4).sum().backward()
            optimiser.step()

    theirs = torch.tensor(normal(5), requires_grad=True)
    their_optimiser = eval(source, {**vars(torch.optim), "p": [theirs]})
    train(theirs, their_optimiser)
    own = nn.Parameter(host(theirs))
    own_optimiser = eval(source, {**vars(optim), "p": [own]})
    own_optimiser.load_state_dict(their_optimiser.state_dict())
    train(own, own_optimiser)
    train(theirs, their_optimiser)
    assert_allclose(host(own), host(theirs), 1e-12)


@pytest.mark.parametrize(
    "path", ["nn", "nn.functional", "nn.init", "nn.utils", "optim", "optim.lr_scheduler"]
)
def test_arguments_have_pytorchs_names_places_and_defaults(path):
    own, theirs = (eval(f"library.{path}", {"library": library}) for library in (frit, torch))
    compared = 0
    for name, value in vars(own).items():
        is_own = getattr(value, "__module__", "").startswith("frit") and name[0] != "_"
        if not is_own or name in ("save", "load", "Parameter", "ndarray"):
            continue
        try:
            model = inspect.signature(getattr(theirs, name)).parameters
        except ValueError:  # it is written in C++
            continue
        if "kwargs" in model:
            continue
        for place, (key, parameter) in enumerate(inspect.signature(value).parameters.items()):
            assert parameter.default == model[key].default, (name, key)
            assert parameter.kind == parameter.KEYWORD_ONLY or list(model)[place] == key, (
                name,
                key,
            )
            compared += 1
    assert compared > 0


@pytest.mark.parametrize("dtype", ["bool", "int64", "float16", "float32", "complex64"])
def test_dlpack_goes_both_ways(dtype):
    expected = numpy.arange(6).reshape(2, 3).astype(dtype).T
    array = np.from_dlpack(torch.from_numpy(expected))
    assert isinstance(array, np.ndarray)
    tensor = torch.from_dlpack(array)
    numpy.testing.assert_array_equal(tensor.numpy(), expected, strict=True)
    tensor.zero_()
    assert array.tolist() == expected.tolist()
