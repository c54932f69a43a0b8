// The layouts of eager arrays, by the same rules as those of lazy arrays.

#include "array/core/shapes.hpp"
#include "array/views.hpp"
#include "opencl/arrays.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using array::Layout;
using array::Region;

// Subclasses for PyOpenCL make their own views of these, in `_new_with_changes`.
nb::tuple shape_and_strides(const Layout& layout) {
    return nb::make_tuple(to_tuple(layout.shape), to_tuple(layout.strides));
}

/// A view with these extents in C order, or None if that takes a copy.
nb::object reshaped(nb::handle self, nb::handle extents) {
    const Region& region = nb::cast<const EagerArray&>(self).region;
    Dims shape = to_dims(extents);
    std::optional<Layout> layout = array::layout_as(region.in_elements(), shape);
    return layout ? with_layout(self, Region::in_bytes(*layout, region.itemsize)) : nb::none();
}

nb::tuple transposed_layout(const EagerArray& self, nb::handle axes) {
    const Layout& layout = self.region.layout;
    Dims order = axes.is_none() ? array::fortran_order(layout.rank()) : to_dims(axes);
    array::normal_axes(order, layout.rank());
    if (order.size() != layout.rank()) {
        throw ValueError(text("transpose: axes {} don't match an array of shape {}", to_text(order),
                              to_text(layout.shape)));
    }
    for (std::int64_t& axis : order) axis = array::normal_axis(axis, layout.rank());
    return shape_and_strides(graph::permute(layout, order));
}

nb::tuple squeezed_layout(const EagerArray& self) {
    const Layout& layout = self.region.layout;
    return shape_and_strides(graph::select(layout, graph::long_axes(layout.shape)));
}

nb::tuple axes_by_stride(nb::handle strides) {
    const Dims steps = to_dims(strides);
    return to_tuple(array::by_falling_strides({Dims::filled(steps.size(), 1), steps}));
}

nb::tuple dense_strides(nb::handle shape, nb::handle order, std::int64_t itemsize) {
    return to_tuple(Region::dense(to_dims(shape), to_dims(order), itemsize).strides);
}

}  // namespace

void bind_layouts(nb::module_& module, nb::class_<EagerArray>& type) {
    type.def("_reshaped", reshaped)
        .def("_transposed_layout", transposed_layout, nb::arg().none())
        .def("_squeezed_layout", squeezed_layout);
    module.def("_memory_order", axes_by_stride);
    module.def("_dense_strides", dense_strides);
}

}  // namespace frit::python
