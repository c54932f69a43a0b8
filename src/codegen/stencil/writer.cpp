#include "codegen/stencil/writer.hpp"

#include <algorithm>

#include "support/hash.hpp"

namespace frit::codegen {

StencilWriter::StencilWriter(const StencilKernel& kernel)
    : kernel_(kernel),
      grid_(kernel.program.grid),
      arithmetic_(source_, kernel.width, kernel.quirks) {
    source_.require("#pragma OPENCL FP_CONTRACT OFF\n");
    source_.require("#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n");
    std::int64_t reach = grid_[0] * grid_[1] * grid_[2];
    for (const Stage& stage : kernel.program.stages) {
        for (int axis = 0; axis < grid_rank; ++axis)
            reach = std::max(reach, std::abs(stage.strides[axis]) * grid_[axis]);
    }
    has_wide_index_ = kernel.style == Style::cpu || reach >= std::int64_t{1} << 28;
}

std::string_view StencilWriter::element_type(int stage) const {
    return graph::info(stage_at(stage).dtype).register_type;
}

std::string StencilWriter::is_inside(const Box& box, const Coordinates& at, int axes) const {
    std::vector<std::string> tests;
    for (int axis = 0; axis < axes; ++axis) {
        if (box.extent(axis) == grid_[axis]) continue;
        tests.push_back(text("((u{})({} - {}) < {})", index_type(), at[axis], box.first[axis],
                             box.extent(axis)));
    }
    return tests.empty() ? "1" : join(tests, " & ");
}

std::string StencilWriter::wrapped(const std::string& position, int axis) const {
    return text("(({0}) % {1} + {1}) % {1}", position, grid_[axis]);
}

std::string StencilWriter::place(int stage, const Coordinates& at) const {
    const Stage& own = stage_at(stage);
    std::vector<std::string> terms;
    std::int64_t start = 0;
    for (int axis = 0; axis < grid_rank; ++axis) {
        if (own.strides[axis] == 0 || grid_[axis] == 1) continue;
        terms.push_back(own.strides[axis] == 1 ? at[axis]
                                               : text("{} * {}", at[axis], own.strides[axis]));
        start += own.extent.first[axis] * own.strides[axis];
    }
    if (start != 0 || terms.empty()) terms.push_back(std::to_string(-start));
    return "(" + join(terms, " + ") + ")";
}

std::string StencilWriter::loaded(int stage, const Coordinates& at) const {
    if (stage_at(stage).is_index) return text("offset{} + {}", stage, place(stage, at));
    // A view of other bytes as bools can have any value for true.
    return text("(from{0} + offset{0})[{1}]{2}", stage, place(stage, at),
                stage_at(stage).dtype == DType::bool_ ? " != 0" : "");
}

std::string StencilWriter::address_of(int stage, const Coordinates& at) const {
    const std::string start =
        stage_at(stage).is_loaded() ? text("from{0} + offset{0}", stage) : text("to{}", stage);
    return text("{} + {}", start, place(stage, at));
}

void StencilWriter::store(int stage, const Coordinates& at, const std::string& value) {
    source_.line("to{}[{}] = {};", stage, place(stage, at), value);
}

std::string StencilWriter::compute(int stage, const std::function<std::string(const Tap&)>& read) {
    const std::vector<Instruction>& instructions = stage_at(stage).instructions;
    const auto name = [](int instruction) { return text("v{}", instruction); };
    for (int i = 0; i < std::ssize(instructions); ++i) {
        const Instruction& each = instructions[i];
        const std::string type = arithmetic_.type(each.dtype);
        const std::string value =
            each.action == Action::load     ? read(stage_at(stage).taps[each.access])
            : each.action == Action::scalar ? text("({})given{}", type, each.access)
                                            : operation_of(arithmetic_, instructions, i, name);
        source_.line("const {} {} = {};", type, name(i), value);
    }
    return name(static_cast<int>(instructions.size()) - 1);
}

std::string StencilWriter::kernel_name() const {
    const auto sweeps = std::ranges::count(kernel_.program.stages, false, &Stage::is_loaded);
    return text("stencil_of_{}_{}", sweeps, digest(kernel_.key() + source_.body()).substr(22));
}

std::string StencilWriter::parameter_list(bool with_types) const {
    std::vector<std::string> all;
    const auto add = [&](const std::string& type, const char* name, std::size_t number) {
        all.push_back(text("{}{}{}", with_types ? type + " " : "", name, number));
    };
    for (int stage = 0; stage < stage_count(); ++stage) {
        const Stage& own = stage_at(stage);
        const std::string pointer = text("{}* restrict", element_type(stage));
        if (own.is_loaded() && !own.is_index) add("global const " + pointer, "from", stage);
        if (own.is_loaded()) add("long", "offset", stage);
        if (own.is_stored) add("global " + pointer, "to", stage);
    }
    for (std::size_t i = 0; i < kernel_.program.scalars.size(); ++i)
        add(std::string(graph::info(kernel_.program.scalars[i]).register_type), "given", i);
    return "\n    " + join(all, ",\n    ");
}

}  // namespace frit::codegen
