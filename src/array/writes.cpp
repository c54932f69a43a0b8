#include "array/writes.hpp"

#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/record.hpp"
#include "array/shapes.hpp"
#include "frit/error.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::array {

void assign(const NDArray& target, const Input& source) {
    if (!target.is_writeable()) throw ValueError("assignment destination is read-only");
    const EngineLock lock;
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
    record_write(target, cast.view(broadcast(layout, target.shape())));
}

}  // namespace frit::array
