#include "placement/host_call.hpp"

#include <algorithm>

#include "convert.hpp"
#include "front.hpp"
#include "line_profile.hpp"
#include "ndarray/nests.hpp"
#include "placement/placement.hpp"
#include "runtime/devices.hpp"

namespace frit::python {
namespace {

constexpr std::size_t most_searched = 16;

class HostCall;
thread_local HostCall* innermost_host_call = nullptr;

class HostCall {
public:
    HostCall(const Routine& routine, const Survey& survey, const HostOptions& options)
        : routine_(routine),
          survey_(survey),
          options_(options),
          outer_(std::exchange(innermost_host_call, this)) {}
    ~HostCall() { innermost_host_call = outer_; }
    HostCall(const HostCall&) = delete;
    HostCall& operator=(const HostCall&) = delete;

    nb::object run(const Call& call);
    void note_recorded(nb::handle array) { recorded_.push_back(nb::borrow(array)); }

    /// The storages that lend only copies, and have come to the host for this call.
    std::vector<std::shared_ptr<Storage>> visited;

private:
    /// An array that NumPy has or has made, and the object that stands for it.
    struct Known {
        nb::object host;
        nb::object object;
        nb::object before;  ///< its elements, if a write would have to be recorded
    };

    nb::object unwrap(nb::handle leaf, bool is_written);
    std::vector<nb::object> unwrap_all(const Call& call);
    nb::object invoke(const Call& call) const;
    nb::object adopt(nb::handle leaf);
    nb::object adopt_array(nb::handle host);
    nb::object refuse_gradients(nb::handle result);

    const Routine& routine_;
    const Survey& survey_;
    const HostOptions& options_;
    HostCall* outer_;
    std::vector<Known> known_;
    std::vector<nb::object> recorded_;
    std::int64_t largest_made_ = -1;
};

nb::object HostCall::unwrap(nb::handle leaf, bool is_written) {
    Array* array = array_object(leaf);
    if (leaf.is(nb::handle(array_types.ndarray))) return nb::borrow(nb::handle(&PyArray_Type));
    if (!array) {
        if (is_numpy_array(leaf)) known_.push_back({nb::borrow(leaf), nb::borrow(leaf)});
        return nb::borrow(leaf);
    }
    if (is_recorded(*array)) note_recorded(leaf);
    if (array->is_scalar) return read_value(*array);
    if (array->is_exposed && routine_.sets_flags) return nb::borrow(leaf);
    const Access access = routine_.access;
    const bool is_only_read =
        !is_written &&
        (access == Access::reads || access == Access::gathers || access == Access::writes);
    // Other types can keep what they are given.
    const bool may_be_kept = survey_.has_foreign && can_lend(*array);
    Storage& storage = *array->storage;
    if (storage.lends_copies && !storage.is_shared() && storage.is_supported()) {
        if (options_.copies_kept) return read_only(copy_to_host(*array));
        if (!is_only_read) visited.push_back(array->storage);
    }
    nb::object host =
        is_only_read && !may_be_kept ? read_on_host(*array) : array->storage->on_host(*array);
    if (!array->numpy()) return read_only(std::move(host));
    const bool changes_nothing = routine_.is_operator && !is_written && !survey_.has_foreign &&
                                 options_.caller != Caller::library;
    if (!changes_nothing) array->storage->note_host_write();
    const bool is_watched = survey_.is_recorded && !is_only_read;
    known_.push_back({host, nb::borrow(leaf), is_watched ? host.attr("copy")() : nb::object()});
    return host;
}

nb::object HostCall::invoke(const Call& call) const {
    // Libraries silence these for NumPy's arrays alone, and take it that no other type warns.
    std::optional<IgnoredFloatErrors> quiet;
    if (options_.caller == Caller::duck && !watches_float_errors()) quiet.emplace();
    // A lazy scalar has the methods of NumPy's scalars, and not those of its arrays.
    const bool is_on_scalar = routine_.is_method && !routine_.choose && !call.positions().empty() &&
                              is_numpy_scalar(call.values[0]);
    if (!is_on_scalar) return call.pass_to(routine_.on_host, routine_.on_device != nullptr);
    nb::object member = nb::handle(call.values[0]).attr(routine_.name.c_str() + 8);
    if (!PyCallable_Check(member.ptr())) return member;
    return Call{call.values.subspan(1), call.names}.pass_to(member);
}

nb::object HostCall::adopt_array(nb::handle host) {
    const bool is_new = !PyArray_BASE(as_numpy(host)) && Py_REFCNT(host.ptr()) == 1;
    const bool converts = routine_.converts && options_.caller != Caller::frit;
    for (const Known& each : is_new ? std::span<Known>() : known_) {
        if (each.host.is(host) && !(converts && each.object.is(host))) return each.object;
    }
    for (const Known& each : is_new ? std::span<Known>() : known_) {
        const Array* viewed = array_object(each.object);
        if (!viewed || !viewed->storage->contains(host)) continue;
        nb::object result = wrap_view(nb::borrow(host), *viewed);
        if (routine_.name == "ndarray.detach") {
            array_object(result)->is_detached = true;
        } else if (const NDArray* traced = with_origin(*viewed)) {
            array_object(result)->device = traced->view(traced->layout());
        }
        return result;
    }
    nb::object result = adopted(nb::borrow(host), options_.residence);
    if (result.is(host)) return result;
    if (routine_.makes_blank && options_.residence == Residence::automatic)
        array_object(result)->storage->mark_blank();
    largest_made_ = std::max<std::int64_t>(largest_made_, PyArray_SIZE(as_numpy(host)));
    // The results of `nonzero` and its like are views of one array, and must share one storage.
    if (PyArray_BASE(as_numpy(host)) && known_.size() < most_searched)
        known_.push_back({nb::borrow(host), result});
    return result;
}

nb::object HostCall::adopt(nb::handle leaf) {
    if (is_numpy_array(leaf)) return adopt_array(leaf);
    // Libraries that take duck arrays refuse a NumPy scalar beside Frit's arrays.
    if (options_.caller != Caller::duck || !survey_.has_own || !is_numpy_scalar(leaf))
        return nb::borrow(leaf);
    nb::object host = checked(PyArray_FromScalar(leaf.ptr(), nullptr));
    std::shared_ptr<Storage> storage = Storage::holding(host);
    return storage ? wrap_host(std::move(host), std::move(storage), true) : nb::borrow(leaf);
}

// What NumPy wrote is taken back and written again on the device, so that the tape records it.
nb::object HostCall::refuse_gradients(nb::handle result) {
    nb::list recorded;
    nb::list written;
    nb::list given;
    for (const nb::object& array : recorded_) recorded.append(array);
    for (const Known& each : std::exchange(known_, {})) {
        if (!each.before) continue;
        given.append(each.object);
        if (each.before.attr("tobytes")().equal(each.host.attr("tobytes")())) continue;
        written.append(nb::make_tuple(each.object, each.host.attr("copy")()));
        each.host[nb::ellipsis()] = each.before;
    }
    return front::without_gradient(routine_.name.c_str(), recorded, given, written, result);
}

std::vector<nb::object> HostCall::unwrap_all(const Call& call) {
    std::vector<nb::object> unwrapped;
    unwrapped.reserve(call.values.size());
    for (std::size_t place = 0; place < call.values.size(); ++place) {
        const bool is_written = routine_.writes_to(call, place);
        // `shuffle` changes a list itself, and so may a function of the user's.
        const bool is_whole =
            (is_written || place >= routine_.first_forwarded) && PyList_Check(call.values[place]);
        unwrapped.push_back(
            options_.passes_frits || is_whole || !(survey_.has_own || survey_.has_numpys)
                ? nb::borrow(call.values[place])
                : map_leaves(call.values[place],
                             [&](nb::handle leaf) { return unwrap(leaf, is_written); }));
    }
    if (routine_.has_generator() && !unwrapped.empty())
        unwrapped[0] = generator_behind(unwrapped[0]);
    return unwrapped;
}

nb::object HostCall::run(const Call& call) {
    const bool is_told = options_.is_fallback && !routine_.is_transfer;
    const bool is_told_at_any_size =
        is_told && (places_all_on_device() || survey_.stays || options_.caller == Caller::frit ||
                    options_.residence != Residence::automatic);
    const bool is_told_first =
        survey_.has_own && (is_told_at_any_size || (is_told && survey_.largest_own >= large_work));
    if (is_told_first) announce_fallback(routine_, is_told_at_any_size);

    std::vector<nb::object> unwrapped = unwrap_all(call);
    nb::object result = invoke(
        {{reinterpret_cast<PyObject* const*>(unwrapped.data()), unwrapped.size()}, call.names});
    unwrapped.clear();

    if (options_.caller != Caller::library) {
        result = map_leaves(result, [&](nb::handle leaf) { return adopt(leaf); }, 2);
    } else {
        for (const Known& each : known_) {
            if (result.is(each.host)) result = each.object;
        }
    }
    if (!recorded_.empty()) result = refuse_gradients(result);
    if (is_told && !is_told_first && largest_made_ >= (is_told_at_any_size ? 0 : large_work))
        announce_fallback(routine_, is_told_at_any_size);
    return result;
}

}  // namespace

nb::object call_on_host(const Routine& routine, const Call& call, const Survey& survey,
                        const HostOptions& options) {
    nb::object result;
    std::vector<std::shared_ptr<Storage>> visited;
    {
        HostCall host_call(routine, survey, options);
        result = host_call.run(call);
        visited = std::move(host_call.visited);
    }
    // The core can hold such a cell, and would not see later writes through what NumPy has kept.
    const bool is_retained = std::ranges::any_of(visited, &Storage::is_shared);
    if (is_retained) result = {};
    for (const std::shared_ptr<Storage>& storage : visited) storage->update_device();
    if (!is_retained) return result;
    HostOptions again = options;
    again.is_fallback = false;
    again.copies_kept = true;
    return HostCall(routine, survey, again).run(call);
}

void announce_fallback(const Routine& routine, bool on_device) {
    if (!device_is_usable()) return;
    if (routine.is_numpys_on_cpu && !on_device && runtime::default_device().type == "cpu") return;
    note_fallback_in_profile();
    front::announce_fallback(routine.name.c_str());
}

void note_conversion(Array& array) {
    if (innermost_host_call && is_recorded(array)) innermost_host_call->note_recorded(array.object);
}

}  // namespace frit::python
