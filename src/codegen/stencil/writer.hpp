#pragma once

#include <functional>

#include "codegen/arithmetic.hpp"
#include "codegen/stencil/stencil.hpp"

namespace frit::codegen {

/// What the two styles of stencil kernels share. In the source, stage 3 is `s3`.
class StencilWriter {
protected:
    /// The coordinate on each axis, as OpenCL C.
    using Coordinates = std::array<std::string, grid_rank>;

    explicit StencilWriter(const StencilKernel& kernel);

    const Stage& stage_at(int stage) const { return kernel_.program.stages[stage]; }
    int stage_count() const { return static_cast<int>(kernel_.program.stages.size()); }
    /// Whether it is computed on most of the grid.
    bool is_wide(int stage) const {
        return !stage_at(stage).is_loaded() &&
               2 * stage_at(stage).box.size() > Box{.end = grid_}.size();
    }
    std::string_view element_type(int stage) const;
    const char* index_type() const { return has_wide_index_ ? "long" : "int"; }

    /// The condition that a point is in `box` on the first `axes`. It is "1" if every point is.
    std::string is_inside(const Box& box, const Coordinates& at, int axes = grid_rank) const;
    /// `position` wrapped into the grid along `axis`.
    std::string wrapped(const std::string& position, int axis) const;
    /// The element of a loaded stage at a point of its extent.
    std::string loaded(int stage, const Coordinates& at) const;
    /// Where a point of a loaded or a stored stage is in memory.
    std::string address_of(int stage, const Coordinates& at) const;
    void store(int stage, const Coordinates& at, const std::string& value);
    /// Declares the values of a stage's instructions, and returns the name of the last.
    std::string compute(int stage, const std::function<std::string(const Tap&)>& read);

    /// A name from the kernel's operations and its key.
    std::string kernel_name() const;
    std::string parameter_list(bool with_types) const;

    const StencilKernel& kernel_;
    const Point& grid_;
    Source source_;
    Arithmetic arithmetic_;

private:
    std::string place(int stage, const Coordinates& at) const;

    bool has_wide_index_ = false;
};

}  // namespace frit::codegen
