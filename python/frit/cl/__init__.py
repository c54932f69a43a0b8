"""Your own OpenCL kernels, with PyOpenCL's API: `import frit.cl as cl`."""

from collections.abc import Callable as _Callable
from importlib import import_module as _import_module
from types import ModuleType as _ModuleType

from frit.cl import _cl as _cl
from frit.cl import characterize as characterize
from frit.cl import cltypes as cltypes
from frit.cl import tools as tools
from frit.cl import version as version
from frit.cl._choice import choose_devices as choose_devices
from frit.cl._choice import create_some_context as create_some_context
from frit.cl._cl import *  # noqa: F403
from frit.cl._constants import NameVersion as NameVersion
from frit.cl._errors import CommandQueueUsedAfterExit as CommandQueueUsedAfterExit
from frit.cl._errors import CompilerWarning as CompilerWarning
from frit.cl._errors import RepeatedKernelRetrieval as RepeatedKernelRetrieval
from frit.cl._images import DTYPE_TO_CHANNEL_TYPE as DTYPE_TO_CHANNEL_TYPE
from frit.cl._images import DTYPE_TO_CHANNEL_TYPE_NORM as DTYPE_TO_CHANNEL_TYPE_NORM
from frit.cl._images import image_from_array as image_from_array
from frit.cl._older import WaitList as WaitList
from frit.cl._older import enqueue_read_buffer as enqueue_read_buffer
from frit.cl._older import enqueue_write_buffer as enqueue_write_buffer
from frit.cl._svm import csvm_empty as csvm_empty
from frit.cl._svm import csvm_empty_like as csvm_empty_like
from frit.cl._svm import fsvm_empty as fsvm_empty
from frit.cl._svm import fsvm_empty_like as fsvm_empty_like
from frit.cl._svm import svm_empty as svm_empty
from frit.cl._svm import svm_empty_like as svm_empty_like
from frit.cl.version import VERSION as VERSION
from frit.cl.version import VERSION_STATUS as VERSION_STATUS
from frit.cl.version import VERSION_TEXT as VERSION_TEXT

__version__ = VERSION_TEXT
_PYPY = False  # test suites for PyOpenCL read it

CtxFactory = _Callable[[], _cl.Context]
create_image = _cl.Image


def have_gl() -> bool:
    """Gives false, since Frit shares no memory with OpenGL."""
    return False


def get_cl_header_version() -> tuple[int, int]:
    """The major and minor version of the OpenCL API that Frit is built for."""
    return 3, 0


def __getattr__(name: str) -> _ModuleType:
    """Programs reach these through the package, since some other import has brought them in."""
    if name in ("algorithm", "array", "clmath", "clrandom", "elementwise", "reduction", "scan"):
        return _import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
