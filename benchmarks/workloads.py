"""Array programs as people write them. `np` is any module that behaves like NumPy."""

from typing import Any


def row_sum_expression(np: Any, x: Any, read_inside: bool = False) -> Any:
    """With `read_inside`, the host reads the total while three named intermediates are alive."""
    square = x**2
    cube = x * square
    scaled = cube * np.sum(x, axis=1)[:, None] - x**3 + 17.2
    total = np.sum(x + square + cube + scaled)
    return float(total) if read_inside else total


def five_point_mean(grid: Any) -> Any:
    around = grid[1:-1, :-2] + grid[1:-1, 2:] + grid[:-2, 1:-1] + grid[2:, 1:-1]
    return 0.2 * (grid[1:-1, 1:-1] + around)


def stencil_sweeps(np: Any, u: Any, v: Any) -> Any:
    v[1:-1, 1:-1] = five_point_mean(u)
    u[1:-1, 1:-1] = five_point_mean(v)
    return u


def relax_until_still(np: Any, u: Any, tolerance: Any) -> int:
    """The source overlaps the target, and the host reads in every iteration."""
    steps = 0
    while True:
        mean = 0.25 * (u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1])
        change = np.abs(mean - u[1:-1, 1:-1]).max()
        u[1:-1, 1:-1] = mean
        steps += 1
        if change < tolerance:
            return steps


def softmax(np: Any, x: Any) -> Any:
    shifted = np.exp(x - x.max(axis=-1, keepdims=True))
    return shifted / shifted.sum(axis=-1, keepdims=True)


def option_prices(
    np: Any, spot: Any, strike: Any, years: Any, rate: float = 0.02, volatility: float = 0.3
) -> Any:
    """A long elementwise chain with two results."""

    def normal_cdf(z: Any) -> Any:
        return 0.5 + 0.5 * np.tanh(0.7978845608 * (z + 0.044715 * z**3))

    spread = volatility * np.sqrt(years)
    upper = (np.log(spot / strike) + (rate + 0.5 * volatility**2) * years) / spread
    discounted = strike * np.exp(-rate * years)
    call = spot * normal_cdf(upper) - discounted * normal_cdf(upper - spread)
    return call, call - spot + discounted


def pairwise_potential(np: Any, x: Any, y: Any, z: Any, mass: Any) -> Any:
    """N x N broadcast intermediates that need never exist."""
    dx, dy, dz = (c[:, None] - c[None, :] for c in (x, y, z))
    return (mass / np.sqrt(dx * dx + dy * dy + dz * dz + 1e-3)).sum(axis=1)
