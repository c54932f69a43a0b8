#include "placement/deferred_calls.hpp"

#include <algorithm>
#include <map>

#include "../indexing.hpp"
#include "array/core/promotion.hpp"
#include "engine/registry.hpp"
#include "functions.hpp"
#include "ndarray/nests.hpp"
#include "placement/costs.hpp"
#include "placement/placement.hpp"
#include "placement/sparse_masks.hpp"

namespace frit::python {
namespace {

using array::Deferred;
using array::Summary;
using graph::Op;

// A host array is not moved to the device for a write to less than this share of it.
constexpr std::int64_t parts_worth_a_move = 8;

// Any other caller may need the array to be NumPy's, or hand it to code that does.
bool is_called_by_user() {
    const Caller caller = current_caller();
    return caller == Caller::user || caller == Caller::unaware;
}

// Whether NumPy would do the work on the device's own processor, and placement is free to choose.
bool competes_with_numpy(array::Engine& engine, Residence residence) {
    return residence == Residence::automatic && !places_all_on_device() &&
           prices_of(engine).is_host;
}

bool competes_with_numpy(const Unresolved& state) {
    return competes_with_numpy(state.selection.all_elements().engine(), state.residence);
}

// The usual route raises the error again if it is due, with the shapes that the user has.
template <class Body>
auto unless_refused(const Body& body) -> decltype(body()) {
    try {
        return body();
    } catch (const Unsupported&) {
        return {};
    } catch (const ValueError&) {
        return {};
    } catch (const TypeError&) {
        return {};
    } catch (const IndexError&) {
        return {};
    } catch (const OverflowError&) {
        return {};
    }
}

bool is_plain_number(nb::handle object) {
    PyObject* raw = object.ptr();
    return PyFloat_CheckExact(raw) || PyLong_CheckExact(raw) || PyBool_Check(raw) ||
           PyComplex_CheckExact(raw) ||
           (is_numpy_scalar(object) &&
            (PyArray_IsScalar(raw, Number) || PyArray_IsScalar(raw, Bool)));
}

std::string_view function_of(const Routine& routine) {
    return std::string_view(routine.name).substr(routine.name.starts_with("ndarray.") ? 8 : 0);
}

/// An elementwise call on deferred selections.
class DeferredMap {
public:
    DeferredMap(const Routine& routine, const Call& call, const Unresolved& first)
        : routine_(routine),
          call_(call),
          first_(first),
          device_call_(std::max(routine.residence, first.residence)),
          scope_(&first.selection.all_elements().engine()) {}

    nb::object run();

private:
    std::optional<Deferred> compute();
    std::optional<Deferred::Operand> operand(nb::handle object);
    std::optional<Deferred> apply(Op op);
    std::optional<Deferred> clip();
    nb::object replace_first(const Deferred& result) const;

    const Routine& routine_;
    const Call& call_;
    const Unresolved& first_;
    DeviceCall device_call_;
    engine::DeviceScope scope_;
    std::vector<std::shared_ptr<const Unresolved>> used_;  ///< another thread may resolve them
};

std::optional<Deferred::Operand> DeferredMap::operand(nb::handle object) {
    if (auto state = unresolved_in(object)) {
        if (state->residence != first_.residence) return std::nullopt;
        return &used_.emplace_back(std::move(state))->selection;
    }
    if (is_plain_number(object)) return to_number(object);
    const Array* own = array_object(object);
    if (own ? with_origin(*own) != nullptr : !is_numpy_array(object)) return std::nullopt;
    // This spares a larger array a useless trip to the device.
    const std::int64_t size = own ? own->size() : element_count(as_numpy(object));
    if (size > first_.selection.row_shape().product()) return std::nullopt;
    return to_array(object);
}

std::optional<Deferred> DeferredMap::apply(Op op) {
    if (std::ssize(call_.values) != op->arity) return std::nullopt;
    std::vector<Deferred::Operand> operands;
    for (PyObject* each : call_.values) {
        std::optional<Deferred::Operand> found = operand(each);
        if (!found) return std::nullopt;
        operands.push_back(std::move(*found));
    }
    return Deferred::apply(op, operands);
}

// Integers have rules of their own for bounds that are out of their range.
std::optional<Deferred> DeferredMap::clip() {
    if (!graph::is_floating(first_.selection.dtype())) return std::nullopt;
    std::optional<Deferred> result = first_.selection;
    for (const auto& [place, op] : {std::pair(1, Op("maximum")), std::pair(2, Op("minimum"))}) {
        const nb::handle given = call_.values[place];
        if (given.is_none()) continue;
        const std::optional<Deferred::Operand> bound = operand(given);
        if (!bound || !result) return std::nullopt;
        result = Deferred::apply(op, std::array{Deferred::Operand(&*result), *bound});
    }
    return result;
}

std::optional<Deferred> DeferredMap::compute() {
    const std::string_view name = function_of(routine_);
    const bool leads = unresolved_in(call_.values[0]).get() == &first_;
    if (routine_.access == Access::writes && !leads) return std::nullopt;
    if (name == "clip") return leads && call_.values.size() == 3 ? clip() : std::nullopt;
    if (name == "astype") {
        if (!leads || call_.values.size() != 2) return std::nullopt;
        return first_.selection.cast_to(to_dtype(call_.values[1]).value_or(DType::float64));
    }
    const std::optional<Op> op = Op::find(routine_.name);
    if (!op || !((*op)->is_ufunc || name == "where")) return std::nullopt;
    array::Engine& engine = first_.selection.all_elements().engine();
    if (competes_with_numpy(first_) && numpy_wins_on_cpu(routine_, call_, engine))
        return std::nullopt;
    return apply(*op);
}

// Nothing can be a view of a deferred selection, so an operator in place only changes its state.
nb::object DeferredMap::replace_first(const Deferred& result) const {
    const Deferred& old = first_.selection;
    if (result.all_elements().shape() != old.all_elements().shape() ||
        !array::can_cast_within_kind(result.dtype(), old.dtype())) {
        return {};
    }
    auto changed =
        std::make_shared<Unresolved>(Unresolved{result.cast_to(old.dtype()), first_.residence});
    Array& target = *state_of(call_.values[0]);
    if (target.unresolved.get() != &first_) return {};
    target.unresolved = std::move(changed);
    return nb::borrow(target.object);
}

nb::object DeferredMap::run() {
    std::optional<Deferred> result = compute();
    if (!result) return {};
    if (routine_.access == Access::writes) return replace_first(*result);
    return wrap_unresolved({std::move(*result), DeviceCall::residence()});
}

std::optional<Summary> summary_named(std::string_view name) {
    using enum Summary;
    static const std::map<std::string_view, Summary> summaries{
        {"all", all},   {"any", any},   {"count_nonzero", count_nonzero},
        {"max", max},   {"mean", mean}, {"min", min},
        {"prod", prod}, {"std", std},   {"sum", sum},
        {"var", var}};
    const auto found = summaries.find(name);
    return found == summaries.end() ? std::nullopt : std::optional(found->second);
}

/// A reduction of a deferred selection.
class DeferredReduction {
public:
    DeferredReduction(Summary summary, const Unresolved& state)
        : summary_(summary), state_(state) {}

    nb::object run(const Routine& routine, const Call& call);

private:
    bool read_options(const Call& call);
    bool is_spread() const { return summary_ == Summary::var || summary_ == Summary::std; }
    bool has_too_few() const {
        return static_cast<double>(state_.selection.mask()->count()) <= std::max(ddof_, 0.0);
    }

    Summary summary_;
    const Unresolved& state_;
    array::Over over_;
    double ddof_ = 0;
};

bool DeferredReduction::read_options(const Call& call) {
    if (call.positions().empty() || call.positions().size() > 2) return false;
    const bool takes_dtype = is_spread() || summary_ == Summary::mean || summary_ == Summary::sum ||
                             summary_ == Summary::prod;
    const auto is_int = [](PyObject* item) { return PyLong_CheckExact(item); };
    for (std::size_t place = 1; place < call.values.size(); ++place) {
        const std::string_view name = call.name_at(place);
        const nb::handle value = call.values[place];
        if (name.empty() || (name == "axis" && call.positions().size() == 1)) {
            if (value.is_none()) continue;
            if (!std::ranges::all_of(items_of(value), is_int)) return false;
            over_.axes = to_dims(value);
        } else if (name == "keepdims" && PyBool_Check(value.ptr())) {
            over_.keepdims = value.is(Py_True);
        } else if (name == "dtype" && takes_dtype) {
            over_.dtype = to_dtype(value);
        } else if (name == "ddof" && is_spread() && is_int(value.ptr())) {
            ddof_ = to_number(value).real();
        } else {
            return false;
        }
    }
    return true;
}

// The usual route gives NumPy's error or warning for a selection with too few elements.
nb::object DeferredReduction::run(const Routine& routine, const Call& call) {
    const Deferred& selection = state_.selection;
    const bool is_named = Py_REFCNT(call.values[0]) > 1;
    if (!read_options(call) || wastes_work(selection, is_named, competes_with_numpy(state_)))
        return {};
    if (selection.mask()->known_count() && has_too_few()) return {};
    const DeviceCall device_call(std::max(routine.residence, state_.residence));
    const engine::DeviceScope scope(&selection.all_elements().engine());
    std::optional<NDArray> result = array::summarise(summary_, selection, over_, ddof_);
    if (!result) return {};
    if (!result->is_scalar() || DeviceCall::residence() != Residence::automatic) {
        // An average of nothing is NaN, which is not worth a wait, but an extreme of it must raise.
        const bool may_raise = summary_ == Summary::max || summary_ == Summary::min;
        return may_raise && has_too_few() ? nb::object() : wrap(std::move(*result));
    }
    nb::object value = to_numpy_value(*result);
    const bool is_in_doubt = array::may_be_of_too_few(summary_, result->dtype(), to_number(value));
    return is_in_doubt && has_too_few() ? nb::object() : value;
}

bool write_through_mask(Array& target, nb::handle key, const Unresolved& value) {
    const Deferred& selection = value.selection;
    const DeviceCall device_call(value.residence);
    const engine::DeviceScope scope(&selection.all_elements().engine());
    const NDArray& array = on_device(target);
    const std::optional<array::MaskedView> masked = array::leading_mask(array, to_key(key));
    if (!masked || !selection.lines_up_with(masked->view, masked->mask)) return false;
    if (competes_with_numpy(value) && is_quicker_scattered(selection, masked->view)) {
        selection.scatter_to(masked->view);
    } else {
        selection.assign_to(masked->view);
    }
    device_call.finish();
    return true;
}

// Whether the device may write to it, as the usual route would have it.
bool takes_deferred_write(Array& target, array::Engine& engine) {
    Storage& storage = *target.storage;
    if (target.is_scalar || with_origin(target)) return false;
    return !storage.is_on_host() || (!storage.is_shared() && storage.fits(engine) &&
                                     target.size() >= storage.size() / parts_worth_a_move);
}

// A large array on the host has no value on the device, and so cannot be a selection's mask.
bool may_hold_same_mask(nb::handle key) {
    return std::ranges::all_of(items_of(key), [](PyObject* item) {
        const Array* own = array_object(item);
        if (!own) return !PyTuple_Check(item) && is_basic_key(item);
        return own->item_size() == 1 && !(own->numpy() && own->storage->is_large());
    });
}

}  // namespace

nb::object select_deferred(const NDArray& array, array::Key key, std::optional<double> sampled) {
    if (array.origin() || !is_called_by_user()) return {};
    const std::optional<array::MaskedView> masked = array::leading_mask(array, key);
    if (!masked || masked->view.size() == 0 || !may_be_held_whole(masked->view)) return {};
    Deferred selection(mask_for(masked->mask), masked->view);
    const Residence residence = DeviceCall::residence();
    if (competes_with_numpy(array.engine(), residence))
        note_selection_by(*selection.mask(), sampled);
    return wrap_unresolved({std::move(selection), residence});
}

nb::object try_call_on_deferred(const Routine& routine, const Call& call) {
    std::shared_ptr<const Unresolved> first;
    for (PyObject* each : call.positions()) {
        if (!first) first = unresolved_in(each);
    }
    if (!first || first->selection.is_partly_resolved() || !routine.on_device ||
        !is_called_by_user() || watches_float_errors() || !device_is_usable()) {
        return {};
    }
    return unless_refused([&]() -> nb::object {
        const std::optional<Summary> summary = summary_named(function_of(routine));
        if (summary && unresolved_in(call.values[0]) == first)
            return DeferredReduction(*summary, *first).run(routine, call);
        return call.keyword_count() > 0 ? nb::object() : DeferredMap(routine, call, *first).run();
    });
}

bool try_assign_deferred(nb::handle self, nb::handle key, nb::handle value) {
    if (!unresolved_in(value) || !is_called_by_user() || watches_float_errors() ||
        !device_is_usable() || !may_hold_same_mask(key)) {
        return false;
    }
    Array& target = *array_object(self);
    // The value may be the target or the key itself, which has then been resolved.
    const std::shared_ptr<const Unresolved> state = unresolved_in(value);
    if (!state) return false;
    return takes_deferred_write(target, state->selection.all_elements().engine()) &&
           unless_refused([&] { return write_through_mask(target, key, *state); });
}

}  // namespace frit::python
