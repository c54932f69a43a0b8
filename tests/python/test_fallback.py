import inspect

import numpy
import pytest

import frit
import frit.numpy as np
from frit import _core
from support import assert_same, counting, output_of, run_python


@pytest.fixture
def allowed(monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "allow")


def test_the_error_mode_refuses_before_anything_happens():
    a = np.array([2, 1])
    for action in (
        lambda: a.byteswap(True),
        lambda: np.linalg.eig(a),
        lambda: np.unique(a, axis=0),
    ):
        with pytest.raises(frit.FallbackWarning, match="FRIT_FALLBACK=error"):
            action()
    assert a.tolist() == [2, 1]


def test_by_default_it_warns_once_by_name_at_the_users_line(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import frit.numpy as np\nfor _ in 1, 2:\n    np.linalg.eigvals(np.eye(9))\n")
    done = run_python("-W", "always", script, FRIT_FALLBACK=None)
    assert done.stderr.count("FallbackWarning") == 1
    assert "script.py:3: FallbackWarning: linalg.eigvals" in done.stderr


def test_results_come_back_to_the_device_and_are_counted(allowed):
    m = numpy.array([[2.0, 0], [0, 1]])
    with counting() as used:
        decomposition = np.linalg.eig(np.array(m))
        joined = np.pad(np.array(m), 1, "mean")
        window = np.hanning(3)
    assert used.host_fallbacks == 3
    assert_same(decomposition.eigenvalues, numpy.linalg.eig(m).eigenvalues)
    assert_same(joined, numpy.pad(m, 1, "mean"))
    assert_same(window, numpy.hanning(3))


def test_changed_arguments_are_written_back(allowed):
    a = np.array([[3, 2, 1], [6, 5, 4]])
    before = a * 1
    np.place(a, a == 2, 0)
    assert np.bitwise_count(a[1], out=a[1]).tolist() == [2, 2, 1]
    assert a.tolist() == [[3, 0, 1], [2, 2, 1]]
    assert before.tolist() == [[3, 2, 1], [6, 5, 4]]


def test_aliased_arguments_are_read_before_they_are_written(allowed):
    a = np.arange(5)
    np.add(a[:-1], 0, out=a[1:], casting="no")
    assert a.tolist() == [0, 0, 1, 2, 3]


def test_a_view_stays_a_view(allowed):
    a = np.zeros((2, 4), int)
    np.rollaxis(a[:, 1:], 1)[-1, -1] = 7
    np.einsum("ij->ji", a[:, :2])[...] += 1
    assert a.tolist() == [[1, 1, 0, 0], [1, 1, 0, 7]]


def test_a_view_that_the_device_cannot_have_is_a_view_all_the_same(allowed):
    def program(np):
        a = np.zeros(4) * 2
        a.view(">f8")[0] = 1
        a.view("uint8")[9:17].view("int64")[0] = 1
        return (a * 2).tobytes()

    assert program(np) == program(numpy)


def test_strings_objects_and_dates_stay_numpy_arrays(allowed):
    for result in (np.array(["a"]), np.array([None]), np.ones(2, int) * np.timedelta64(1, "s")):
        assert type(result) is numpy.ndarray


def test_what_touches_no_array_is_no_fallback():
    with counting() as used, np.errstate(all="ignore"):
        assert np.issubdtype(np.float32, np.floating)
        assert (np.pi, np.newaxis, np.finfo(float).bits) == (numpy.pi, None, 64)
        assert np.array(["a", "b"]).tolist() == ["a", "b"]
    assert used.host_fallbacks == 0


def test_a_name_that_numpy_lacks_is_an_attribute_error():
    assert not hasattr(np, "no_such_name")
    assert not hasattr(np.ones(1), "no_such_name")


def test_seeding_covers_the_functions_that_fall_back(allowed):
    def draws():
        np.random.seed(3)
        return np.random.gamma(2, size=3).tolist(), np.random.default_rng(3).gamma(
            2, size=3
        ).tolist()

    assert draws() == draws()


def test_every_function_and_method_has_numpys_signature():
    def signature(function):
        try:
            return inspect.signature(function)
        except ValueError:
            return None

    owners = (
        (np, numpy),
        (np.linalg, numpy.linalg),
        (np.fft, numpy.fft),
        (np.ndarray, numpy.ndarray),
    )
    pairs = [
        (getattr(own, name), getattr(real, name))
        for own, real in owners
        for name in dir(real)
        if isinstance(getattr(own, name, None), _core.Function) and name != "detach"
    ]
    assert len(pairs) > 400
    assert [own for own, real in pairs if signature(own) != signature(real)] == []
    assert "axis" in signature(np.sum).parameters
    assert signature(np.ones(1).sum) == signature(numpy.ones(1).sum)
    assert np.sum.__doc__ == numpy.sum.__doc__


@pytest.mark.parametrize("name", ["matvec", "vecmat", "in1d", "trapz"])
def test_a_name_of_only_some_numpys_is_there_if_the_installed_one_has_it(name):
    assert hasattr(np, name) == (name in dir(np)) == hasattr(numpy, name)


def test_star_import_gives_all_of_numpy():
    assert output_of("from frit.numpy import *; print(sum(abs(arange(-2, 3))), pi > 3)") == "6 True"


def test_a_mistyped_mode_is_an_error(monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "yes")
    with pytest.raises(ValueError, match="FRIT_FALLBACK=yes is not one of warn, error, allow"):
        np.linalg.eigvals(np.eye(9))


def test_numpy_sees_the_real_layout(allowed):
    def program(np):
        m = np.array([[1.0, 2, 3], [4, 5, 6]])
        evens = np.arange(8.0)[::2]
        windows = np.lib.stride_tricks.as_strided(evens, (3, 2), evens.strides * 2)
        for copy in (np.require(m[:, ::2], requirements="C"), m[:, :2].ravel("C")):
            copy += 1
        return m.tolist(), windows.tolist(), np.shares_memory(m, m[1]), np.shares_memory(m[0], m[1])

    assert program(np) == program(numpy)


def test_a_view_that_overlaps_itself_is_read_only_and_one_out_of_bounds_is_refused(allowed):
    as_strided = np.lib.stride_tricks.as_strided
    with pytest.raises(ValueError, match="read-only"):
        as_strided(np.zeros(4), (3, 2), (8, 8))[0] = 1
    with pytest.raises(ValueError, match="leaves its storage of 4 elements"):
        as_strided(np.zeros(4), (1000,), (8,))


def test_views_of_host_memory_stay_views_of_it():
    z, host, raw = numpy.ones(2) * 1j, numpy.zeros(4), bytearray(2)
    np.imag(z)[:] = 0
    np.reshape(host, (2, 2))[0] = 1
    np.atleast_2d(host)[0, 3] = 2
    np.frombuffer(raw, "uint8")[1] = 3
    assert (z.tolist(), host.tolist(), list(raw)) == ([0, 0], [1, 1, 0, 2], [0, 3])


def test_methods_of_numpys_classes_take_arrays_too(allowed):
    rows = np.arange(10).reshape(5, 2)
    with counting() as used:
        np.random.RandomState(1).shuffle(rows)
        np.random.default_rng().spawn(1)[0].permuted(rows)
        doubled = np.vectorize(lambda n: 2 * n)(rows)
    assert sorted(doubled.tolist()) == [[n, n + 2] for n in range(0, 20, 4)]
    assert used.host_fallbacks == 2  # a seeded generator belongs on the host


def test_submodules_and_annotations_import():
    from frit.numpy.lib.stride_tricks import sliding_window_view
    from frit.numpy.typing import ArrayLike, NDArray

    assert sliding_window_view.__name__ == "sliding_window_view"
    assert NDArray[float] | ArrayLike | np.ndarray[float]
