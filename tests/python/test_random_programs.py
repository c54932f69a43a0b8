import pytest

from frit import _core
from mixed_programs import MixedProgram
from random_programs import Program


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 200, 50))
def test_general_kernels_agree_with_numpy(first):
    _core.configure(fusion="never")
    for seed in range(first, first + 50):
        Program(seed).check()


@pytest.mark.parametrize("seed", range(1000, 1008))
def test_fused_kernels_agree_with_numpy(kernel_style, seed):
    Program(seed).check()


@pytest.mark.filterwarnings("ignore:an array of .* is copied")
@pytest.mark.parametrize("first", range(0, 60, 20))
def test_arrays_on_both_sides_and_in_other_hands_agree_with_numpy(first, place):
    _core.configure(fusion="never")
    _core.earn_device()  # so that arrays of medium size change sides
    for seed in range(first, first + 20):
        MixedProgram(seed).check(40)
