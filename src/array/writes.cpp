#include "array/writes.hpp"

#include "array/algebra.hpp"
#include "array/core/shapes.hpp"
#include "array/function.hpp"
#include "array/record.hpp"
#include "array/views.hpp"
#include "engine/engine.hpp"
#include "frit/error.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::array {

namespace {

Gradient gradient_of_write(const Layout& view, bool replaces_all, const Layout& old) {
    if (replaces_all)
        return {[](GradientFlow& flow) { flow.give(0, flow.gradient()); }, Saves::nothing};
    const auto rule = [view, old](GradientFlow& flow) {
        const NDArray all = c_copy(flow.gradient());
        if (flow.wants(0)) flow.give(0, c_copy(all.view(view)));
        if (!flow.wants(1)) return;
        assign(all.view(view), 0);
        flow.give(1, all.view(old));
    };
    return {rule, Saves::nothing};
}

void write_to(const NDArray& target, const NDArray& source) {
    // The second half of `a[i] += 1` writes a view to itself.
    if (target.cell() == source.cell() && target.layout() == source.layout() &&
        target.origin() == source.origin()) {
        return;
    }
    const bool replaces_all = target.size() == storage_size(target);
    const Coverage coverage = replaces_all ? Coverage::all : Coverage::part;
    taped_write(
        target, source, target.size() == 0 ? Coverage::nothing : coverage,
        [&] { record_write(target, source); },
        [&](const Layout& old) { return gradient_of_write(target.layout(), replaces_all, old); });
}

}  // namespace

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
    write_to(target, fitted(target, source));
}

void assign_where(const NDArray& target, const NDArray& mask, const NDArray& source) {
    const EngineLock lock;
    const NDArray cast = as_dtype(source, target.dtype());
    const engine::PendingLimits::Postponement postponement(target.engine().limits());
    assign(target, where(mask, cast, target));
}

}  // namespace frit::array
