#include "array/creation.hpp"

#include <cmath>

#include "array/complex.hpp"
#include "array/elementwise.hpp"
#include "array/record.hpp"
#include "engine/registry.hpp"
#include "frit/error.hpp"
#include "support/text.hpp"

namespace frit::array {
namespace {

std::int64_t arange_length(const Number& start, const Number& stop, const Number& step) {
    if (step.real() == 0) throw ValueError("arange: the step is zero");
    const bool exact = start.is_integer() && stop.is_integer();
    const double distance =
        exact ? static_cast<double>(stop.integer() - start.integer()) : stop.real() - start.real();
    const double length = std::ceil(distance / step.real());
    if (!(length < 0x1p62)) {
        throw ValueError(text("arange: cannot count from {} to {} by {}", start.real(), stop.real(),
                              step.real()));
    }
    return length > 0 ? static_cast<std::int64_t>(length) : 0;
}

}  // namespace

NDArray full(Engine& engine, const Dims& shape, const Number& value, DType dtype,
             const Dims* order) {
    if (graph::is_complex(dtype)) {
        return complex_of(full(engine, shape, value.real(), graph::part_of(dtype), order),
                          value.imaginary(), dtype, order);
    }
    const Input input = value;
    return record_map(engine, "copy", dtype, {&input, 1}, dtype, shape, order);
}

NDArray requested(const Dims& shape, const Number& value, DType dtype, const Dims* order) {
    NDArray result = full(engine::current_engine(), shape, value, dtype, order);
    result.engine().runtime().pool().check_size(result.size() * graph::size_of(dtype));
    return result;
}

// NumPy rounds the first two elements to the dtype, and goes on by their difference.
NDArray arange(Engine& engine, const Number& start, const Number& stop, const Number& step,
               std::optional<DType> dtype) {
    const bool exact = start.is_integer() && stop.is_integer() && step.is_integer();
    const DType result = dtype.value_or(exact ? DType::int64 : DType::float64);
    const NDArray places = record_iota(engine, {arange_length(start, stop, step)});
    if (graph::is_complex(result)) {
        return as_dtype(arange(engine, start, stop, step, graph::part_of(result)), result);
    }
    const double second = start.real() + step.real();
    if (graph::is_floating(result)) {
        const double first = round_to(result, start.real());
        const NDArray counts = copy_as(places, graph::widened(result));
        const NDArray distances = apply("multiply", {counts, round_to(result, second) - first});
        return as_dtype(apply("add", {distances, first}), result);
    }
    const Number::Integer first =
        start.is_integer() ? start.integer() : Number::huge(start.real()).integer();
    const Number::Integer difference =
        exact ? step.integer() : Number::huge(second).integer() - first;
    const NDArray distances = apply("multiply", {places, static_cast<std::int64_t>(difference)});
    const auto offset = static_cast<std::int64_t>(start.bits_as(result));
    return as_dtype(apply("add", {distances, offset}), result);
}

NDArray linspace(Engine& engine, double start, double stop, std::int64_t count, bool endpoint,
                 DType dtype) {
    if (count < 0) {
        throw ValueError(text("linspace: the number of samples, {}, must be non-negative", count));
    }
    const std::int64_t intervals = std::max<std::int64_t>(endpoint ? count - 1 : count, 1);
    const NDArray places = record_iota(engine, {count});
    const double step = (stop - start) / static_cast<double>(intervals);
    NDArray values = apply("add", {apply("multiply", {places, step}), start});
    if (endpoint) values = apply("where", {apply("equal", {places, intervals}), stop, values});
    return as_dtype(graph::is_integer(dtype) ? apply("floor", {values}) : values, dtype);
}

NDArray eye(Engine& engine, std::int64_t rows, std::int64_t columns, std::int64_t diagonal,
            DType dtype) {
    const NDArray shifted = apply("add", {record_iota(engine, {rows, 1}), diagonal});
    return as_dtype(apply("equal", {shifted, record_iota(engine, {columns})}), dtype);
}

}  // namespace frit::array
