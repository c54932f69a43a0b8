"""What a training program needs beside the operators."""

import copy
import functools
import io
import subprocess
import threading
from pathlib import Path

import pytest
import torch
from torch import nn
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

from torch_support import agree, counting, losses_of, on, output_of

X = torch.linspace(-2, 2, 48).view(6, 8).sin()


def network():
    return nn.Sequential(nn.Linear(8, 16), nn.BatchNorm1d(16), nn.Tanh(), nn.Linear(16, 8))


def error_of(model, device):
    return (model(X.to(device)) - X.to(device)).square().mean()


def test_the_device_is_the_accelerator():
    assert torch.accelerator.is_available()
    assert torch.accelerator.current_accelerator() == torch.device("frit")
    x = torch.randn(1 << 16, device="frit")
    with counting() as used:
        torch.accelerator.synchronize()
    assert used.kernels_launched > 0
    held = torch.frit.memory_allocated()
    del x
    assert torch.frit.memory_allocated() == held - (4 << 16)
    with pytest.raises(RuntimeError, match="no device 1"):
        torch.ones(1, device="frit:1")


def test_the_devices_module_is_documented():
    own = [
        x
        for x in vars(torch.frit).items()
        if getattr(x[1], "__module__", "") == "frit.torch.device"
    ]
    assert len(own) > 20
    assert [name for name, value in own if not name.startswith("_") and not value.__doc__] == []


OPTIMISERS = {
    "SGD": {"lr": 0.1, "momentum": 0.9, "nesterov": True, "weight_decay": 0.1},
    "Adam": {"amsgrad": True, "weight_decay": 0.1},
    "AdamW": {},
}


@pytest.mark.parametrize("kind", ["foreach", "fused"])
@pytest.mark.parametrize("name", OPTIMISERS)
def test_optimisers(name, kind):
    make = functools.partial(getattr(torch.optim, name), **OPTIMISERS[name], **{kind: True})
    model = nn.Sequential(nn.Linear(8, 16), nn.LayerNorm(16), nn.Linear(16, 8))
    got, expected = (losses_of(model, each, error_of, make) for each in ("frit", "cpu"))
    assert_close(got[0], expected[0], rtol=1e-5, atol=0)
    assert_close(on("cpu", got[1].state_dict()), expected[1].state_dict())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Adadelta", "Adagrad", "Adamax", "NAdam", "RAdam", "RMSprop"])
def test_other_optimisers(name):
    model, make = nn.Linear(8, 8), getattr(torch.optim, name)
    assert_close(
        *(losses_of(model, each, error_of, make)[0] for each in ("frit", "cpu")), rtol=1e-4, atol=0
    )


def test_a_warm_step_plans_nothing_waits_for_nothing_and_fuses_the_update():
    model, x = nn.Sequential(*(nn.Linear(8, 8) for _ in range(150))).to("frit"), X.to("frit")
    optimiser = torch.optim.AdamW(model.parameters())
    for _ in range(4):
        with counting() as used:
            optimiser.zero_grad()
            model(x).sum().backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            torch.frit.synchronize()
            with counting() as update:
                optimiser.step()
    assert (used.plans_made, used.waits) == (0, 0)
    assert 0 < update.kernels_launched <= 300


@pytest.mark.parametrize("layer", [nn.LSTM, nn.GRU])
def test_recurrent_layers(layer):
    def loss_of(model, device):
        return model(X.view(3, 2, 8).to(device))[0].square().sum()

    model = layer(8, 4, 2, bidirectional=True)
    assert_close(
        *(losses_of(model, each, loss_of)[0] for each in ("frit", "cpu")), rtol=1e-5, atol=0
    )


def test_moving_a_model_keeps_its_weights_tied():
    model = nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 8))
    model[1].weight = model[0].weight
    for moved in (model.to("frit"), copy.deepcopy(model), model.cpu()):
        assert moved[0].weight is moved[1].weight


def test_moving_a_model_keeps_its_parameters_hooks_and_attributes():
    model = nn.Sequential(nn.Linear(8, 8), nn.LazyLinear(2))
    weight = model[0].weight
    weight.register_hook(lambda gradient: gradient * 0 + 1)
    weight.note = "kept"
    model.to("frit")(X.to("frit")).sum().backward()
    assert model[0].weight is weight
    assert (weight.device.type, weight.note, weight.grad.sum().item()) == ("frit", "kept", 64)


def test_stock_layers_in_inference():
    def program(x, hidden):
        with torch.no_grad():
            return copy.deepcopy(model).to(x.device)(x, src_key_padding_mask=hidden)

    model = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 1).eval()
    agree(program, X.view(2, 3, 8), torch.eye(2, 3).bool())


def test_weight_norm():
    model = nn.utils.parametrizations.weight_norm(nn.Linear(8, 8))
    assert_close(
        *(losses_of(model, each, error_of)[0] for each in ("frit", "cpu")), rtol=1e-5, atol=0
    )


def test_storages():
    x = torch.tensor([1], dtype=torch.int16, device="frit")
    x.untyped_storage().byteswap(torch.int16)
    assert (x.item(), x.untyped_storage().new().device) == (256, x.device)


def test_saving_loading_and_copying_keep_views_together():
    whole = torch.arange(12.0, device="frit")
    saved = {
        "whole": whole,
        "part": whole.view(3, 4)[1:, ::2],
        "half": whole.bfloat16(),
        "none": whole[:0] * 1,
    }
    file = io.BytesIO()
    torch.save(saved, file)
    loaded = [torch.load(io.BytesIO(file.getvalue()), each) for each in (None, "frit", "cpu")]
    for twin, device in zip([copy.deepcopy(saved), *loaded], ["frit"] * 3 + ["cpu"], strict=True):
        assert_close(twin, on(device, saved))
        twin["whole"].zero_()
        assert (twin["part"].sum().item(), whole.sum().item()) == (0, 66)


def test_training_resumes_with_the_same_bits():
    def train(model, optimiser):
        optimiser.zero_grad()
        error_of(lambda x: nn.functional.dropout(model(x)), "frit").backward()
        optimiser.step()
        return copy.deepcopy(
            (model.state_dict(), optimiser.state_dict(), torch.frit.get_rng_state())
        )

    models = [network().to("frit") for _ in range(2)]
    optimisers = [torch.optim.Adam(each.parameters()) for each in models]
    weights, moments, random = on("cpu", train(models[0], optimisers[0]))
    expected = train(models[0], optimisers[0])
    models[1].load_state_dict(weights)
    optimisers[1].load_state_dict(moments)
    torch.frit.set_rng_state(random)
    assert_close(train(models[1], optimisers[1])[0], expected[0], rtol=0, atol=0)


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_checkpoints_repeat_their_dropout(is_reentrant):
    def gradient(wrap):
        torch.manual_seed(1)
        x = X.to("frit").requires_grad_()
        wrap(lambda x: nn.functional.dropout(x.sin()).square(), x).sum().backward()
        return x.grad

    assert_close(
        gradient(functools.partial(checkpoint, use_reentrant=is_reentrant)),
        gradient(lambda f, x: f(x)),
    )


@pytest.mark.parametrize("in_thread", [False, True])
def test_an_error_in_a_backward_hook_reaches_the_caller(in_thread):
    caught = []

    def run():
        y = torch.ones(2, device="frit", requires_grad=True) * 2
        y.register_hook(lambda gradient: {}["missing"])
        try:
            y.sum().backward()
        except KeyError as error:
            caught.append(str(error))

    thread = threading.Thread(target=run)
    (thread.start(), thread.join()) if in_thread else run()
    assert caught == ["'missing'"]


def test_hooks_and_second_derivatives():
    def program(x):
        y = x.requires_grad_().tanh() @ x.T
        y.register_hook(lambda gradient: gradient * 3)
        (first,) = torch.autograd.grad(y.square().sum(), x, create_graph=True)
        return torch.autograd.grad(first.square().sum(), x)

    agree(program, X, rtol=1e-4, atol=1e-2)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_autocast(dtype):
    layer, x = nn.Linear(8, 8).to("frit"), X.to("frit")
    with torch.autocast("frit", dtype):
        y = layer(x)
        results = [y, y.relu(), x @ x.T, y.softmax(1), y.sum(), y.sum(dtype=dtype), y + x]
        loss = nn.functional.cross_entropy(y, x.argmax(1))
    assert [each.dtype == dtype for each in results] == [
        True,
        True,
        True,
        False,
        False,
        True,
        False,
    ]
    assert_close(y.float(), layer(x), atol=0.02, rtol=0)
    loss.backward()
    assert (loss.dtype, layer.weight.grad.dtype, layer(x).dtype) == (torch.float32,) * 3


@pytest.mark.parametrize("is_fused", [False, True])
def test_a_scaler_skips_a_step_that_overflows(is_fused):
    def program(weight):
        optimiser = torch.optim.Adam([weight.requires_grad_()], 0.1, fused=is_fused)
        scaler, seen = torch.amp.GradScaler(weight.device.type, 2.0**16, growth_interval=2), []
        for _ in range(5):
            optimiser.zero_grad()
            scaler.scale(weight.half().float().sum()).backward()
            scaler.step(optimiser)
            scaler.update()
            seen.append((scaler.get_scale(), weight.detach().clone()))
        assert [scale for scale, _ in seen] == [2**15, 2**15, 2**16, 2**15, 2**15]
        return seen

    agree(program, X)


def test_a_loader_with_workers_and_pinned_memory(tmp_path):
    source = """
        import torch, frit.torch
        total = torch.ones((), device="frit") * 0
        data = torch.utils.data.DataLoader(torch.arange(10.0), 3, num_workers=2, pin_memory=True)
        for batch in [*data, *data]:
            total += batch.to("frit", non_blocking=True).sum()
        print(total.to("cpu", non_blocking=True))
    """
    assert output_of(source, tmp_path) == "tensor(90.)"


def test_the_device_may_come_after_a_backward(tmp_path):
    source = """
        import torch
        torch.ones(1, requires_grad=True).sum().backward()
        import frit
        print(hasattr(torch, "frit"))
        import frit.torch
        x = torch.ones(1, device="frit", requires_grad=True)
        (x * 3).sum().backward()
        print(x.grad)
    """
    assert output_of(source, tmp_path) == "False\ntensor([3.], device='frit:0')"


def test_data_parallel_training_over_gloo(tmp_path):
    source = """
        import copy, os, torch, frit.torch
        import torch.distributed as dist

        def work(rank):
            os.environ["GLOO_SOCKET_IFNAME"] = "lo"
            dist.init_process_group("gloo", f"file://{os.getcwd()}/store", rank=rank, world_size=2)
            torch.manual_seed(rank)
            model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 2).to("frit"))
            alone, x = copy.deepcopy(model.module).cpu(), torch.arange(16.0).view(4, 4) / 9
            for each, batch in [(model, x[rank::2].to("frit")), (alone, x)]:
                optimiser = torch.optim.SGD(each.parameters(), 0.1)
                for _ in range(3):
                    optimiser.zero_grad()
                    each(batch).square().mean().backward()
                    optimiser.step()
            torch.testing.assert_close(model.module.weight.cpu(), alone.weight)
            total = torch.tensor([rank + 1.0], device="frit")
            parts = torch.zeros(2, 1, device="frit")
            dist.all_gather(list(parts), total)
            dist.all_reduce(total)
            dist.barrier()
            if rank == 0:
                print(total.item(), parts.flatten().tolist())
            dist.destroy_process_group()

        if __name__ == "__main__":
            torch.multiprocessing.spawn(work, nprocs=2)
    """
    assert output_of(source, tmp_path).splitlines()[-1] == "3.0 [1.0, 2.0]"


def test_a_script_for_cuda(tmp_path):
    source = """
        import torch
        assert torch.cuda.is_available() and torch.cuda.device_count() == 1
        device = torch.device("cuda:0")
        torch.cuda.set_device(device)
        torch.cuda.manual_seed_all(1)
        model = torch.nn.DataParallel(torch.compile(torch.nn.LazyLinear(2)).cuda()).to(device)
        torch.empty(1, pin_memory=True).cuda().record_stream(torch.cuda.current_stream())
        halved = torch.amp.custom_fwd(device_type="cuda", cast_inputs=torch.float32)(
            lambda context, x: x @ x.T
        )
        with torch.device("meta"):
            assert torch.ones(1).is_meta
        with torch.device("cuda"):
            made = [torch.ones(1), torch.nn.Linear(1, 1).weight]
        @torch.jit.script
        def scripted(x):
            return torch.zeros(3, device=x.device)
        made.append(scripted(made[0]))
        random = torch.Generator(device="cuda")
        made += [torch.nn.Linear(1, 1).cuda().bias, torch.nn.Linear(1, 1, device="cuda").bias]
        made += [torch.ones(1).cuda(), torch.ones(1).to(device="cuda")]
        made += [torch.ones(1).new_ones(1, device=0)]
        scaler, optimiser = torch.amp.GradScaler(), torch.optim.SGD(model.parameters())
        with torch.autocast("cuda"):
            y = model(torch.randn(3, 2, device="cuda", generator=random))
            assert torch.is_autocast_enabled() and halved(model, y).dtype == torch.float32
        scaler.scale(y.sum()).backward()
        scaler.step(optimiser)
        for kind in torch.optim.AdamW, torch.optim.RMSprop, torch.optim.NAdam:
            kind(model.parameters()).step()
        torch.save(y, "y.pt")
        assert torch.load("y.pt", map_location={"cuda:0": "cpu"}).is_cpu
        torch.save(y.cpu(), "y.pt")
        made.append(torch.load("y.pt", map_location="cuda"))
        made.append(torch.load("y.pt", map_location=lambda storage, _: storage.cuda(0)))
        with torch.cuda.device(0):
            torch.cuda.set_stream(torch.cuda.Stream())
        torch.cuda.reset_accumulated_memory_stats()
        assert torch.cuda.memory_stats()["allocated_bytes.all.peak"] > 0
        assert "MiB" in torch.cuda.memory_summary() and torch.backends.cudnn.version() is None
        torch.cuda.synchronize()
        print({each.device.type for each in made}, y.dtype, scaler.get_scale())
    """
    printed = output_of(source, tmp_path, "-m", "frit", "--as", "torch")
    assert printed == "{'frit'} torch.float16 65536.0"


@pytest.mark.slow
def test_a_small_gpu_without_float64(tmp_path, monkeypatch, allowed):
    tests, library = Path(__file__).parents[1], tmp_path / "libshim.so"
    command = ["c++", "-std=c++20", "-shared", "-fPIC", tests / "shim/shim.cpp", "-o", library]
    subprocess.run(command, check=True)
    monkeypatch.setenv("PYTHONPATH", str(tests / "python"))
    monkeypatch.setenv("FRIT_DEVICE", "portable")
    monkeypatch.setenv("SHIM_LIBRARY", str(library))
    monkeypatch.setenv("SHIM_TRAITS", '{"is_gpu": 1, "group_size": 64, "no_float64": 1}')
    source = """
        import shim, torch, frit, frit.torch
        weight = torch.ones(3, device="frit", requires_grad=True)
        optimiser, scaler = torch.optim.SGD([weight], 0.25), torch.amp.GradScaler("frit")
        scaler.scale((weight * torch.tensor(2.0, dtype=torch.float64)).sum()).backward()
        assert frit.stats()["host_fallbacks"] == 0
        scaler.step(optimiser)
        wide = weight.detach().double() + 2**-40
        wide[1:] += torch.arange(2, device="frit")
        print((wide - 0.5).tolist() == [2**-40, 2**-40, 1 + 2**-40], wide.float())
    """
    assert output_of(source, tmp_path) == "True tensor([0.5000, 0.5000, 1.5000], device='frit:0')"
