"""`frit.numpy.random` with CuPy's rules: distributions take `dtype`, and every draw is an array."""

import collections.abc as _abc
import typing as _typing

import numpy as _numpy

from frit import _core, _types
from frit.numpy import _generators, _without_float64

# Each has its parameters, then `size`, then `dtype`.
_PARAMETER_COUNTS = {
    name: count
    for count, names in enumerate(
        [
            "standard_cauchy standard_exponential",
            "chisquare dirichlet exponential geometric logseries pareto poisson power rayleigh "
            "standard_gamma standard_t weibull zipf",
            "beta binomial f gamma gumbel laplace logistic lognormal negative_binomial "
            "noncentral_chisquare normal uniform vonmises wald",
            "hypergeometric noncentral_f triangular",
        ]
    )
    for name in names.split()
}


_as_array = _core.for_cupy(_core.numpy.asarray)


class Generator(_generators.Generator):
    """NumPy's `Generator` with CuPy's arrays. Its stream is Threefry's, with or without a seed."""

    def __init__(self, bit_generator: _numpy.random.BitGenerator) -> None:
        super().__init__(bit_generator)
        self._stream = _generators.Stream.THREEFRY


for _name in _generators.DRAWS:
    setattr(Generator, _name, _core.for_cupy(vars(_generators.Generator)[_name]))


def default_rng(seed: _types.Seed = None) -> Generator:
    """Makes a `Generator` from a seed, or from the system's entropy."""
    if isinstance(seed, Generator):
        return seed
    return Generator(_numpy.random.default_rng(_core.lend_all(seed)).bit_generator)


class RandomState:
    """A generator with the names of NumPy's global functions. Its distributions take `dtype`."""

    def __init__(self, seed: _types.Seed = None, method: object = None) -> None:
        self.seed(seed)

    def seed(self, seed: _types.Seed = None) -> None:
        """Starts a new stream from a seed, or from the system's entropy."""
        # NumPy's stubs do not know that these draws take and give Frit's arrays.
        self._generator: _typing.Any = default_rng(seed)

    def random_sample(
        self, size: _types.Shape | None = None, dtype: _types.DTypeLike = float
    ) -> _core.ndarray:
        """Uniform numbers from 0 up to, but not including, 1."""
        return _as_array(self._generator.random(size, dtype), dtype)

    def standard_normal(
        self, size: _types.Shape | None = None, dtype: _types.DTypeLike = float
    ) -> _core.ndarray:
        """Normal numbers with the mean 0 and the variance 1."""
        return _as_array(self._generator.standard_normal(size, dtype), dtype)

    def rand(self, *size: int, dtype: _types.DTypeLike = float) -> _core.ndarray:
        """`random_sample`, with the extents as separate arguments."""
        return self.random_sample(size, dtype)

    def randn(self, *size: int, dtype: _types.DTypeLike = float) -> _core.ndarray:
        """`standard_normal`, with the extents as separate arguments."""
        return self.standard_normal(size, dtype)

    def randint(
        self,
        low: _types.ArrayLike,
        high: _types.ArrayLike | None = None,
        size: _types.Shape | None = None,
        dtype: _types.DTypeLike = int,
    ) -> _core.ndarray:
        """Integers from `low` up to, but not including, `high`. With one bound they start at 0."""
        return _as_array(self._generator.integers(low, high, size, dtype), dtype)

    def random_integers(
        self, low: int, high: int | None = None, size: _types.Shape | None = None
    ) -> _core.ndarray:
        """Integers from `low` up to and including `high`. With one bound they start at 1."""
        return self.randint(1, low + 1, size) if high is None else self.randint(low, high + 1, size)

    def choice(
        self,
        a: _types.ArrayLike,
        size: _types.Shape | None = None,
        replace: bool = True,
        p: _types.ArrayLike | None = None,
    ) -> _core.ndarray:
        """Draws from the vector `a`, or from `range(a)`, with the probabilities `p`."""
        if _numpy.ndim(a) > 1:
            raise ValueError(f"choice: a must be 1-dimensional, and its shape is {_numpy.shape(a)}")
        return _as_array(self._generator.choice(a, size, replace, p))

    def bytes(self, length: int) -> bytes:
        """That many random bytes, on the host."""
        drawn: _types.HostArray = _core.to_numpy(self.randint(0, 256, length, "uint8"))
        return drawn.tobytes()

    def permutation(self, a: _types.ArrayLike) -> _core.ndarray:
        """A copy of `a`, or `arange(a)` for an integer, shuffled along the first axis."""
        permuted: _core.ndarray = self._generator.permutation(a)
        return permuted

    def shuffle(self, a: _types.ArrayLike) -> None:
        """Shuffles `a` in place along its first axis."""
        self._generator.shuffle(a)

    def __getattr__(self, name: str) -> _abc.Callable[..., _core.ndarray]:
        if name not in _PARAMETER_COUNTS:
            raise AttributeError(f"'RandomState' object has no attribute '{name}'")
        place = _PARAMETER_COUNTS[name] + 1

        def draw(
            *args: _typing.Any, dtype: _types.DTypeLike | None = None, **kwargs: object
        ) -> _core.ndarray:
            if len(args) == place + 1:
                args, dtype = args[:place], args[place]
            with _without_float64.to_be_cast(dtype):
                return _as_array(getattr(self._generator, name)(*args, **kwargs), dtype)

        return draw


# As in CuPy, NumPy's own seed has no part in it.
_state = RandomState()

_SHARED = {
    *_PARAMETER_COUNTS,
    *(name for name in vars(RandomState) if not name.startswith("_")),
}
_ALIASES = dict.fromkeys(["random", "ranf", "sample"], "random_sample")
_OF_GENERATORS = {"multinomial", "multivariate_normal"}

__all__ = ["Generator", "RandomState", "default_rng", "get_random_state", "set_random_state"]
__all__ += sorted({*_SHARED, *_ALIASES, *_OF_GENERATORS})


def get_random_state() -> RandomState:
    """The generator behind the functions of this module."""
    return _state


def set_random_state(rs: RandomState) -> None:
    """Replaces the generator behind the functions of this module."""
    global _state
    if not isinstance(rs, RandomState):
        raise TypeError(f"set_random_state: got a {type(rs)}; pass a cupy.random.RandomState")
    _state = rs


def __getattr__(name: str) -> _abc.Callable[..., _core.ndarray]:
    if name not in __all__:
        raise AttributeError(f"module 'frit.cupy.random' has no attribute '{name}'")

    def draw(*args: object, **kwargs: object) -> _core.ndarray:
        """Calls the method of this name of the global `RandomState`."""
        owner = _state._generator if name in _OF_GENERATORS else _state
        drawn: _core.ndarray = getattr(owner, _ALIASES.get(name, name))(*args, **kwargs)
        return drawn

    globals()[name] = draw
    return draw
