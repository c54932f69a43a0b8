#include "direct/direct.hpp"

#include <algorithm>
#include <array>

#include "convert.hpp"
#include "direct/inner_loops.hpp"
#include "direct/shortcuts.hpp"
#include "direct/strided_loops.hpp"
#include "ndarray/nests.hpp"
#include "placement/host_call.hpp"

namespace frit::python {
namespace {

constexpr std::size_t most_arguments = 6;
constexpr std::int64_t few_elements = 256;  // which are small work for any routine
constexpr std::size_t most_remembered = 2 * most_arguments;

bool is_plain_value(PyObject* object) {
    return is_number(object) || object == Py_None || PySlice_Check(object) ||
           object == Py_Ellipsis || PyUnicode_CheckExact(object) || PyArray_DescrCheck(object) ||
           PyRange_Check(object) ||
           (PyType_Check(object) && !nb::handle(object).is(nb::handle(array_types.ndarray)));
}

class DirectCall {
public:
    DirectCall(const Routine& routine, const Call& call) : routine_(routine), call_(call) {}

    nb::object run(bool at_any_size);

private:
    bool unwrap(std::size_t place);
    nb::object unwrap_leaf(nb::handle leaf, bool is_written, std::size_t room);
    bool is_small_work();
    nb::object adopt(nb::handle leaf);

    struct Operand {
        PyObject* object;
        PyObject* host;
    };

    const Routine& routine_;
    const Call& call_;
    std::array<nb::object, most_arguments> unwrapped_;
    std::array<Operand, most_remembered> operands_;  // only the first `operand_count_` have values
    std::size_t operand_count_ = 0;
    Extent extent_;
    std::int64_t elements_at_place_ = 0;
    std::int64_t largest_made_ = 0;
    bool has_other_ = false;
    bool has_two_shapes_ = false;
};

nb::object DirectCall::unwrap_leaf(nb::handle leaf, bool is_written, std::size_t room) {
    Array* own = host_array(leaf);
    if (!own && !is_numpy_array(leaf)) {
        has_other_ = has_other_ || !is_plain_value(leaf.ptr());
        return nb::borrow(leaf);
    }
    nb::object host = own ? own->storage->on_host(*own) : nb::borrow(leaf);
    if (own && (is_written || !routine_.is_operator)) own->storage->note_host_write();
    elements_at_place_ += element_count(as_numpy(host));
    extent_.item_size =
        std::max(extent_.item_size, static_cast<int>(PyArray_ITEMSIZE(as_numpy(host))));
    has_two_shapes_ =
        has_two_shapes_ ||
        (operand_count_ > 0 && !have_same_shape(as_numpy(operands_[0].host), as_numpy(host)));
    if (operand_count_ < room) operands_[operand_count_++] = {leaf.ptr(), host.ptr()};
    return host;
}

bool DirectCall::unwrap(std::size_t place) {
    const nb::handle value = call_.values[place];
    if (place == 0 && routine_.has_generator()) {
        unwrapped_[0] = generator_behind(value);
        return true;
    }
    const bool is_written = place == 0 && routine_.access == Access::writes;
    elements_at_place_ = 0;
    if (!is_nest(value)) {
        unwrapped_[place] = unwrap_leaf(value, is_written, most_remembered);
    } else if (PyList_Check(value.ptr()) && routine_.writes_to(call_, place)) {
        return false;
    } else {
        unwrapped_[place] = map_leaves(
            value, [&](nb::handle leaf) { return unwrap_leaf(leaf, false, most_arguments); });
    }
    if (place > 0 || !routine_.uses_part_of_first())
        extent_.elements = std::max(extent_.elements, elements_at_place_);
    return !has_other_;
}

bool DirectCall::is_small_work() {
    if (routine_.access == Access::views) return true;
    if (has_two_shapes_ && !routine_.uses_part_of_first() && routine_.flow != Flow::product)
        extent_.elements = std::max(extent_.elements, broadcast_size(call_));
    if (routine_.estimate) extent_.elements = std::max(extent_.elements, routine_.estimate(call_));
    if (!routine_.choose)
        return extent_.elements <= few_elements || is_small(routine_, call_, extent_);
    // Asking the stream takes as long as a few hundred numbers.
    return std::max(extent_.elements, size_of_draw(routine_, call_)) <= most_direct_elements;
}

nb::object DirectCall::adopt(nb::handle leaf) {
    if (!is_numpy_array(leaf)) return nb::borrow(leaf);
    const std::span operands(operands_.data(), operand_count_);
    for (const auto [object, host] : operands) {
        if (host == leaf.ptr() && (!routine_.converts || object != host)) return nb::borrow(object);
    }
    for (const Operand& each : PyArray_BASE(as_numpy(leaf)) ? operands : operands.first(0)) {
        const Array* viewed = array_object(each.object);
        if (viewed && viewed->storage->contains(leaf)) return wrap_view(nb::borrow(leaf), *viewed);
    }
    largest_made_ = std::max(largest_made_, element_count(as_numpy(leaf)));
    nb::object made = adopted(nb::borrow(leaf));
    if (!array_object(made)) return made;
    if (routine_.makes_blank) array_object(made)->storage->mark_blank();
    // The results of `nonzero` and its like are views of one array, and must share one storage.
    if (PyArray_BASE(as_numpy(leaf)) && operand_count_ < most_remembered) {
        operands_[operand_count_++] = {made.ptr(), leaf.ptr()};
    }
    return made;
}

nb::object DirectCall::run(bool at_any_size) {
    for (std::size_t place = 0; place < call_.values.size(); ++place) {
        if (!unwrap(place)) return {};
    }
    if (!at_any_size && !is_small_work()) return {};
    const Call given{{reinterpret_cast<PyObject* const*>(unwrapped_.data()), call_.values.size()},
                     call_.names};
    nb::object result = routine_.reducer ? reduce_by_ufunc(routine_, given) : nb::object();
    if (!result) result = given.pass_to(routine_.on_host, false);
    result = is_nest(result) ? map_leaves(
                                   result, [&](nb::handle leaf) { return adopt(leaf); }, 2)
                             : adopt(result);
    if (largest_made_ >= large_work && !routine_.on_device && !routine_.is_transfer &&
        !(routine_.choose && call_.pass_to(routine_.choose).is_none())) {
        announce_fallback(routine_);
    }
    return result;
}

nb::object run_loops(const Routine& routine, const Call& call, bool at_any_size) {
    if (routine.flow == Flow::product) return run_product_loop(routine, call);
    if (nb::object result = run_inner_loop(routine, call, at_any_size)) return result;
    PyObject* target = routine.access == Access::writes ? call.values[0] : nullptr;
    return run_strided_loop(routine, call, target, at_any_size);
}

}  // namespace

nb::object call_directly(const Routine& routine, const Call& call, bool at_any_size) {
    if (!routine.is_direct || call.values.size() > most_arguments) return {};
    // Most calls that are not small end here.
    const Array* first = call.values.empty() ? nullptr : array_object(call.values[0]);
    if (first && !first->numpy()) return {};
    if (first && !at_any_size && routine.access != Access::views && !routine.uses_part_of_first() &&
        first->size() * first->item_size() > most_direct_elements * 16) {
        return {};
    }
    if ((routine.choose && threefry_is_in_use) || !is_users_call()) return {};
    if (call.names && (call.keyword("device") || call.keyword("descending"))) return {};
    nb::object result;
    if (routine.shortcut) {
        result = routine.shortcut(routine, call, at_any_size);
    } else if (routine.loops.arity > 0 && !call.names && !routine.reducer) {
        result = run_loops(routine, call, at_any_size);
    }
    return result ? result : DirectCall(routine, call).run(at_any_size);
}

}  // namespace frit::python
