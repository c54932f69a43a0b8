"""The types and functions of the C++ core. Programs for PyOpenCL reach for this name too."""

import os as _os
import sys as _sys

from frit import _core
from frit.cl._errors import Error as Error
from frit.cl._errors import LogicError as LogicError
from frit.cl._errors import MemoryError as MemoryError
from frit.cl._errors import RuntimeError as RuntimeError

_core.bind_cl(_sys.modules[__name__])
_sys.modules[__name__]._set_header_folder(_os.path.join(_os.path.dirname(__file__), "include"))
