#include "primitives/pcg.hpp"

#include <nanobind/stl/optional.h>

#include "array/views.hpp"
#include "convert.hpp"
#include "engine/registry.hpp"
#include "placement/ledger.hpp"
#include "placement/placement.hpp"
#include "primitives/ziggurat.hpp"
#include "support/lock.hpp"

// A state is the dictionary of NumPy's `PCG64.state`.
namespace frit::python {
namespace {

using array::Pcg64;
using array::Ziggurat;

// NumPy has an instruction for the 128-bit product, which vectors must build from halves. On its
// worst draws, one core with 16 lanes is barely ahead.
constexpr int least_lanes_of_cpu = 32;

Pcg64::Wide to_wide(nb::handle number) {
    const Pcg64::Wide high = nb::cast<std::uint64_t>(number >> nb::int_(64));
    return high << 64 | PyLong_AsUnsignedLongLongMask(number.ptr());
}

nb::object from_wide(Pcg64::Wide number) {
    return nb::int_(static_cast<std::uint64_t>(number >> 64)) << nb::int_(64) |
           nb::int_(static_cast<std::uint64_t>(number));
}

Pcg64 to_pcg(nb::handle state) {
    const nb::object inner = state["state"];
    Pcg64 stream{to_wide(inner["state"]), to_wide(inner["inc"])};
    if (is_true(state["has_uint32"])) stream.spare = nb::cast<std::uint32_t>(state["uinteger"]);
    return stream;
}

// No draw leaves a new spare half, so `uinteger` stays.
void update_state(nb::handle state, const Pcg64& stream) {
    const nb::object inner = state["state"];
    inner["state"] = from_wide(stream.state);
    inner["inc"] = from_wide(stream.increment);
    if (!stream.spare) state["has_uint32"] = 0;
}

nb::object answer_of(const std::optional<array::PcgDraw>& drawn, nb::handle state,
                     const Dims& shape) {
    if (!drawn) return nb::none();
    update_state(state, drawn->near_end);
    return nb::make_tuple(wrap(array::reshape(drawn->numbers, shape)), drawn->left);
}

bool suits_device(std::int64_t count, nb::handle dtype_given) {
    if (!places_all_on_device() && !Ledger::own().pays_for_seeded_draws(count)) return false;
    if (!device_is_usable()) return false;
    array::Engine& engine = engine::current_engine();
    const DType dtype = to_dtype(dtype_given).value();
    const codegen::Target& target = engine.target();
    if (dtype == DType::float64 && !target.has_float64) return false;
    const bool is_weak = engine.runtime().is_host() &&
                         target.compute_units * target.vector_width < least_lanes_of_cpu;
    if (is_weak && !places_all_on_device()) return false;
    const EngineLock lock;
    const runtime::Pool& pool = engine.runtime().pool();
    const auto bytes = static_cast<std::uint64_t>(count * graph::size_of(dtype));
    return bytes <= pool.most_available() && bytes + pool.bytes_lent() <= pool.budget().limit();
}

std::optional<Ziggurat> measure_ziggurat(nb::handle generator) {
    const nb::object bits = generator.attr("bit_generator");
    const nb::object state = bits.attr("state");
    return Ziggurat::measure([&](Pcg64& stream) {
        update_state(state, stream);
        bits.attr("state") = state;
        const auto number = nb::cast<double>(generator.attr("standard_normal")());
        stream = to_pcg(bits.attr("state"));
        return number;
    });
}

}  // namespace

void bind_pcg(nb::module_& module) {
    nb::class_<Ziggurat>(module, "Ziggurat").def_static("measure", measure_ziggurat);
    module.def("pcg_suits_device", suits_device);
    module.def("pcg_uniform", [](double start, double scale, nb::handle dtype, nb::handle size,
                                 nb::handle state) {
        const Dims shape = to_dims(size);
        return answer_of(array::pcg_uniform(engine::current_engine(), to_pcg(state),
                                            shape.product(), start, scale, to_dtype(dtype).value()),
                         state, shape);
    });
    module.def("pcg_integers", [](const nb::int_& low, const nb::int_& last, nb::handle dtype,
                                  nb::handle size, nb::handle state) {
        const Dims shape = to_dims(size);
        return answer_of(array::pcg_integers(engine::current_engine(), to_pcg(state),
                                             shape.product(), to_number(low).integer(),
                                             to_number(last).integer(), to_dtype(dtype).value()),
                         state, shape);
    });
    module.def("pcg_normal", [](double centre, double scale, const Ziggurat& ziggurat,
                                nb::handle size, nb::handle state) {
        const Dims shape = to_dims(size);
        return answer_of(array::pcg_normal(engine::current_engine(), to_pcg(state), shape.product(),
                                           centre, scale, ziggurat),
                         state, shape);
    });
}

}  // namespace frit::python
