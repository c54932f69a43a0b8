"""Random programs of operations, views, indexing, writes, deletions and reads, against NumPy.

They use integers, whose results are exact in any order. For a long run:

    python random_programs.py FIRST_SEED COUNT [STYLE [FUSION]]
"""

import copy
import random
import sys

import numpy

import frit
import frit.numpy
from frit import _core
from support import elements

# Around the sizes at which the planner and the generator change their minds.
SHAPES = [
    (7,), (3, 4), (2, 3, 5), (1, 9, 1), (4, 4), (67, 67), (5001,), (6, 30, 31), (3, 9000),
    (9000, 3), (260, 260), (70000,), (4, 132, 128), (2, 3, 2, 5, 80),
]  # fmt: skip
BINARY = ["{} + {}", "{} - {}", "{} * {}", "np.maximum({}, {})", "{} ^ {}", "{} // {}"]
REDUCTIONS = ["sum", "sum", "max", "min"]


class Program:
    def __init__(self, seed):
        self.choose = random.Random(seed)
        self.seed = seed
        self.scopes = [
            {"np": frit.numpy, "host": numpy, "whole": lambda source: source},
            # NumPy itself misses an overlap between two 1-D views with different steps.
            {"np": numpy, "host": numpy, "whole": copy.copy},
        ]
        self.lines = []
        self.names = []
        self.shape = self.choose.choice(SHAPES)

    def run(self, line):
        """On NumPy first: a line that it refuses is not part of the program."""
        try:
            exec(line, self.scopes[1])
        except (ValueError, IndexError, TypeError, OverflowError):
            return False
        self.lines.append(line)
        exec(line, self.scopes[0])
        return True

    def value(self, expression):
        return eval(expression, self.scopes[1])

    def bind(self, expression):
        name = f"v{len(self.lines)}"
        if self.names and self.choose.random() < 0.3:
            name = self.choose.choice(self.names)
        if self.run(f"{name} = {expression}") and name not in self.names:
            self.names.append(name)

    def slice_of(self, extent, length):
        step = self.choose.choice([1, 1, 1, 1, -1, 2])
        if (length - 1) * abs(step) >= extent:
            step = 1
        start = self.choose.randint(0, extent - 1 - (length - 1) * abs(step))
        text = f"{start}:{start + (length - 1) * abs(step) + 1}"
        return text if step == 1 else f"{text}:2" if step == 2 else self.reversed(start, length)

    @staticmethod
    def reversed(start, length):
        return f"{start + length - 1}:{start - 1 if start else ''}:-1"

    def view(self, name):
        shape = self.value(name).shape
        kind = self.choose.random()
        if not shape or kind < 0.35:
            return name
        if kind < 0.45:
            return f"{name}.transpose({self.choose.sample(range(len(shape)), len(shape))})"
        if kind < 0.52:
            return f"{name}.reshape({self.choose.choice([-1, (-1, shape[-1]), (shape[0], -1)])})"
        parts = []
        for extent in shape:
            length = max(1, extent - self.choose.choice([0, 0, 1, 2, extent // 2]))
            single = self.choose.random() < 0.15
            parts.append(
                f"{self.choose.randrange(extent)}" if single else self.slice_of(extent, length)
            )
        return f"{name}[{', '.join(parts)}]"

    def operand(self, shape):
        """Something that broadcasts to `shape`, if the names have one."""
        for name in self.choose.sample(self.names, len(self.names)):
            name = f"{name}.T" if self.choose.random() < 0.15 else name
            have = self.value(name).shape
            wanted = shape[len(shape) - len(have) :] if len(have) <= len(shape) else None
            if not have or have == wanted:
                return name
            if wanted and all(h >= w or h == 1 for h, w in zip(have, wanted, strict=True)):
                parts = [self.slice_of(h, min(h, w)) for h, w in zip(have, wanted, strict=True)]
                return f"{name}[{', '.join(parts)}]"
        return str(self.choose.randint(1, 9))

    def expression(self, shape, depth):
        if depth == 0:
            return self.operand(shape)
        inner = self.expression(shape, depth - 1)
        kind = self.choose.random()
        if kind < 0.2 and shape:
            axis = self.choose.choice([-1, -1, 0, None])
            reduction = self.choose.choice(REDUCTIONS)
            other = f"np.{reduction}({inner}, axis={axis}, keepdims=True)"
        elif kind < 0.3:
            return f"np.where({self.operand(shape)} % 3 == 0, {inner}, {self.operand(shape)})"
        elif kind < 0.38 and shape:
            other = self.rearranged(f"np.broadcast_to({self.operand(shape)}, {shape})", shape)
        elif kind < 0.5:
            other = str(self.choose.randint(1, 9))
        else:
            other = self.expression(shape, self.choose.randrange(depth))
        return f"({self.choose.choice(BINARY).format(f'np.asarray({inner})', other)})"

    def rearranged(self, source, shape):
        """Through a gather, a primitive, a product or complex numbers, to the same shape."""
        axis = self.choose.randrange(len(shape))
        if shape[axis] < 300 and self.choose.random() < 0.3:
            square = f"np.broadcast_to({self.operand((shape[axis],) * 2)}, {(shape[axis],) * 2})"
            return f"np.moveaxis(np.tensordot({source}, {square}, ({axis}, 0)), -1, {axis})"
        return self.choose.choice(
            [
                f"np.cumsum({source}, {axis})",
                f"np.sort({source}, {axis})",
                f"np.argsort({source}, {axis}, stable=True)",
                f"np.roll({source}, 2, {axis})",
                f"np.take_along_axis({source}, {source} % {shape[axis]}, {axis})",
                f"(({source} % 99 + 2j) * (1 - 3j)).imag.astype('int32')",
            ]
        )

    def chosen_write(self, view, shape, source):
        """By a mask, by places that repeat, or through a view of another dtype."""
        whole = f"whole(np.broadcast_to({source}, {shape}))"
        places = f"np.arange({shape[0]})[::-1] // 2"
        return self.choose.choice(
            [
                f"{view}[{whole} % 3 == 0] = 5",
                f"{view}[{whole} % 2 == 0] *= 3",
                f"{view}[{places}] = {whole}",
                f"np.add.at({view}, {places}, {whole}.astype({view}.dtype))",
                f"{view}.view(f'u{{{view}.itemsize}}')[::2] >>= 1",
            ]
        )

    def create(self):
        size = numpy.prod(self.shape)
        dtype = self.choose.choice(["np.int64", "np.int64", "np.int32"])
        recipe = f"(np.arange({size}, dtype={dtype}) * {self.choose.randint(2, 99)} % 101)"
        recipe += f".reshape({self.shape})"
        stored = f"np.array({recipe.replace('np.', 'host.')})"
        self.bind(self.choose.choice([recipe, stored, stored, f"np.ones({self.shape}, {dtype})"]))

    def step(self):
        name = self.choose.choice(self.names)
        view = self.view(name)
        shape = numpy.shape(self.value(view))
        source = self.expression(shape, self.choose.randrange(3))
        kind = self.choose.random()
        if kind < 0.25:
            self.bind(self.choose.choice(BINARY).format(view, source))
        elif kind < 0.33:
            self.bind(self.choose.choice([view, f"{view}.copy()"]))
        elif kind < 0.45:
            axes = tuple(a for a in range(len(shape)) if self.choose.random() < 0.6)
            reduction = self.choose.choice(REDUCTIONS)
            self.bind(f"({view} + {source}).{reduction}(axis={axes})")
        elif kind < 0.53 and shape:
            self.run(self.chosen_write(view, shape, source))
        elif kind < 0.67:
            self.run(f"{view}[...] = whole({source})")
        elif kind < 0.78:
            self.run(f"{view}[...] += {source}")
        elif kind < 0.85 and len(self.names) > 2:
            self.names.remove(name)
            self.run(f"del {name}")
        elif kind < 0.88:
            self.lines.append("flush()")
            frit.numpy.flush()
        elif kind < 0.91:
            self.create()
        else:
            self.compare(view)

    def compare(self, expression):
        self.lines.append(f"read({expression})")
        got, expected = (eval(expression, scope) for scope in self.scopes)
        assert isinstance(got, _core.Array) or not isinstance(expected, numpy.ndarray)
        numpy.testing.assert_array_equal(elements(got), expected, strict=True)

    def check(self, steps=25):
        try:
            with numpy.errstate(all="ignore"):
                self.create()
                self.create()
                for _ in range(steps):
                    self.step()
                self.lines.append("compute(all)")
                frit.compute(*(self.scopes[0][name] for name in self.names))
                for name in self.names:
                    self.compare(name)
        except Exception as error:
            error.add_note(f"seed {self.seed}:\n" + "\n".join(self.lines))
            raise
        finally:
            self.scopes.clear()


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    _core.set_place("device")
    _core.configure(*sys.argv[3:])
    for each in range(first, first + count):
        Program(each).check()
    print(f"{count} programs agree with NumPy on {frit.default_device()}: {frit.stats()}")
