"""Selections by a mask, which are deferred until something needs their size or their memory."""

import copy
import pickle
import random
import threading
import warnings

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import frit
import frit.cupy
import frit.numpy as np
from frit import _core
from support import agree, cases, check, counting, elements, output_of, uniform

LARGE = 1 << 19
on_a_cpu = pytest.mark.skipif(frit.default_device().type != "cpu", reason="prices of a CPU")


def stored(*hosts):
    arrays = [np.array(host) for host in hosts]
    frit.compute(*arrays)
    frit.synchronize()
    return arrays


@cases("""
    s = v > 2; v[s] = np.sqrt(v[s]) + 0.5 * v[s] - 1; v
    v[v > 0] = 2 * v[v > 0]; v
    v[v > 0] = v[v > 0.5]; v
    v[v > 3.7] = v[v < 3.2][:3]; v
    v[v > 5] = v[v < 0]; v
    v[v > 5] = v[v > 0]; v
    s = c > 0; c[s] += c[s]; c[s] //= 3; c[s] **= 2; c
    s = c > 0; c[s] += 0.5; c
    s = c > 0; c[s] = c[s] / 2; c
    s = c >= 0; c[s] = 2 ** c[s]; c
    s = c != 0; c[s] = 2 ** c[s]; c
    c[c > 99] ** -1
    c[c > 0] ** -1
    s = c != 0; (100 // c[s]).sum(), (100 % c[s]).max(), c[s].min(), c[s].astype("uint8").max()
    s = v > 0; s[s] = v[s] < 4; s
    s = m[:, 0] > 0; m[s] = m[s] * m[0] + m[:1]; m
    s = m[:, 0] > 0; m[s, 1] -= m[s, 2]; m[s, 3:] *= m[s, :1]; m
    s = m[0] > 0; m[1, s] = m[2, s]; m[:, s] *= 2; m
    s = m[:, 0] > 0; m[s] = m[s, 0]; m
    s = m[:, 0] > 0; t = m[s, :1]; t += m[s]; t
    s = m[:, 0] > -9; m[s, :4] + m[s, 0]
    s = m[:, 0] > -9; m[s] + m
    s = c[..., 0] > 0; c[s].sum(axis=0), c[s].sum(axis=1), c[s].max(0, keepdims=True), c[s] + 1
    s = c[:, 0, 0] > 0; c[s].mean(axis=(0, 2)), c[s].var((0, -2), ddof=1), c[s].std(keepdims=True)
    s = np.arange(3) > 0; (c.T.copy().T[s] + 1).strides, c.T.copy().T[s].strides
    m.T[m.T > 0] *= 2; m[::-1][m > 0] += 1; m
    m[m > 0].sum(axis=1)
    s = ~np.isnan(n); [f(n[s]) for f in (np.sum, np.prod, np.mean, np.var, np.min, np.max, np.all)]
    s = n != 1; [f(n[s]) for f in (np.sum, np.mean, np.min, np.max, np.any, np.count_nonzero)]
    s = v > 99; v[s].sum(), v[s].prod(), v[s].mean(), v[s].std(), v[s].any(), v[s].all(), v[s] + 1
    v[v > 99].max()
    c[c > 99].min()
    m[m[:, 0] > 99].max(axis=0)
    m[m[:, 0] > 99].mean(axis=0)
    (v - np.inf)[v > 0].max(), (c > 99)[c > 0].max(), (c * 0).astype("uint8")[c > 0].max()
    f[f > 0].mean(), f[f > 0].var(), f[f > 0].sum(dtype="float64"), c[c > 0].mean(dtype=int)
    s = z.real > 0; z[s] = z[s] ** 2 + 1; z[s].mean(), z[s].var(), z[s].max(), abs(z[s])
    s = z.imag > 0; z.real[s] = z.imag[s] * 2; z
    s = v > 0; v[s] = np.where(v[s] > 3, np.clip(v[s], None, 5), v[s].clip(1.5, 2)); v
    s = v > 0; v.max() - v[s], numpy.float32(2) * v[s], numpy.add(v[s], 1), numpy.sum(v[s])
    s = v > 0; t = v[s]; v[:] = 7; s[:] = False; t.sum(), t
    r = m[0].copy(); t = m[m[:, 0] > 0] + r; r[:] = 0; t
    t = v[v > 0]; u = t; t += 1; w = t[1:]; t *= 2; u, w
    t = v[v > 0]; u = t.astype(float); w = t + 0; t[0] = 0; t, u, w
    t = v[v > 0]; np.add(t, 1, out=t); t
    t = np.broadcast_to(v, (2, 9))[np.ones((2, 9), bool)]; t += 1; t
    s = v > 0; np.add(v, 1, out=v, where=s[None]); v
    s = m > 0; np.copyto(m, m[0], where=s[:, :1]); np.copyto(c, 2.5, "unsafe", c > 0); m, c
    np.copyto(v, 1, where=np.ones((2, 9), bool)); v
    s = v > 0; v.flags.writeable = False; v[s] = v[s] + 1; v
    t = m[m[:, 0] > 0]; len(t), t.shape, t.size, t.ndim, t.nbytes, t.dtype == float, t.base is None
    """)
def test_selections_behave_as_numpys(source):
    agree(source, rtol=1e-6)


def random_program(seed):
    """Statements on `x`, `y` and `k`, with exact results. They add what they read to `seen`."""
    pick = random.Random(seed).choice
    masks = ["a", "a", "a", "b", "x > 0", "k % 2 == 0", "rows", "y > 1e9"]

    def selection(mask, depth):
        if depth == 0:
            return f"{pick('xyk')}[{mask}]"
        one, other = selection(mask, depth - 1), selection(mask, pick(range(depth)))
        forms = ["({} + {})", "({} - {})", "np.minimum({}, {})", "np.where({} > 1, {}, 2)"]
        return pick([*forms, "(-{})", "(3 - {})"]).format(one, other)

    for _ in range(12):
        mask = pick(masks)
        value = selection(mask, pick(range(3)))
        reduction = pick(["sum()", "sum(axis=0)", "max()", "min(0)", "any()", "mean()", "size"])
        yield pick([
            f"{pick('xy')}[{mask}] {pick(['=', '+=', '-='])} {value}",
            f"k[{mask}] += 1",
            f"seen.append({value}.{reduction})",
            f"seen.append({value})",
            f"t = {selection('a', 1)}",
            pick(["t += y[a]", "x[a] = t", "t[:1] = 5", "seen.append(t.sum())"]),
            pick(["a = y < x", "a[0] = True", "b[b] = x[b] > 0", "x[1] = 3", "y, x = x, y"]),
        ])  # fmt: skip


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_with_masks_give_numpys_results(seed):
    x, y, k = numpy.random.default_rng(seed).integers(-5, 6, (3, 6, 4))
    given = {"x": x * 1.0, "y": y * 1.0, "k": k, "a": x > y, "b": k > 0, "rows": x[:, 0] > 0}
    outcomes = []
    for module in (numpy, np):
        names = {name: module.array(value) for name, value in given.items()}
        names |= {"np": module, "seen": []}
        for statement in ["t = x[a]", *random_program(seed)]:
            try:
                with warnings.catch_warnings(action="ignore"):
                    exec(statement, names)
            except (ValueError, TypeError):  # `t += y[a]` can deserve both
                names["seen"].append(statement)
        outcomes.append([*names["seen"], names["t"], *(names[name] for name in given)])
    for expected, got in zip(*outcomes, strict=True):
        assert_array_equal(elements(got), expected, strict=True)


def test_both_styles_keep_what_is_not_chosen_out_of_results(kernel_style):
    def program(np, x, label):
        finite = np.isfinite(x)
        total = x[finite].sum(keepdims=True)
        x[finite] = x[finite] * 2
        return total, x, np.stack([x[label == k].mean(axis=0) for k in range(3)])

    x = numpy.floor(uniform((1500, 16)) * 9)
    label = numpy.arange(1500) % 4
    x[label == 3] = [numpy.nan, numpy.inf] * 8
    check(program, x, label)


def test_an_update_under_a_mask_is_one_launch_and_no_wait(place):
    host = uniform(LARGE) * 50
    x, steps = stored(host, numpy.zeros(LARGE, int))
    _core.configure(fusion="always")
    with counting() as used:
        for _ in range(3):
            going = x > 1
            x[going] = np.sqrt(x[going]) + 0.4 * x[going] - 1
            steps[going] += 1
            frit.compute(x, steps)
    assert (used.kernels_launched, used.waits) == (3, 0)
    for _ in range(3):
        host = numpy.where(host > 1, numpy.sqrt(abs(host)) + 0.4 * host - 1, host)
    assert_array_equal(elements(x), host)


def test_a_mask_that_is_written_twice_counts_as_one():
    (x,) = stored(uniform(100))
    with counting() as used:
        x[x > 0.5] = x[x > 0.5] * x[x > 0.5]
    assert used.waits == 0


@pytest.mark.parametrize("name", ["mean", "max", "std", "count_nonzero"])
def test_a_reduction_waits_only_for_its_number(name):
    host = uniform(LARGE)
    (x,) = stored(host)
    with counting() as used:
        got = getattr(np, name)(x[x > 0.5])
    assert used.waits == 1
    assert used.peak_bytes < x.nbytes // 4
    assert got == pytest.approx(getattr(numpy, name)(host[host > 0.5]), rel=1e-12)


def test_means_of_chosen_rows_need_no_wait():
    x, label = stored(uniform((60, 4)), numpy.arange(60) % 3)
    with counting() as used:
        frit.compute(np.stack([x[label == k].mean(axis=0) for k in range(3)]))
    assert used.waits == 0


def test_selections_by_one_mask_share_its_count():
    x, y = stored(uniform(100), uniform((100, 2)))
    with counting() as used:
        one, other = x[x > 0.5], y[x > 0.5]
        assert len(one) == len(other)
        frit.compute(one, other)
    assert used.waits == 1


def test_too_few_elements_give_numpys_warnings(by_size):
    (x,) = stored(uniform(LARGE))
    with pytest.warns(RuntimeWarning) as caught:
        assert numpy.isnan(x[x > 2].mean())
    assert "Mean of empty slice" in str(caught[0].message)


def test_a_strict_error_state_sees_only_the_chosen_elements():
    (x,) = stored(numpy.array([-1.0, 0, 4]))
    with np.errstate(all="raise"):
        x[x > 0] = np.sqrt(x[x > 0])
        with pytest.raises(FloatingPointError):
            1 / x[x >= 0]
    assert x.tolist() == [-1, 0, 2]


def test_elements_that_are_not_chosen_do_not_spoil_gradients():
    x, weight = np.array([-1.0, 4]).requires_grad_(), np.array(3.0).requires_grad_()
    data = np.array([numpy.nan, 2])
    (np.sqrt(x[x > 0]).sum() + (data[data > 0] * weight).sum()).backward()
    assert (x.grad.tolist(), weight.grad.tolist()) == ([0, 0.25], 2)


def test_a_write_reaches_memory_that_is_shared():
    x, y = stored(numpy.zeros(3), numpy.arange(3.0))
    seen = numpy.asarray(x)
    x[y > 0] = y[y > 0] + 1
    assert seen.tolist() == [0, 2, 3]


@pytest.mark.parametrize(
    "use", [numpy.asarray, memoryview, list, copy.copy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_other_code_finds_an_ordinary_array(use):
    (x,) = stored(numpy.arange(4.0))
    chosen = x[x > 1] + 1
    assert type(chosen) is type(x)
    assert list(use(chosen)) == [3, 4]


def test_cupys_selections_stay_cupys():
    x = frit.cupy.arange(6.0)
    with counting() as used:
        x[x > 2] += x[x > 2]
        mean = x[x > 2].mean()
    assert used.waits == 0
    assert type(x[x > 2] + 1) is type(x)
    assert type(mean) is type(x.mean())
    assert (float(mean), (x[x > 2] + 1).get().tolist()) == (8, [7, 9, 11])


def test_a_forked_child_reads_a_selection():
    source = """
        import os, frit.numpy as np
        x = np.arange(4.0)
        chosen = x[x > 1] * 2
        if os.fork() == 0:
            print(chosen.tolist(), flush=True)
            os._exit(0)
        os.wait()
    """
    assert output_of(source) == "[4.0, 6.0]"


def test_threads_that_resolve_one_selection_get_the_same_memory():
    (x,) = stored(uniform(5000))
    for _ in range(20):
        chosen, views = x[x > 0.5], []

        def take_view(chosen=chosen, views=views):
            views.append(chosen[:])

        threads = [threading.Thread(target=take_view) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert [view.base is chosen for view in views] == [True] * 3


@pytest.mark.parametrize(
    "write",
    [
        "x[mask] += 1",
        "x[mask] = turn",
        "np.add(x, 1, out=x, where=mask)",
        "np.copyto(x, turn, where=mask)",
    ],
)
def test_threads_that_write_to_different_elements_lose_no_write(write):
    """A flush lets the other thread run. Each dtype moves it to another place in the loop."""
    code, turns = compile(write, "<test>", "exec"), 1500

    def work(x, mask, totals):
        total = x * 0
        for turn in range(1, turns + 1):
            exec(code, {"np": np, "x": x, "mask": mask, "turn": turn})
            total = total + x
        totals.append(elements(total)[elements(mask)].tolist())

    for dtype in ("i4", "i8", "u4", "f4", "f8"):
        x, mask = stored(numpy.zeros(2, dtype), numpy.array([True, False]))
        totals = []
        threads = [threading.Thread(target=work, args=(x, own, totals)) for own in (mask, ~mask)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert totals == [[turns * (turns + 1) // 2]] * 2


def test_a_flush_stores_only_the_chosen_elements():
    host = uniform(1 << 16)
    (x,) = stored(host)
    with counting() as used:
        kept = [np.exp(x[x > 0.999]) * scale for scale in range(20)]
        np.flush()
    assert used.peak_bytes < x.nbytes
    assert_allclose(elements(kept[3]), numpy.exp(host[host > 0.999]) * 3)


def test_selections_give_up_their_sources_when_memory_runs_out():
    source = """
        import frit, frit.numpy as np
        kept = []
        for shift in range(3):
            x = np.arange(120_000.0) + shift
            frit.compute(x)
            kept.append(x[x < 4])
        del x
        large = np.arange(31 * 2.0**17)
        frit.compute(large)
        print(large[-1], [each.tolist() for each in kept])
    """
    expected = "4063231.0 [[0.0, 1.0, 2.0, 3.0], [1.0, 2.0, 3.0], [2.0, 3.0]]"
    assert output_of(source, FRIT_MEMORY_LIMIT=2**25) == expected


def test_a_function_of_a_few_windows_is_not_computed_for_all():
    source = """
        import frit, frit.numpy as np
        x = np.arange(20_000.0)
        frit.compute(x)
        windows = np.lib.stride_tricks.sliding_window_view(x, 500)
        few = np.sin(windows[np.arange(len(windows)) % 5000 == 0])
        print(round(few.max()), round(few.min()), frit.stats()["peak_bytes"] < 2**20)
    """
    assert output_of(source, FRIT_MEMORY_LIMIT=2**28) == "1 -1 True"


def test_a_list_of_selections_does_not_keep_all_their_sources():
    host = uniform(1 << 13)
    with counting() as used:
        kept = [(x := np.array(host))[x > 0.999] for _ in range(200)]
        np.flush()
    assert used.bytes_in_use < 50 * host.nbytes
    assert_array_equal(elements(kept[0]), host[host > 0.999])


@on_a_cpu
def test_a_cpu_computes_a_costly_function_only_on_the_few_chosen_elements(by_size):
    host = uniform(LARGE)
    (x,) = stored(host)
    with counting() as used:
        total = np.exp(np.sin(x[x > 0.999])).sum()
    assert used.waits > 1
    assert_allclose(total, numpy.exp(numpy.sin(host[host > 0.999])).sum())
    with counting() as used:
        x[x > 0.999] = np.exp(np.sin(x[x > 0.999]))
        frit.compute(x)
    assert used.waits == 1
    assert_allclose(elements(x), numpy.where(host > 0.999, numpy.exp(numpy.sin(host)), host))


@on_a_cpu
def test_a_cpu_writes_few_short_rows_by_their_places(by_size):
    host = uniform((LARGE, 3))
    (x,) = stored(host)
    few = x[:, 0] > 0.99
    with counting() as used:
        x[few] = x[few] * 2 + x[few, :1]
        frit.compute(x)
    assert used.waits == 1
    assert_array_equal(elements(x), numpy.where(host[:, :1] > 0.99, host * 2 + host[:, :1], host))


def test_a_small_selection_that_is_reduced_often_stops_reading_its_source(place):
    (x,) = stored(uniform(LARGE))
    few = x[x > 0.999]
    for bound in range(6):
        (few - bound).sum()
    with counting() as used:
        (few - 1).sum()
    assert used.bytes_moved < x.nbytes // 10


@on_a_cpu
def test_a_cpu_reads_the_source_of_a_small_named_selection_once_for_all_reductions(by_size):
    host = uniform(LARGE)
    (x,) = stored(host)
    with counting() as used:
        few = x[x > 0.99]
        got = few.min(), few.max()
    with counting() as selecting:
        elements(x[x > 0.99])
    assert used.kernels_launched <= selecting.kernels_launched
    assert got == (host[host > 0.99].min(), host.max())


@on_a_cpu
@pytest.mark.parametrize(("period", "is_numpys"), [(50, False), (5000, True)])
def test_a_cpu_leaves_only_very_few_rows_to_numpy(period, is_numpys, by_size):
    host, flags = uniform((LARGE, 2)), numpy.arange(LARGE) % period == 0
    (x,) = stored(host)
    mask = np.zeros(LARGE, bool)
    numpy.asarray(mask)[:] = flags
    with counting() as used:
        got = elements(x[mask].mean(axis=0))
    assert (used.kernels_launched == 0) == is_numpys
    assert_allclose(got, host[flags].mean(axis=0))


@on_a_cpu
@pytest.mark.parametrize(("groups", "counted"), [(1024, 100 - 31), (4, 2)])
def test_a_cpu_counts_the_masks_of_many_groups_only_if_those_are_small(groups, counted, by_size):
    source = f"""
        import numpy, frit, frit.numpy as np
        host, keys = numpy.arange(2.0**20).reshape(-1, 2), [k % {groups} for k in range(100)]
        x, label = np.array(host), np.array(numpy.arange(2**19) % {groups})
        frit.compute(x, label)
        frit.reset_stats()
        means = [x[label == k].mean(axis=0) for k in keys]
        print(frit._core.all_counters()["waits"])
        print(np.stack(means).tolist() == [host[k::{groups}].mean(axis=0).tolist() for k in keys])
    """
    assert output_of(source).split() == [str(counted), "True"]


@on_a_cpu
def test_a_cpu_leaves_a_sparse_mask_that_is_used_often_to_numpy(by_size):
    (x,) = stored(uniform(LARGE))
    few = x > 0.999
    for _ in range(10):
        x[few].sum()
    with counting() as used:
        x[few] += 1
        x[few].sum()
    assert used.kernels_launched == 0
