"""Random loops of stencil sweeps, against NumPy. For a long run:

python stencil_programs.py FIRST_SEED COUNT [STYLE]
"""

import random
import sys

import numpy

import frit
import frit.numpy
from frit import _core
from support import assert_same

SHAPES = [(40_000,), (33_333,), (200, 200), (131, 517), (1100, 41), (20, 45, 54), (37, 26, 50)]
FIELDS = "uvw"


class Program:
    """Its arithmetic is exact or correctly rounded, so the results have NumPy's bits."""

    def __init__(self, seed):
        self.choose = random.Random(seed)
        self.seed = seed
        self.shape = self.choose.choice(SHAPES)
        self.dtype = self.choose.choice(["float64", "float32", "float32", "int32"])
        self.fields = FIELDS[: self.choose.randint(1, 3)]
        self.margin = self.choose.choice([1, 1, 1, 2])
        kinds = [self.sweep] * 3 + [self.edge] * 2 + [self.rolled, self.staggered, self.poke]
        self.lines = [self.choose.choice([self.sweep, self.rolled, self.staggered])()]
        self.lines += [self.choose.choice(kinds)() for _ in range(self.choose.randint(0, 3))]
        if len(self.fields) > 1 and self.choose.random() < 0.4:
            self.lines.append("u, v = v, u")
        if self.choose.random() < 0.2:
            reading = self.choose.choice(["u.copy()", "u.max()", "u[3].copy()"])
            self.lines.append(f"if step == 2: kept.append({reading})")
        self.steps = self.choose.choice([3, 4, 9])

    def field(self):
        return self.choose.choice(self.fields)

    def interior(self, shifts=None):
        shifts = shifts or [0] * len(self.shape)
        ends = [
            (self.margin + s, n - self.margin + s) for s, n in zip(shifts, self.shape, strict=True)
        ]
        return ", ".join(f"{start}:{stop}" for start, stop in ends)

    def neighbour(self):
        shifts = [0] * len(self.shape)
        for _ in range(self.choose.choice([1, 1, 1, 2])):
            shifts[self.choose.randrange(len(shifts))] = self.choose.randint(
                -self.margin, self.margin
            )
        return f"{self.field()}[{self.interior(shifts)}]"

    def mixed(self, terms):
        total = terms[0]
        for term in terms[1:]:
            form = self.choose.choice(["{} + {}", "{} + {}", "{} - {}", "np.maximum({}, {})"])
            total = f"({form.format(total, term)})"
        return f"{total} // 3" if self.dtype == "int32" else f"{total} * (0.3 + step / 64)"

    def sweep(self):
        terms = [self.neighbour() for _ in range(self.choose.randint(2, 5))]
        others = [
            f"row[{self.margin}:-{self.margin}]",
            f"fixed[{self.interior()}]",
            "row[step, ...]",
        ]
        terms += self.choose.sample(others, self.choose.choice([0, 0, 1]))
        if self.choose.random() < 0.2:
            terms.append(f"np.where({self.neighbour()} > 40, {self.neighbour()}, 1)")
        target = f"{self.field()}[{self.interior()}]"
        return f"{target} {self.choose.choice(['=', '=', '+='])} {self.mixed(terms)}"

    def edge(self):
        """A fixed, a reflecting or a periodic boundary."""
        field, before = self.field(), ":, " * self.choose.randrange(len(self.shape))
        target, source = self.choose.choice([(0, 1), (-1, -2), (0, -2), (-1, 1), (0, None)])
        value = "step" if source is None else f"{field}[{before}{source}, ...]"
        return f"{field}[{before}{target}] = {value}"

    def rolled(self):
        def roll():
            axis = self.choose.randrange(len(self.shape))
            return f"np.roll({self.field()}, {self.choose.choice([1, -1, 1, -1, 2])}, {axis})"

        terms = [self.field(), *(roll() for _ in range(self.choose.randint(1, 4)))]
        return f"{self.field()} = {self.mixed(terms)}"

    def staggered(self):
        source, before = self.field(), ":, " * self.choose.randrange(len(self.shape))
        flux = self.mixed([f"{source}[{before}1:]", f"{source}[{before}:-1]"])
        return (
            f"flux = {flux}; {self.field()}[{before}1:-1] -= flux[{before}1:] - flux[{before}:-1]"
        )

    def poke(self):
        place = ", ".join(f"{at}:{at + 1}" for at in map(self.choose.randrange, self.shape))
        return f"{self.field()}[{place}] += step"

    def run(self, np):
        numbers = numpy.random.default_rng(self.seed)
        shapes = dict.fromkeys([*self.fields, "fixed"], self.shape) | {"row": self.shape[-1:]}
        scope = {
            name: np.array((numbers.random(shape) * 100).astype(self.dtype))
            for name, shape in shapes.items()
        }
        scope.update(np=np, kept=[])
        exec(f"for step in range({self.steps}):\n    " + "\n    ".join(self.lines), scope)
        return [*(scope[name] for name in self.fields), *scope["kept"]]

    def check(self):
        """Returns whether any time steps were fused."""
        got = self.run(frit.numpy)
        arrays = [each for each in got if isinstance(each, _core.ArrayBase)]
        is_fused = "stencil_of" in frit.explain(*arrays)
        frit.compute(*arrays)
        label = "\n".join([f"seed {self.seed}, {self.dtype} {self.shape}", *self.lines])
        for one, other in zip(got, self.run(numpy), strict=True):
            assert_same(one, other, label=label)
        return is_fused


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    _core.set_place("device")
    _core.configure(*sys.argv[3:] or ["auto"], "always")
    print(sum(Program(seed).check() for seed in range(first, first + count)), "were fused")
