#include "array/writes.hpp"

#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/promotion.hpp"
#include "array/record.hpp"
#include "array/shapes.hpp"
#include "array/tape.hpp"
#include "array/views.hpp"
#include "frit/error.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::array {

NDArray fitted(const NDArray& target, const Input& source) {
    const NDArray cast = source.array()
                             ? as_dtype(*source.array(), target.dtype())
                             : full(target.engine(), {}, source.number(), target.dtype());
    // The source may have more axes than the target, if they are in front and of extent 1.
    const Axes extra = graph::all_axes(std::max(cast.rank() - target.rank(), 0));
    const Layout layout = select(cast.layout(), ~extra);
    if ((graph::long_axes(cast.shape()) & extra) != 0 ||
        !broadcasts_to(layout.shape, target.shape())) {
        throw ValueError(text("could not broadcast input array from shape {} into shape {}",
                              to_text(cast.shape()), to_text(target.shape())));
    }
    return cast.view(broadcast(layout, target.shape()));
}

void assign(const NDArray& target, const Input& source) {
    target.require_writeable();
    const EngineLock lock;
    record_write(target, fitted(target, source));
}

NDArray stack(std::span<const NDArray> arrays, std::optional<DType> dtype) {
    if (Tape* tape = tape_for(arrays)) {
        const NoGrad paused;
        NDArray result = stack(arrays, dtype);
        tape->joined(arrays, 0, result);
        return result;
    }
    DType common = arrays[0].dtype();
    for (const NDArray& array : arrays) {
        common = promote(common, array.dtype());
        if (array.shape() == arrays[0].shape()) continue;
        throw ValueError(text("cannot make one array of parts with the shapes {} and {}",
                              to_text(arrays[0].shape()), to_text(array.shape())));
    }
    Dims shape{std::ssize(arrays)};
    for (const std::int64_t extent : arrays[0].shape()) shape.push_back(extent);
    NDArray result = full(arrays[0].engine(), shape, 0, dtype.value_or(common));
    for (std::int64_t i = 0; i < std::ssize(arrays); ++i) {
        const Index place = i;
        assign(view_at(result, {&place, 1}), arrays[i]);
    }
    return result;
}

}  // namespace frit::array
