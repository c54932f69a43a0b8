#include "placement/routine.hpp"

#include <algorithm>

#include "array/elementwise.hpp"
#include "array/host.hpp"
#include "convert.hpp"
#include "devices.hpp"
#include "direct/direct.hpp"
#include "direct/temporaries.hpp"
#include "engine/registry.hpp"
#include "ndarray/nests.hpp"
#include "placement/factorisations.hpp"
#include "placement/host_call.hpp"
#include "placement/placement.hpp"
#include "placement/weighing.hpp"
#include "placement/without_float64.hpp"

namespace frit::python {
namespace {

enum class Side : std::uint8_t { device, host, fallback };

class Router {
public:
    Router(const Routine& routine, const Call& call, Caller caller)
        : routine_(routine),
          call_(call),
          caller_(caller),
          survey_(routine, call),
          named_(call.names && routine.on_device ? named_engine(call.keyword("device"), caller)
                                                 : nullptr),
          residence_(std::max({routine.residence, survey_.residence,
                               caller == Caller::frit ? DeviceCall::residence()
                               : named_               ? Residence::device
                                                      : Residence::automatic})) {}

    nb::object run(bool is_hook);

private:
    Side choose();
    Side choose_by_work(Access access, std::int64_t elements);
    Access access() const;
    bool leaves_to_lapack(bool has_no_choice) const;
    Side choose_for_kernel(bool has_no_choice, std::int64_t elements);
    bool needs_shared_memory(Access access) const;
    HostOptions host_options(bool is_hook) const;
    array::Engine& engine() const;
    nb::object run_on_device() const;
    nb::object try_without_float64() const;
    void leave_for_float64(HostOptions& options);
    nb::object run_quickly(Side side) const;
    void mark_temporaries(bool are_marked) const;
    void store_pending_operands() const;
    nb::object finished(nb::handle leaf) const;

    const Routine& routine_;
    const Call& call_;
    Caller caller_;
    Survey survey_;
    array::Engine* named_;
    Residence residence_;
    std::optional<Weighing> weighing_;
    bool is_own_stream_ = false;  ///< it draws numbers that NumPy's generator would not give
};

Access Router::access() const {
    const nb::handle copy = routine_.name == "array" ? call_.keyword("copy") : nb::handle();
    return copy && !copy.is(Py_True) ? Access::views : routine_.access;
}

// Only NumPy can write to memory that others see, give a view of it, or read a small part of it.
bool Router::needs_shared_memory(Access access) const {
    if (survey_.is_recorded) return false;
    if (survey_.writes_to_numpys) return true;
    const bool views = (access == Access::views || access == Access::may_view) && !survey_.stays &&
                       !survey_.on_device && !named_ && routine_.residence == Residence::automatic;
    if (views && survey_.has_numpys && caller_ != Caller::frit) return true;
    if (access == Access::gathers && is_numpy_array(call_.values[0]) && !survey_.stays) return true;
    if (!survey_.has_own_on_host) return false;
    const auto is_shared = [](nb::handle leaf) {
        return array_object(leaf) && array_object(leaf)->storage->is_shared();
    };
    for (std::size_t place = 0; place < call_.values.size(); ++place) {
        const bool is_gathered = access == Access::gathers && place == 0;
        if (!views && !routine_.writes_to(call_, place) && !is_gathered) continue;
        if (any_leaf(call_.values[place], is_shared)) return true;
    }
    return false;
}

Side Router::choose_by_work(Access access, std::int64_t elements) {
    if (survey_.has_foreign) return Side::host;
    if (access == Access::views) {
        if (survey_.on_device) return Side::device;
        const bool makes_array = !survey_.has_own && !survey_.has_numpys;
        return makes_array && places_all_on_device() ? Side::device : Side::host;
    }
    if (places_all_on_device()) return Side::device;
    weighing_.emplace(routine_, call_, survey_, elements);
    return weighing_->favours_device() ? Side::device : Side::host;
}

bool Router::leaves_to_lapack(bool has_no_choice) const {
    if (!routine_.factorises || survey_.is_recorded || places_all_on_device()) return false;
    if (!has_no_choice && !survey_.stays) return prefers_lapack(routine_, call_);
    return has_large_matrices(call_) && engine().runtime().is_host() && !named_;
}

Side Router::choose() {
    const bool has_no_choice = caller_ == Caller::frit || survey_.is_recorded || survey_.is_kept ||
                               routine_.residence != Residence::automatic || named_;
    if (caller_ == Caller::library && !has_no_choice) return Side::host;
    // The array API has this keyword, which NumPy may lack.
    if (call_.keyword("descending") && routine_.on_device && device_is_usable())
        return Side::device;
    std::int64_t elements = 0;
    if (routine_.choose && !survey_.is_recorded) {
        const nb::object answer = call_.pass_to(routine_.choose);
        if (answer.is_none()) return Side::host;
        is_own_stream_ = answer.is(Py_True);
        if (is_own_stream_) return Side::device;
        elements = to_integer(answer);
    }
    if (!routine_.on_device) return survey_.has_override ? Side::host : Side::fallback;
    return leaves_to_lapack(has_no_choice) ? Side::host
                                           : choose_for_kernel(has_no_choice, elements);
}

Side Router::choose_for_kernel(bool has_no_choice, std::int64_t elements) {
    const Access access = this->access();
    if (has_no_choice || survey_.stays) {
        if (survey_.has_override && access != Access::views) return Side::host;
    } else if (choose_by_work(access, elements) == Side::host) {
        return Side::host;
    }
    if (needs_shared_memory(access)) return Side::host;
    if (has_no_choice) return Side::device;
    const bool computes = access != Access::views && access != Access::gathers;
    return device_is_usable() && !(computes && watches_float_errors()) ? Side::device : Side::host;
}

void Router::mark_temporaries(bool are_marked) const {
    for (PyObject* each : call_.positions()) {
        if (const Array* operand = array_object(each))
            operand->storage->mark_if_temporary(*operand, are_marked);
    }
}

// One operand may be made of another, which on a CPU need then not be copied for it.
void Router::store_pending_operands() const {
    if (call_.positions().size() < 2 || !survey_.on_device->engine().runtime().is_host()) return;
    for (PyObject* each : call_.positions()) {
        const Array* operand = array_object(each);
        if (operand && operand->storage->is_pending() &&
            operand->size() == operand->storage->size())
            operand->storage->move_to_host();
    }
}

nb::object Router::finished(nb::handle leaf) const {
    Array* array = state_of(leaf);
    if (!array || array->unresolved) return nb::borrow(leaf);
    if (array->is_scalar && caller_ != Caller::duck && !stays_on_device(*array)) {
        if (array->numpy()) return read_value(*array);
        // The operand of `(x * y).sum()` goes as this call ends, which is only after the read.
        mark_temporaries(true);
        nb::object value = to_numpy_value(*array->device);
        mark_temporaries(false);
        return value;
    }
    // Where NumPy makes a new array, the device's function may end with a view of one.
    if (routine_.access == Access::reads && array->base && Py_REFCNT(array->base.ptr()) == 1 &&
        Py_REFCNT(leaf.ptr()) == 1) {
        array->base = {};
        array->storage->set_root(*array);
    }
    return nb::borrow(leaf);
}

array::Engine& Router::engine() const {
    if (named_) return *named_;
    return survey_.on_device ? survey_.on_device->engine() : engine::current_engine();
}

nb::object Router::run_on_device() const {
    nb::object result;
    {
        const DeviceCall device_call(residence_);
        const NDArray* beside = survey_.on_device;
        const engine::DeviceScope scope(named_ ? named_ : beside ? &beside->engine() : nullptr);
        result = routine_.on_device(call_);
        // An operator has no device or residence of its own, and may give a deferred selection.
        Array* made = routine_.is_operator ? nullptr : array_object(result);
        if (made && named_ && &on_device(*made).engine() != named_) {
            result = wrap(array::to_engine(*made->device, *named_));
        } else if (made && routine_.residence > made->storage->residence && !call_.keyword("out")) {
            const NDArray source = elements_on_device(*made);
            result = wrap(array::copy_as(source, source.dtype()));
        } else if (made && named_ && caller_ != Caller::frit) {
            made->storage->residence = std::max(made->storage->residence, Residence::device);
        }
        device_call.finish();
    }
    if (weighing_) weighing_->book();
    if (caller_ == Caller::frit) return result;
    return map_leaves(result, [&](nb::handle leaf) { return finished(leaf); }, 2);
}

// For a device without float64. Null if the call needs that, and so must run on the host.
nb::object Router::try_without_float64() const {
    if (caller_ == Caller::frit && HostWayOut::exists()) return run_on_device();
    // NumPy gives no gradient, and its result would start on the default device.
    const bool may_leave = routine_.on_host && !is_own_stream_ && !survey_.is_recorded &&
                           (!named_ || named_ == &engine::current_engine());
    const HostWayOut way_out(may_leave);
    if (!may_leave) return run_on_device();
    array::Engine& lacking = engine();
    try {
        if (!is_known_to_need_float64(routine_, call_)) return run_on_device();
    } catch (const NoFloat64&) {  // NOLINT(bugprone-empty-catch): the host takes the call
    } catch (const nb::python_error& error) {
        if (!error.matches(no_float64_type())) throw;
    }
    note_float64_call(routine_, call_, lacking);
    return {};
}

// The caller expects what the device would have given.
void Router::leave_for_float64(HostOptions& options) {
    options.wraps_scalars = residence_ != Residence::automatic;
    if (caller_ == Caller::frit) options.caller = Caller::user;
    survey_ = Survey(routine_, call_);  // the attempt may have moved some operands
}

// On the host. Null if it needs the general call.
nb::object Router::run_quickly(Side side) const {
    if (side != Side::host) return {};
    if (survey_.on_device && weighing_ && routine_.flow == Flow::product) store_pending_operands();
    if (caller_ == Caller::user && survey_.work >= Storage::least_large_size) {
        if (nb::object result = reuse_temporary(routine_, call_)) return result;
    }
    return weighing_ ? call_directly(routine_, call_, true) : nb::object();
}

HostOptions Router::host_options(bool is_hook) const {
    HostOptions options{caller_, residence_};
    if (caller_ == Caller::library && (survey_.is_kept || survey_.is_recorded))
        options.caller = Caller::user;
    options.passes_frits = !is_hook && !routine_.is_operator && !routine_.is_method &&
                           (survey_.has_dask || (survey_.has_wrapper && routine_.is_ufunc)) &&
                           !named_;
    return options;
}

nb::object Router::run(bool is_hook) {
    HostOptions options = host_options(is_hook);
    Side side = options.passes_frits ? Side::host : choose();
    if (side == Side::device) {
        try {
            if (engine().target().has_float64) return run_on_device();
            if (nb::object result = try_without_float64()) return result;
            side = Side::host;
            leave_for_float64(options);
        } catch (const Unsupported&) {
            if (!routine_.on_host) throw;
        } catch (const OverflowError&) {
            // Which of NumPy's routines wrap a Python integer round depends on its version.
            if (caller_ == Caller::frit || survey_.stays || !routine_.on_host) throw;
            return call_on_host(routine_, call_, survey_, options);
        } catch (const nb::python_error& error) {
            if (!routine_.on_host || !error.matches(unsupported_type())) throw;
        }
    }
    if (nb::object result = run_quickly(side)) return result;
    options.is_fallback = side != Side::host;
    return call_on_host(routine_, call_, survey_, options);
}

}  // namespace

std::string_view Call::name_at(std::size_t place) const {
    const std::size_t first = positions().size();
    if (place < first) return {};
    return nb::borrow<nb::str>(PyTuple_GET_ITEM(names, place - first)).c_str();
}

nb::handle Call::keyword(std::string_view name) const {
    for (std::size_t place = positions().size(); place < values.size(); ++place) {
        if (name_at(place) == name) return values[place];
    }
    return {};
}

nb::object Call::pass_to(nb::handle function, bool keeps_device) const {
    if (!keeps_device || !keyword("device"))
        return call_vector(function, values.data(), positions().size(), names);
    nb::dict keywords;
    for (std::size_t place = positions().size(); place < values.size(); ++place) {
        if (name_at(place) != "device") keywords[name_at(place).data()] = nb::handle(values[place]);
    }
    return checked(or_sleep_for_good([&] {
        return PyObject_VectorcallDict(function.ptr(), values.data(), positions().size(),
                                       keywords.ptr());
    }));
}

bool Routine::writes_to(const Call& call, std::size_t place) const {
    const std::size_t first = has_generator() ? 1 : 0;
    if (place == 0 && call.names && call.keyword("overwrite_input")) return true;
    if (place < call.positions().size())
        return place >= first_output || (access == Access::writes && place == first);
    return call.name_at(place) == "out" ||
           (access == Access::writes && call.positions().size() == first);
}

nb::object route(const Routine& routine, const Call& call, Caller caller, bool is_hook) {
    return Router(routine, call, caller).run(is_hook);
}

}  // namespace frit::python
