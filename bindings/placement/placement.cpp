#include "placement/placement.hpp"

#include <nanobind/stl/string.h>

#include <cmath>
#include <cstdlib>
#include <utility>

#include "convert.hpp"
#include "direct/direct.hpp"
#include "placement/ledger.hpp"
#include "plan/evaluation/build_budget.hpp"
#include "runtime/devices.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

std::optional<bool> all_on_device;
bool is_forked_child = false;
bool stands_in = false;

bool parse_place(const std::string& value) {
    const std::string place = lowercase(value);
    if (place == "auto" || place == "device") return place == "device";
    throw ValueError(text("FRIT_PLACE={} is not one of auto, device", value));
}

void set_place(const std::string& value) {
    all_on_device = parse_place(value);
    plan::BuildBudget::is_in_force = !*all_on_device;
}

nb::handle error_state;  // the context variable in which NumPy keeps it
nb::handle ignoring_state;

void find_error_state() {
    const nb::object context = checked(PyContext_New());
    context.attr("run")(numpy().attr("seterr"), "ignore");
    error_state = nb::object(nb::list(context)[0]).release();
    ignoring_state = nb::object(context[error_state]).release();
}

bool is_stricter_than_default(const nb::dict& state) {
    for (const auto& [error, action] : state) {
        const bool warns_by_default = !error.equal(nb::str("under"));
        if (!action.equal(nb::str("ignore")) &&
            !(warns_by_default && action.equal(nb::str("warn"))))
            return true;
    }
    return false;
}

// glibc gives the system back the memory of medium temporaries, and each new one then faults its
// pages in, until the process has freed one larger block. This is that block, and it is not
// touched.
void keep_medium_memory() {
    constexpr std::size_t bytes = 16 << 20;
    void* volatile block = std::malloc(bytes);
    std::free(block);
}

}  // namespace

bool places_all_on_device() {
    if (!all_on_device) set_place(setting("FRIT_PLACE").value_or("auto"));
    return *all_on_device;
}

void always_fuse() {
    places_all_on_device();
    plan::BuildBudget::is_in_force = false;
}

bool device_is_usable() {
    if (is_forked_child) return false;
    const std::vector<runtime::DeviceInfo>& all = runtime::devices();
    if (std::ranges::any_of(all, [](const auto& each) { return each.lack.empty(); })) return true;
    static bool has_warned = false;
    if (std::exchange(has_warned, true)) return false;
    const std::string why =
        all.empty() ? runtime::no_driver : text("it cannot use {}: {}", all[0].name, all[0].lack);
    if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "Frit runs this program on NumPy, since %s",
                         why.c_str()) < 0) {
        throw nb::python_error();
    }
    return false;
}

bool stands_in_for_numpy() { return stands_in; }

bool watches_float_errors() {
    static nb::handle last_state;
    static bool last_answer = false;
    PyObject* raw = nullptr;
    if (PyContextVar_Get(error_state.ptr(), nullptr, &raw) < 0) throw nb::python_error();
    nb::object state = nb::steal(raw);
    if (state.is(last_state)) return last_answer;
    last_answer = is_stricter_than_default(nb::borrow<nb::dict>(numpy().attr("geterr")()));
    std::exchange(last_state, state.release()).dec_ref();
    return last_answer;
}

IgnoredFloatErrors::IgnoredFloatErrors()
    : token_(checked(PyContextVar_Set(error_state.ptr(), ignoring_state.ptr()))) {}

IgnoredFloatErrors::~IgnoredFloatErrors() { PyContextVar_Reset(error_state.ptr(), token_.ptr()); }

void bind_placement(nb::module_& module) {
    find_error_state();
    keep_medium_memory();
    module.def("after_fork_in_child", [] { is_forked_child = true; });
    module.def("device_is_usable", device_is_usable);
    module.def("stand_in_for_numpy", [] { stands_in = true; });
    module.def("note_threefry", [] { threefry_is_in_use = true; });
    module.def("check_place", [](const std::string& value) { parse_place(value); });
    // For tests.
    module.def("set_place", [](const std::string& value) {
        set_place(value);
        Ledger::own() = {};
    });
    module.def("earn_device", [] {
        for (const Prices& each : {gpu_prices, cpu_prices}) Ledger::own().earn(each, HUGE_VAL);
    });
}

}  // namespace frit::python
