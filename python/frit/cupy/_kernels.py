"""The kernel classes are the core's, so that a call runs no Python."""

from frit import _core

ElementwiseKernel = _core.cupy.ElementwiseKernel
ReductionKernel = _core.cupy.ReductionKernel
RawKernel = _core.cupy.RawKernel
RawModule = _core.cupy.RawModule
