#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "aten/promotion.hpp"
#include "aten/random.hpp"
#include "engine/engine.hpp"
#include "engine/registry.hpp"
#include "errors.hpp"
#include "placement/placement.hpp"
#include "primitives/attention/attention.hpp"
#include "support/lock.hpp"
#include "torch/autocast.hpp"
#include "torch/kernels.hpp"
#include "torch/tensors.hpp"

namespace frit::python {
namespace {

/// PyTorch asks the device guard for its type also while an exception unwinds, and aborts if that
/// call fails, as any call does while Python's error is set. So the guard's attribute is a new one
/// of these at each look-up. It holds the error until PyTorch has called it and dropped it.
struct KeepsError {
    nb::error_scope error;
    nb::handle answer;
};

void start(nb::handle tensor_class, const nb::dict& dtypes_by_name, nb::handle default_dtype,
           nb::handle plain_argument, nb::handle out_of_memory, nb::handle note_writes,
           nb::handle device_type) {
    torch::use_exchange(tensor_class.attr("__dlpack_c_exchange_api__"));
    nb::dict rows;
    for (std::size_t row = 0; row < dtypes.size(); ++row)
        rows[dtypes_by_name[dtypes[row].name.data()]] = row;
    torch::library = {tensor_class.inc_ref(),   rows.release(),          default_dtype.inc_ref(),
                      plain_argument.inc_ref(), out_of_memory.inc_ref(), note_writes.inc_ref(),
                      device_type.inc_ref(),    nb::dict().release()};
    aten::default_float = [] { return torch::dtype_for(torch::library.default_dtype()); };
    always_fuse();
}

template <class Kernel>
nb::object as_function(Kernel kernel) {
    return nb::cpp_function([held = std::make_shared<const Kernel>(std::move(kernel))](
                                const nb::args& positions, const nb::kwargs& keywords) {
        return (*held)(positions, keywords);
    });
}

nb::object make_kernel(std::size_t row, std::vector<nb::object> names,
                       std::vector<nb::object> defaults, std::vector<int> written, bool resizes,
                       bool is_foreach, nb::object fallback) {
    return as_function(torch::Kernel{&aten::operators().at(row), std::move(names),
                                     std::move(defaults), std::move(written), resizes, is_foreach,
                                     std::move(fallback)});
}

nb::object make_autocast_kernel(nb::object op, torch::Autocast::Rule rule, nb::object half_dtype,
                                nb::object float32, nb::object exclude) {
    return as_function(torch::Autocast{std::move(op), rule, std::move(half_dtype),
                                       std::move(float32), std::move(exclude)});
}

bool suits_fused_attention(nb::handle queries, nb::handle keys, nb::handle values, nb::handle mask,
                           double dropout) {
    const auto array_of = [](nb::handle tensor) { return torch::Described(tensor).array(); };
    if (!engine::current_engine().supports(torch::Described(queries).dtype())) return false;
    const array::NDArray q = array_of(queries);
    const auto bias = mask.is_none() ? std::nullopt : std::optional(array_of(mask));
    const array::FusedAttention how{q, array_of(keys), array_of(values), bias,
                                    1, false,          dropout,          q};
    return array::can_fuse(how) && array::has_enough_queries(how);
}

}  // namespace

void bind_torch(nb::module_ module) {
    module.def("start", start);
    module.def("operators", [] {
        std::vector<std::pair<std::string, bool>> all;
        for (const aten::Operator& op : aten::operators())
            all.emplace_back(op.overloads, op.has(aten::Operator::is_elementwise));
        return all;
    });
    module.def("make_kernel", make_kernel);
    using Rule = torch::Autocast::Rule;
    nb::enum_<Rule>(module, "AutocastRule")
        .value("HALVES", Rule::halves)
        .value("FLOAT32", Rule::float32)
        .value("FLOAT32_UNLESS_TOLD", Rule::float32_unless_told)
        .value("WIDEST", Rule::widest);
    module.def("make_autocast_kernel", make_autocast_kernel);
    module.def("copy_", [](nb::handle target, nb::handle source, const nb::args& /*non_blocking*/) {
        torch::copy_tensor(target, source);
        return nb::borrow(target);
    });
    module.def("suits_fused_attention", suits_fused_attention, nb::arg(), nb::arg(), nb::arg(),
               nb::arg().none(), nb::arg());
    module.def("start_pending_work", [] {
        const EngineLock lock;
        for (engine::Engine* engine : engine::started_engines()) engine->limits().flush_with({});
    });
    module.def("free_idle_memory", [] {
        const EngineLock lock;
        for (engine::Engine* engine : engine::started_engines())
            engine->runtime().pool().shrink_idle(0);
    });
    module.def("random_state", [] {
        const auto [seed, keys_drawn] = aten::random_state();
        return std::pair(seed, keys_drawn);
    });
    module.def("set_random_state", [](std::uint64_t seed, std::uint64_t keys_drawn) {
        aten::set_random_state({seed, keys_drawn});
    });
    nb::class_<KeepsError>(module, "KeepsError").def("__call__", [](const KeepsError& self) {
        return nb::borrow(self.answer);
    });
    module.def("keeping_error", [](nb::handle answer) {
        return nb::cpp_function([answer = answer.inc_ref()](
                                    nb::handle /*guard*/) { return new KeepsError{{}, answer}; },
                                nb::rv_policy::take_ownership);
    });
}

}  // namespace frit::python
