#include <algorithm>

#include "array/core/shapes.hpp"
#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/host.hpp"
#include "array/views.hpp"
#include "array/writes.hpp"
#include "engine/registry.hpp"
#include "interop/access.hpp"
#include "interop/lending.hpp"
#include "numpy/random.hpp"
#include "numpy/reductions.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace frit {

using array::NDArray;
using graph::Dims;

namespace {

std::vector<NDArray> unwrap_all(const std::vector<Array>& arrays) {
    std::vector<NDArray> result;
    result.reserve(arrays.size());
    for (const Array& array : arrays) result.push_back(ArrayAccess::unwrap(array));
    return result;
}

Array reduce(decltype(array::sum) reduction, const Array& array, std::optional<Dims> axes = {}) {
    return ArrayAccess::wrap(reduction(ArrayAccess::unwrap(array), {std::move(axes)}));
}

void check_count(std::size_t count, const Dims& shape) {
    if (static_cast<std::int64_t>(count) == shape.product()) return;
    throw ValueError(text("an array of shape {} has {} elements, not {}", to_text(shape),
                          shape.product(), count));
}

NDArray upload(const void* values, std::size_t count, DType dtype, const Dims& shape) {
    array::check_shape(shape, dtype);
    check_count(count, shape);
    return array::from_host(engine::current_engine(), values, dtype, shape,
                            array::c_order(shape.size()));
}

}  // namespace

Array::Array(NDArray array) : array_(std::make_shared<const NDArray>(std::move(array))) {}

Array::Array(const void* values, std::size_t count, DType dtype, const Shape& shape)
    : Array(upload(values, count, dtype, Dims(shape))) {}

Shape Array::shape() const { return {array_->shape().begin(), array_->shape().end()}; }

DType Array::dtype() const { return array_->dtype(); }

std::int64_t Array::size() const { return array_->size(); }

Array Array::operator[](std::initializer_list<Index> indices) const {
    return Array(array::view_at(*array_, {indices.begin(), indices.end()}));
}

Array Array::reshape(const Shape& shape) const {
    return Array(array::reshape(*array_, Dims(shape)));
}

Array Array::transpose() const {
    return Array(array::transpose(*array_, array::fortran_order(array_->rank())));
}

Array Array::astype(DType dtype) const { return Array(array::copy_as(*array_, dtype)); }

void Array::assign(const Operand& source) const {
    array::assign(*array_, ArrayAccess::input(source));
}

void Array::read(void* target, std::size_t count, DType dtype) const {
    check_count(count, array_->shape());
    array::to_host(array::as_dtype(*array_, dtype), target);
}

Array full(const Shape& shape, const Operand& value, DType dtype) {
    const NDArray result = array::requested(Dims(shape), 0, dtype);
    array::assign(result, ArrayAccess::input(value));
    return ArrayAccess::wrap(result);
}

Array random_uniform(const Shape& shape, std::uint64_t seed, DType dtype) {
    array::RandomStream stream(scramble(seed));
    return ArrayAccess::wrap(stream.uniform(engine::current_engine(), Dims(shape), dtype));
}

Array apply(std::string_view function, std::initializer_list<Operand> operands) {
    const std::optional<graph::Op> op = graph::Op::find(function);
    if (!op || !((*op)->is_ufunc || *op == "where")) {
        throw ValueError(text("apply: there is no elementwise function \"{}\"", function));
    }
    if (std::ssize(operands) != (*op)->arity) {
        throw TypeError(
            text("{}: takes {} operands, and got {}", function, (*op)->arity, operands.size()));
    }
    std::vector<array::Input> inputs;
    for (const Operand& operand : operands) inputs.push_back(ArrayAccess::input(operand));
    return ArrayAccess::wrap(array::apply(*op, inputs));
}

Array sum(const Array& array) { return reduce(array::sum, array); }

Array sum(const Array& array, const std::vector<std::int64_t>& axes) {
    return reduce(array::sum, array, Dims(axes));
}

Array max(const Array& array) { return reduce(array::max, array); }

Array max(const Array& array, const std::vector<std::int64_t>& axes) {
    return reduce(array::max, array, Dims(axes));
}

Array min(const Array& array) { return reduce(array::min, array); }

Array min(const Array& array, const std::vector<std::int64_t>& axes) {
    return reduce(array::min, array, Dims(axes));
}

void compute(const std::vector<Array>& arrays) { array::compute(unwrap_all(arrays)); }

void synchronize() { array::synchronize(); }

std::string explain(const std::vector<Array>& arrays) {
    return array::explain(unwrap_all(arrays), false);
}

std::string device_name() { return runtime::default_device().name; }

cl::detail::Loanable::Loanable(const Array& array)
    : Loanable(array::loanable(ArrayAccess::unwrap(array))) {}

}  // namespace frit
