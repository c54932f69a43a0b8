#include "direct/spares.hpp"

#include <algorithm>
#include <array>

namespace frit::python {
namespace {

constexpr std::int64_t most_bytes_in_a_spare = 8 << 10;

struct Spares {
    std::array<Array*, 8> newest_first{};
    int count = 0;
};

Spares spares;

bool is_like_new(const Array& array) {
    if (!Py_IS_TYPE(array.object, array_types.ndarray) || array.device || array.base ||
        array.is_detached || array.storage.use_count() != 1 ||
        array.storage->bytes() > most_bytes_in_a_spare || !array.storage->is_like_new(array)) {
        return false;
    }
    // An axis with one element can have any stride.
    npy_intp stride = array.item_size();
    for (int axis = array.rank() - 1; axis >= 0; --axis) {
        if (PyArray_STRIDE(array.numpy(), axis) != stride) return false;
        stride *= PyArray_DIM(array.numpy(), axis);
    }
    return (PyArray_FLAGS(array.numpy()) & ~NPY_ARRAY_F_CONTIGUOUS) ==
           (NPY_ARRAY_CARRAY | NPY_ARRAY_OWNDATA);
}

}  // namespace

nb::object new_host_array(PyArray_Descr* dtype, int rank, const npy_intp* shape) {
    const std::span kept = std::span(spares.newest_first).first(spares.count);
    const auto found = std::ranges::find_if(kept, [&](const Array* spare) {
        return PyArray_DESCR(spare->numpy()) == dtype && has_shape(spare->numpy(), rank, shape);
    });
    if (found == kept.end()) return adopted(new_dense_array(dtype, rank, shape));
    const Array& spare = **found;
    std::shift_left(found, kept.end(), 1);
    --spares.count;
    spare.storage->forget_uses();
    return nb::steal(PyObject_Init(spare.object, array_types.ndarray));
}

PyObject* keep_as_spare(Array& array) {
    if (!array.storage || !is_like_new(array)) return array.object;
    const bool is_full = spares.count == std::ssize(spares.newest_first);
    PyObject* oldest = is_full ? spares.newest_first.back()->object : nullptr;
    std::shift_right(spares.newest_first.begin(), spares.newest_first.end(), 1);
    spares.newest_first[0] = &array;
    spares.count += is_full ? 0 : 1;
    return oldest;
}

}  // namespace frit::python
