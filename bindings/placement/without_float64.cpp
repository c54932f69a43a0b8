#include "placement/without_float64.hpp"

#include <unordered_set>

#include "engine/engine.hpp"
#include "ndarray/nests.hpp"
#include "support/hash.hpp"

namespace frit::python {
namespace {

constexpr std::size_t most_noted_calls = 4096;

thread_local bool has_host_way_out = false;

std::unordered_set<std::uint64_t>& noted_calls() {
    static auto& all = *new std::unordered_set<std::uint64_t>;
    return all;
}

std::optional<DType> dtype_of_operand(nb::handle leaf) {
    const Array* own = array_object(leaf);
    if (own && !own->numpy()) return own->device->dtype();
    if (!own && !is_numpy_array(leaf)) return std::nullopt;
    return device_dtype(PyArray_DESCR(own ? own->numpy() : as_numpy(leaf)));
}

// What NumPy's rules for the result's dtype see in an argument.
std::uint64_t kind_of_argument(nb::handle leaf) {
    if (const std::optional<DType> dtype = dtype_of_operand(leaf))
        return static_cast<std::uint64_t>(*dtype);
    PyObject* raw = leaf.ptr();
    const bool may_name_dtype =
        PyType_CheckExact(raw) || PyArray_DescrCheck(raw) || PyUnicode_CheckExact(raw);
    return may_name_dtype ? nb::hash(leaf) : reinterpret_cast<std::uintptr_t>(Py_TYPE(raw));
}

std::uint64_t kind_of_call(const Routine& routine, const Call& call) {
    std::uint64_t kind = std::hash<std::string>()(routine.name);
    for (PyObject* each : call.values) {
        any_leaf(each, [&](nb::handle leaf) {
            kind = scramble(kind + kind_of_argument(leaf));
            return false;
        });
    }
    return kind;
}

}  // namespace

bool is_known_to_need_float64(const Routine& routine, const Call& call) {
    const auto is_wide = [](nb::handle leaf) {
        const std::optional<DType> dtype = dtype_of_operand(leaf);
        return dtype && graph::part_of(*dtype) == DType::float64;
    };
    const auto has_wide = [&](PyObject* each) { return any_leaf(each, is_wide); };
    return std::ranges::any_of(call.values, has_wide) ||
           noted_calls().contains(kind_of_call(routine, call));
}

void note_float64_call(const Routine& routine, const Call& call, array::Engine& engine) {
    const bool is_first = noted_calls().empty();
    if (noted_calls().size() == most_noted_calls) noted_calls().clear();
    noted_calls().insert(kind_of_call(routine, call));
    if (is_first && PyErr_WarnFormat(PyExc_RuntimeWarning, 1,
                                     "Frit runs float64 work on NumPy, since %s has no float64; "
                                     "work in float32 runs on that device",
                                     engine.runtime().device().name().c_str()) < 0) {
        throw nb::python_error();
    }
}

HostWayOut::HostWayOut(bool exists) : outer_(std::exchange(has_host_way_out, exists)) {}

HostWayOut::~HostWayOut() { has_host_way_out = outer_; }

bool HostWayOut::exists() { return has_host_way_out; }

}  // namespace frit::python
