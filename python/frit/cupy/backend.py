"""ClPy's name for `cuda`."""

from frit.cupy.cuda import *  # noqa: F403
