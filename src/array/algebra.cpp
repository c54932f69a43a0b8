#include "array/algebra.hpp"

#include "array/host.hpp"
#include "array/record.hpp"
#include "engine/engine.hpp"

namespace frit::array {
namespace {

NDArray index_along(const NDArray& array, int axis, const Index& index) {
    std::vector<Index> indices(axis, Slice{});
    indices.push_back(index);
    return view_at(array, indices);
}

}  // namespace

NDArray slice_along(const NDArray& array, int axis, const Slice& slice) {
    return index_along(array, axis, slice);
}

NDArray element_along(const NDArray& array, int axis, std::int64_t index) {
    return index_along(array, axis, index);
}

NDArray move_axis(const NDArray& array, int from, int to) {
    Dims order = c_order(array.rank());
    std::int64_t* axes = order.begin();
    if (from < to) std::rotate(axes + from, axes + from + 1, axes + to + 1);
    if (to < from) std::rotate(axes + to, axes + from, axes + from + 1);
    return array.view(permute(array.layout(), order));
}

NDArray along(const NDArray& vector, int axis, int rank) {
    Dims shape = Dims::filled(rank, 1);
    shape[axis] = vector.size();
    return reshape(vector, shape);
}

NDArray count_to(const NDArray& beside, std::int64_t count) {
    return copy_as(record_iota(beside.engine(), {count}), DType::int64);
}

NDArray c_copy(const NDArray& array) {
    const Dims order = c_order(array.rank());
    return copy_as(array, array.dtype(), &order);
}

NDArray lying_in(const Dims& order, const NDArray& array) {
    if (permute(array.layout(), order).is_contiguous()) return array;
    return copy_as(array, array.dtype(), &order);
}

Dims fortran_or_c_order(const NDArray& array) {
    const Dims fortran = fortran_order(array.rank());
    const bool only_fortran =
        !array.layout().is_contiguous() && permute(array.layout(), fortran).is_contiguous();
    return only_fortran ? fortran : c_order(array.rank());
}

bool follows_numpys_order(const NDArray& array) {
    return !makes_cupys_arrays && !array.engine().is_eager();
}

double read_real(const NDArray& array) {
    if (array.dtype() == DType::float32 || graph::is_half(array.dtype())) {
        float value = 0;
        to_host(as_dtype(array, DType::float32), &value);
        return value;
    }
    if (array.dtype() == DType::uint64) {
        std::uint64_t value = 0;
        to_host(array, &value);
        return static_cast<double>(value);
    }
    if (!graph::is_inexact(array.dtype())) return static_cast<double>(read_integer(array));
    if (array.dtype() == DType::complex64) return read_real(as_dtype(array, DType::float32));
    double value = 0;
    to_host(as_dtype(array, DType::float64), &value);
    return value;
}

std::int64_t read_integer(const NDArray& array) {
    std::int64_t value = 0;
    to_host(as_dtype(array, DType::int64), &value);
    return value;
}

Along::Along(const NDArray& given, std::optional<std::int64_t> chosen)
    : array(chosen && given.rank() > 0 ? given : flatten(given)),
      axis(normal_axis(chosen.value_or(0), array.rank())) {}

}  // namespace frit::array
