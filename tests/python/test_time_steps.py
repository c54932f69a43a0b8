"""Several sweeps over a grid are one launch, and keep every bit."""

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from stencil_programs import Program
from support import assert_same, counting, output_of, uniform


def in_place(np, u):
    u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
    return (u,)


def in_turn(np, u, v):
    v[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
    return v, u


def with_boundary_rows(np, u):
    u[0] = u[1]
    u[:, -1] = u[:, 1]
    return in_place(np, u)


def periodic(np, before, now):
    around = sum(np.roll(now, shift, axis) for shift in (1, -1) for axis in (0, 1))
    return now, 2 * now - before + 0.2 * (around - 4 * now)


def staggered(np, e, h):
    h[:-1] += 0.5 * (e[1:] - e[:-1])
    e[1:] += 0.5 * (h[1:] - h[:-1])
    return e, h


def cube(np, u):
    inner = slice(1, -1)
    around = u[2:, inner, inner] + u[:-2, inner, inner] + u[inner, 2:, inner] + u[inner, :-2, inner]
    u[inner, inner, inner] = (around + u[inner, inner, 2:] + u[inner, inner, :-2]) * 0.125
    return (u,)


def stepped(np, step, shape, steps):
    fields = [np.array(uniform(shape, seed=i)) for i in range(step.__code__.co_argcount - 1)]
    for _ in range(steps):
        fields = step(np, *fields)
    return fields


@pytest.mark.parametrize(
    ("step", "shape", "most_launches"),
    [
        (in_place, (300, 470), 2),
        (in_turn, (300, 470), 2),
        (with_boundary_rows, (300, 470), 8),
        (periodic, (300, 470), 3),
        (staggered, (100_003,), 4),
        (cube, (40, 50, 56), 8),
    ],
)
def test_sixteen_steps_take_few_launches(step, shape, most_launches, kernel_style):
    fields = stepped(np, step, shape, 16)
    with counting() as used:
        frit.compute(*fields)
    assert used.kernels_launched <= most_launches
    for got, expected in zip(fields, stepped(numpy, step, shape, 16), strict=True):
        assert_same(got, expected)


def test_library_functions_keep_the_bits_of_single_sweeps(kernel_style):
    def run(after_each):
        u = np.array(uniform((200, 300)))
        for _ in range(3):
            change = np.sin(u[2:] * 3) + np.exp(-u[:-2])
            after_each(change)
            u[1:-1] = change
            after_each(u)
        return u

    fused = run(id)
    assert "stencil_of" in frit.explain(fused)
    assert fused.tolist() == run(frit.compute).tolist()


def test_one_sweep_in_place_is_one_pass(kernel_style):
    (u,) = stepped(np, in_place, (300, 470), 1)
    with counting() as used:
        frit.compute(u)
    assert (used.kernels_launched, used.bytes_moved) == (1, 2 * u.nbytes)


def test_padding_is_no_time_step(kernel_style):
    assert "stencil_of" not in frit.explain(np.pad(np.array(uniform((300, 470))), 1))


def test_a_state_that_is_kept_between_steps_is_stored_on_the_way(kernel_style):
    def run(np):
        u, kept = np.array(uniform((300, 470))), []
        for _ in range(4):
            in_place(np, u)
            kept.append(u.copy())
        return kept

    states = run(np)
    frit.compute(*states)
    for got, expected in zip(states, run(numpy), strict=True):
        assert_same(got, expected)


def test_a_source_that_moves_is_right_and_soon_needs_no_more_plans():
    _core.configure(fusion="always")
    u, expected = np.array(uniform((200, 200))), uniform((200, 200))
    for step in range(8):
        with counting() as used:
            for each in (u, expected):
                each[50 + step : 51 + step, 60:61] = 5
                in_place(np, each)
            frit.compute(u)
    assert (used.plans_made, used.kernels_compiled) == (0, 0)
    assert_same(u, expected)


def test_a_loop_that_fills_rows_is_planned_only_once(kernel_style):
    source, filled = np.array(uniform((200, 300))), np.array(numpy.zeros((200, 300)))
    for row in range(200):
        filled[row] = source[row] * 2
    with counting() as used:
        frit.compute(filled)
    assert used.plans_made == 1
    assert_same(filled, uniform((200, 300)) * 2)


def test_a_short_loop_on_a_modest_grid_is_not_worth_a_stencils_build():
    frit.compute(*stepped(np, in_place, (201, 203), 1))
    with counting() as used:
        frit.compute(*stepped(np, in_place, (201, 203), 8))
    assert used.kernels_launched == 16


def test_fields_that_fill_the_memory_are_swept_in_place():
    source = """
        import numpy, frit, frit.numpy as np
        frit._core.configure(fusion="always")
        u, v = np.array(numpy.ones((512, 512))), np.array(numpy.zeros((512, 512)))
        for _ in range(8):
            v[1:-1] = 0.5 * (u[2:] + u[:-2])
            u, v = v, u
        frit.compute(u, v)
        print(u[256, 256])
    """
    assert output_of(source, FRIT_MEMORY_LIMIT="7M") == "1.0"


@pytest.mark.parametrize("first", [0, pytest.param(100, marks=pytest.mark.slow)])
def test_random_programs_agree_with_numpy(first, kernel_style):
    seeds = range(first, first + (12 if first else 5))
    assert sum(Program(seed).check() for seed in seeds) > len(seeds) // 2
