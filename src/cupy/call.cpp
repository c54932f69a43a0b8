#include "cupy/call.hpp"

#include <algorithm>
#include <limits>

#include "array/core/shapes.hpp"
#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/function.hpp"
#include "array/record.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

using array::NoGrad;

bool is_argument(std::int64_t stride) { return stride != 0 && stride != 1; }

/// One argument of the kernel. Its name is made of `role`, `owner` and `axis`.
struct Slot {
    const char* role;
    std::size_t owner;
    int axis = 0;
    std::int64_t value = 0;
    const Call::Operand* operand = nullptr;  ///< set if the argument is the operand itself
};

}  // namespace

DType working_dtype(DType dtype) { return graph::widened(dtype); }

Call::Call(const Parameters& parameters, std::span<const array::Input> arguments)
    : parameters_(parameters),
      arguments_(arguments),
      engine_(engine_of(arguments)),
      access_(engine_) {
    operands_.reserve(parameters.all().size());
    for (const DType dtype : parameters.dtypes_for(arguments)) {
        engine_.require(dtype);
        operands_.push_back({&parameters.all()[operands_.size()], dtype});
    }
}

std::optional<Dims> Call::broadcast_shape(bool with_outputs) const {
    std::optional<Dims> shape;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
        const Parameter& parameter = *operands_[i].parameter;
        const NDArray* array = arguments_[i].array();
        if (!array || parameter.is_raw || (parameter.is_output && !with_outputs)) continue;
        const Dims so_far = shape.value_or(Dims());
        shape = so_far;
        if (array::broadcast_with(*shape, array->shape())) continue;
        throw ValueError(text("{}: `{}` of shape {} does not broadcast with the shape {}",
                              parameters_.kernel(), parameter.name, to_text(array->shape()),
                              to_text(so_far)));
    }
    return shape;
}

void Call::take_output(std::size_t index, const Dims& shape) {
    Operand& operand = operands_[index];
    const DType working = working_dtype(operand.dtype);
    const bool is_raw = operand.parameter->is_raw;
    operand.is_made = index >= arguments_.size();
    if (operand.is_made) {
        operand.view =
            is_raw ? array::full(engine_, shape, 0, working) : access_.make(shape, working);
        if (is_raw) access_.write(*operand.view);
        return;
    }
    const NDArray& array = *arguments_[index].array();
    if (!is_raw && array.shape() != shape) {
        throw ValueError(text("{}: the output `{}` has the shape {} and needs {}",
                              parameters_.kernel(), operand.parameter->name, to_text(array.shape()),
                              to_text(shape)));
    }
    if (working != operand.dtype || (is_raw && !array.layout().is_contiguous())) {
        operand.view = access_.stage(array, working);
    } else {
        operand.view = array;
        access_.write(array);
    }
}

void Call::note_overlaps() {
    for (std::size_t i = parameters_.input_count(); i < arguments_.size(); ++i) {
        for (std::size_t j = parameters_.input_count(); j < i; ++j) {
            const NDArray& first = *arguments_[j].array();
            const NDArray& second = *arguments_[i].array();
            if (first.cell() != second.cell() || first.size() == 0 || second.size() == 0 ||
                (first.dtype() == second.dtype() &&
                 graph::disjoint(first.layout(), second.layout()))) {
                continue;
            }
            outputs_overlap_ = true;
            if (operands_[i].view->cell() == first.cell() &&
                operands_[j].view->cell() == first.cell()) {
                continue;
            }
            throw ValueError(text(
                "{}: the outputs `{}` and `{}` may overlap, and float16 or a strided raw "
                "array is written through a copy; pass separate arrays",
                parameters_.kernel(), operands_[j].parameter->name, operands_[i].parameter->name));
        }
    }
}

// An input in the same memory as an output is read in place if that is safe. Otherwise the whole
// memory would be copied.
bool Call::can_read_in_place(const NDArray& array, bool at_own_place) const {
    bool is_written = false;
    for (const NDArray& output : access_.written()) {
        if (output.cell() != array.cell()) continue;
        const bool coincides = at_own_place && output.layout() == array.layout();
        if (output.dtype() != array.dtype() || array.size() == 0 ||
            !(coincides || graph::disjoint(output.layout(), array.layout()))) {
            return false;
        }
        is_written = true;
    }
    return is_written;
}

void Call::take_input(std::size_t index, bool is_reduction) {
    const NDArray* given = arguments_[index].array();
    if (!given) return;
    Operand& operand = operands_[index];
    const bool is_raw = operand.parameter->is_raw;
    const bool has_raw_output = std::ranges::any_of(
        parameters_.all(), [](const Parameter& each) { return each.is_output && each.is_raw; });
    NDArray array = array::as_dtype(*given, working_dtype(operand.dtype));
    if (is_raw && array.size() > 0 &&
        (array.is_reinterpreted() || !array.layout().is_contiguous())) {
        array = array::record_private_copy(array);
    }
    const bool at_own_place = !is_raw && !is_reduction && !has_raw_output;
    operand.view = can_read_in_place(array, at_own_place) ? array : access_.read(array);
}

void Call::spread_over(const Dims& shape, graph::Axes folded_axes, const Dims& output_shape) {
    const NoGrad paused;
    for (std::size_t i = parameters_.input_count(); i < operands_.size(); ++i) {
        take_output(i, output_shape);
    }
    note_overlaps();
    for (std::size_t i = 0; i < parameters_.input_count(); ++i) take_input(i, folded_axes != 0);
    collapse(kept, shape, ~folded_axes);
    collapse(folded, shape, folded_axes);
}

void Call::collapse(int walk, const Dims& shape, graph::Axes axes) {
    Dims& extents = extents_[walk];
    axes &= graph::long_axes(shape);
    if (axes == 0) return;
    const Dims whole = select(shape, axes);
    std::vector<std::pair<Dims*, Dims>> walkers;
    walkers.reserve(operands_.size());
    for (Operand& operand : operands_) {
        if (!operand.is_walked() || (operand.parameter->is_output && walk == folded)) continue;
        const graph::Layout& layout = operand.view->layout();
        walkers.emplace_back(&operand.strides[walk],
                             operand.parameter->is_output
                                 ? select(layout.strides, graph::long_axes(layout.shape))
                                 : select(array::broadcast(layout, shape).strides, axes));
    }
    for (int axis = 0; axis < whole.size(); ++axis) {
        const auto continues = [&](const auto& walker) {
            return walker.first->back() == walker.second[axis] * whole[axis];
        };
        if (axis == 0 || !std::ranges::all_of(walkers, continues)) {
            extents.push_back(1);
            for (const auto& [merged, strides] : walkers) merged->push_back(0);
        }
        extents.back() *= whole[axis];
        for (const auto& [merged, strides] : walkers) merged->back() = strides[axis];
    }
}

bool Call::is_dense(const Operand& operand, int walk) const {
    const Dims& strides = operand.strides[walk];
    std::int64_t expected = 1;
    for (int axis = strides.size() - 1; axis >= 0; --axis) {
        if (strides[axis] != expected) return false;
        expected *= extents_[walk][axis];
    }
    return !strides.empty();
}

bool Call::is_narrow() const {
    return std::max(extents_[kept].product(), extents_[folded].product()) <=
           std::numeric_limits<std::int32_t>::max();
}

std::string Call::key() const {
    const array::Engine* engine = &engine_;
    std::string key(reinterpret_cast<const char*>(&engine), sizeof(void*));
    const auto add = [&](auto small) { key += static_cast<char>(small); };
    add(is_narrow());
    add(outputs_overlap_);
    add(arguments_.size() == operands_.size());
    for (const Dims& extents : extents_) add(extents.size());
    for (const Operand& operand : operands_) {
        add(working_dtype(operand.dtype));
        add(!operand.view ? -1 : operand.parameter->is_raw ? operand.view->rank() : 0);
        for (const int walk : {kept, folded}) {
            add(is_dense(operand, walk));
            for (const std::int64_t stride : operand.strides[walk]) {
                add(is_argument(stride) ? 2 : stride);
            }
        }
    }
    return key;
}

template <class Visit>
void Call::for_each_argument(bool with_shapes, const Visit& visit) const {
    const auto visit_all = [&](const char* role, std::size_t owner, const Dims& values) {
        for (int axis = 0; axis < values.size(); ++axis) visit({role, owner, axis, values[axis]});
    };
    visit_all("extent", kept, extents_[kept]);
    visit_all("extent", folded, extents_[folded]);
    for (std::size_t i = 0; i < operands_.size(); ++i) {
        const Operand& operand = operands_[i];
        visit({.role = "operand", .owner = i, .operand = &operand});
        if (!operand.view) continue;
        if (!operand.is_made) visit({"first", i, 0, operand.view->layout().offset});
        if (operand.parameter->is_raw) visit({"size", i, 0, operand.view->size()});
        if (operand.parameter->is_raw && with_shapes) visit_all("shape", i, operand.view->shape());
        for (const int walk : {kept, folded}) {
            const Dims& strides = operand.strides[walk];
            const char* role = walk == kept ? "stride" : "step";
            for (int axis = 0; axis < strides.size() && !is_dense(operand, walk); ++axis) {
                if (is_argument(strides[axis])) visit({role, i, axis, strides[axis]});
            }
        }
    }
}

std::vector<kernels::Snippet::Parameter> Call::kernel_parameters(bool with_shapes) const {
    std::vector<kernels::Snippet::Parameter> all;
    for_each_argument(with_shapes, [&](const Slot& slot) {
        if (!slot.operand) {
            all.push_back({"long", text("frit_{}{}_{}", slot.role, slot.owner, slot.axis)});
            return;
        }
        std::string type(graph::info(working_dtype(slot.operand->dtype)).memory_type);
        if (slot.operand->view) {
            type = text("global {}{} *", slot.operand->parameter->is_output ? "" : "const ", type);
        }
        all.push_back({type, text("frit_{}{}", slot.role, slot.owner)});
    });
    return all;
}

std::vector<cl::Argument> Call::kernel_arguments(bool with_shapes, bool with_flag) {
    if (with_flag) access_.add_failure_flag();
    access_.prepare();
    std::vector<cl::Argument> all;
    all.reserve(3 * operands_.size() + 2);
    for_each_argument(with_shapes, [&](const Slot& slot) {
        if (!slot.operand) {
            all.emplace_back(slot.value);
        } else if (slot.operand->view) {
            all.push_back(Access::memory_of(*slot.operand->view));
        } else {
            const std::uint64_t bits = arguments_[slot.owner].number().bits_as(slot.operand->dtype);
            const std::size_t size = graph::register_size(slot.operand->dtype);
            all.emplace_back(cl::detail::Bytes{{reinterpret_cast<const char*>(&bits), size}});
        }
    });
    if (with_flag) all.push_back(Access::memory_of(*access_.failure_flag()));
    return all;
}

std::vector<NDArray> Call::finish() const {
    const array::Function function(parameters_.kernel(), arguments_);
    access_.finish();
    std::vector<NDArray> made;
    for (std::size_t i = parameters_.input_count(); i < operands_.size(); ++i) {
        const Operand& operand = operands_[i];
        const NDArray& output =
            operand.is_made ? made.emplace_back(array::as_dtype(*operand.view, operand.dtype))
                            : *arguments_[i].array();
        function.refuses(output);
    }
    access_.check_assertions(parameters_.kernel());
    return made;
}

}  // namespace frit::cupy
