"""Running pytest tests on every device."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from frit.cl._choice import select_devices
from frit.cl._cl import Context, Device, Platform, get_platforms
from frit.cl._memoize import clear_first_arg_caches

if TYPE_CHECKING:
    import pytest

FIXTURES = ("platform", "device", "ctx_factory", "ctx_getter")


@dataclass(frozen=True)
class ContextFactory:
    device: Device

    def __call__(self) -> Context:
        clear_first_arg_caches()  # which would keep the contexts of earlier tests alive
        return Context([self.device])


def get_test_platforms_and_devices(
    plat_dev_string: str | None = None,
) -> list[tuple[Platform, list[Device]]]:
    """The devices that the text or `PYOPENCL_TEST` names, as in "0:0,1;intel:i5", or else all."""
    if selection := plat_dev_string or os.environ.get("PYOPENCL_TEST"):
        return select_devices(selection)
    return [(platform, platform.get_devices()) for platform in get_platforms()]


def get_pyopencl_fixture_arg_names(
    metafunc: pytest.Metafunc, extra_arg_names: list[str] | None = None
) -> list[str]:
    """The names of the OpenCL fixtures that a test takes."""
    return [name for name in (*FIXTURES, *(extra_arg_names or ())) if name in metafunc.fixturenames]


def _label(value: object) -> str:
    if isinstance(value, ContextFactory):
        value = value.device
    return value.name.strip() if isinstance(value, Platform | Device) else str(value)


def get_pyopencl_fixture_arg_values() -> tuple[list[dict[str, object]], Callable[[object], str]]:
    """The fixtures' values for each device, and the function that names them in a test's id."""
    values = [
        dict(zip(FIXTURES, [platform, device, *[ContextFactory(device)] * 2], strict=True))
        for platform, devices in get_test_platforms_and_devices()
        for device in devices
    ]
    return values, _label


def pytest_generate_tests_for_pyopencl(metafunc: pytest.Metafunc) -> None:
    """Runs each test on every device, if it is imported as `pytest_generate_tests`.

    Tests can then take `ctx_factory`, `device` and `platform`.
    """
    if names := get_pyopencl_fixture_arg_names(metafunc):
        values, label = get_pyopencl_fixture_arg_values()
        cases = dict.fromkeys(tuple(each[name] for name in names) for each in values)
        metafunc.parametrize(names, list(cases), ids=label)
