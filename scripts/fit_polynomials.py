"""Prints the coefficients of the polynomials in src/codegen/math/. It needs mpmath.

Each polynomial interpolates its function at the Chebyshev nodes of an interval, which comes within
a small factor of the least possible error.
"""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from mpmath import mp


class Fit(NamedTuple):
    function: Callable[[Any], Any]
    interval: tuple[float, float]
    terms: tuple[int, int]  # for float and for double


def of_square(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda z: function(mp.sqrt(z))


HALF_LN2, WIDEST_RATIO, WIDEST_ANGLE = 0.3467, 0.3432, 0.8
FITS = {
    "exp": Fit(lambda r: (mp.expm1(r) - r) / r**2, (-HALF_LN2, HALF_LN2 + 1e-9), (6, 11)),
    "sinh": Fit(of_square(lambda r: (mp.sinh(r) - r) / r**3), (0, HALF_LN2**2), (3, 5)),
    "cosh": Fit(of_square(lambda r: (mp.cosh(r) - 1) / r**2), (0, HALF_LN2**2), (3, 6)),
    "tanh": Fit(of_square(lambda x: (mp.tanh(x) - x) / x**3), (0, 0.875**2), (7, 14)),
    "log": Fit(of_square(lambda u: (2 * mp.atanh(u / 2) - u) / u**3), (0, WIDEST_RATIO**2), (3, 7)),
    "pow": Fit(
        of_square(lambda u: (2 * mp.atanh(u / 2) - u - u**3 / 12) / u**5),
        (0, WIDEST_RATIO**2),
        (3, 8),
    ),
    "cbrt": Fit(lambda f: 1 / mp.cbrt(1 + f), (-0.293, 0.415), (6, 12)),
    "sin": Fit(of_square(lambda r: (mp.sin(r) - r) / r**3), (0, WIDEST_ANGLE**2), (4, 7)),
    "cos": Fit(
        of_square(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4), (0, WIDEST_ANGLE**2), (3, 6)
    ),
    "asin": Fit(of_square(lambda t: (mp.asin(t) - t) / t**3), (0, 0.25), (6, 13)),
    "atan": Fit(of_square(lambda t: (mp.atan(t) - t) / t**3), (0, 0.25), (6, 13)),
}


def float_literal(value: Any) -> str:
    (rounded,) = struct.unpack("f", struct.pack("f", float(value)))
    return f"{rounded:.9}f"


def double_literal(value: Any) -> str:
    return repr(float(value))


def main() -> None:
    mp.dps = 100
    for name, fit in FITS.items():
        for terms, literal in zip(fit.terms, (float_literal, double_literal), strict=True):
            coefficients, error = mp.chebyfit(fit.function, fit.interval, terms, error=True)
            listed = ", ".join(map(literal, reversed(coefficients)))
            print(f"{name}, error 2^{float(mp.log(error, 2)):.1f}: {listed}")


if __name__ == "__main__":
    main()
