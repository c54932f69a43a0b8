"""Attention that never stores its scores."""

import numpy
import pytest
from numpy.testing import assert_allclose

import frit
import frit.numpy as np
from frit import _core
from frit.nn import functional
from gradients import check_gradients, normal
from support import counting, elements


def plainly(q, k, v, mask, is_causal):
    scores = q @ k.mT / q.shape[-1] ** 0.5
    if mask is not None:
        scores = numpy.where(mask, scores, -numpy.inf) if mask.dtype == bool else scores + mask
    if is_causal:
        scores = numpy.where(numpy.tri(*scores.shape[-2:], dtype=bool), scores, -numpy.inf)
    powers = numpy.exp(scores - scores.max(-1, keepdims=True, initial=-1e300))
    return powers / numpy.maximum(powers.sum(-1, keepdims=True), 1e-300) @ v


def operands(queries, keys, size=8, value_size=4):
    return (
        normal(2, 3, queries, size),
        normal(2, 3, keys, size, seed=1),
        normal(2, 3, keys, value_size, seed=2),
    )


def with_an_empty_row():
    mask = normal(2, 1, 19, 21) > 0
    mask[0, 0, 5] = False
    return mask


CASES = {
    "causal": (operands(19, 21), None, True),
    "more queries than keys": (operands(35, 9), None, True),
    "a query that sees nothing": (operands(19, 21), with_an_empty_row(), False),
    "a bias for each key": (operands(19, 21), normal(21) * 50, False),
    "odd sizes": (operands(17, 1, 3, 5), None, False),
}


@pytest.mark.parametrize("case", CASES)
def test_values_and_gradients(kernel_style, case):
    hosts, mask, is_causal = CASES[case]

    def attend(*arrays):
        return functional.scaled_dot_product_attention(*arrays, mask, is_causal=is_causal)

    got = attend(*map(np.array, hosts))
    assert "attention of (" in frit.explain(got)
    assert_allclose(elements(got), plainly(*hosts, mask, is_causal), atol=1e-13)
    check_gradients(attend, hosts)


@pytest.mark.parametrize(("size", "value_size"), [(64, 64), (36, 130)])
def test_float32_over_several_tiles(kernel_style, size, value_size):
    hosts = operands(150, 141, size, value_size)
    weights = normal(2, 3, 150, value_size, seed=3)

    def results(dtype):
        arrays = [np.array(x.astype(dtype)).requires_grad_() for x in hosts]
        got = functional.scaled_dot_product_attention(*arrays, is_causal=True)
        (got * weights.astype(dtype)).sum().backward()
        return [elements(x) for x in (got, *(x.grad for x in arrays))]

    fused = results("f4")
    _core.configure(fusion="never")  # which stores the scores
    for got, expected in zip(fused, results("f8"), strict=True):
        assert_allclose(got, expected, atol=2e-5)


def test_a_row_that_a_huge_number_masks_has_even_weights(kernel_style):
    x, mask = np.array(normal(1, 1, 16, 4).astype("f4")), numpy.zeros((16, 16), "f4")
    mask[0] = -1e9
    values = (x * 1).requires_grad_()
    functional.scaled_dot_product_attention(x, x, values, mask)[0, 0, 0].sum().backward()
    assert_allclose(elements(values.grad), 1 / 16, 1e-6)


def test_dropout_drops_its_share_and_the_gradients_see_the_same_weights(kernel_style):
    q, k, _ = operands(64, 64)
    identity = numpy.broadcast_to(numpy.eye(64), (2, 3, 64, 64))
    weights = elements(functional.scaled_dot_product_attention(q, k, identity, dropout_p=0.25))
    is_kept = weights != 0
    assert_allclose(weights, is_kept * plainly(q, k, identity, None, False) / 0.75, atol=1e-14)
    for axes in [(0, 1, 2), (0, 1, 3), (2, 3)]:
        assert abs(is_kept.mean(axes) - 0.75).max() < 0.12
    assert (is_kept[0, 0] != is_kept[0, 1]).mean() > 0.3
    check_gradients(
        lambda *x: functional.scaled_dot_product_attention(*x, dropout_p=0.25), operands(19, 21)
    )


def test_the_scores_are_never_stored(kernel_style):
    x = np.array(normal(1, 1, 2048, 8).astype("f4")).requires_grad_()
    with counting() as used:
        functional.scaled_dot_product_attention(x, x, x, is_causal=True).sum().backward()
        frit.compute(x.grad)
    assert used.peak_bytes < 2048 * 2048 // 4
