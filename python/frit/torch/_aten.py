"""The kernels of the C++ core for PyTorch's operators."""

import sys as _sys

from frit import _core

_core.bind_torch(_sys.modules[__name__])
