#include "array/record.hpp"
#include "engine/recovery.hpp"
#include "kernels/fourier.hpp"
#include "primitives/primitive.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using kernels::Fourier;

Spec with_last_extent(DType dtype, Dims shape, std::int64_t extent) {
    shape.back() = extent;
    return {dtype, shape};
}

struct Fft {
    static constexpr Traits traits{.name = "fft", .in_place = true};

    std::int32_t axis;

    static Specs results(std::span<const Spec> inputs) { return {inputs[0]}; }

    Fourier transform(const Spec& array) const {
        const std::int64_t count = select(array.shape, graph::all_axes(axis)).product();
        const std::int64_t length = array.shape[axis];
        return {Fourier::Kind::complex, array.dtype, count, length, array.size() / count / length};
    }

    void launch(Launches& launches) const {
        const Operand array = launches.result(0);
        launches.call(fourier_transform(transform(array)), 2 * array.bytes(), {array});
    }
};

struct RealFft {
    static constexpr Traits traits{"rfft"};

    static Specs results(std::span<const Spec> inputs) {
        const Spec& rows = inputs[0];
        return {with_last_extent(transform(rows).dtype, rows.shape, rows.shape.back() / 2 + 1)};
    }

    static Fourier transform(const Spec& rows) {
        const DType dtype = rows.dtype == DType::float64 ? DType::complex128 : DType::complex64;
        return {Fourier::Kind::from_real, dtype, rows.size() / rows.shape.back(),
                rows.shape.back()};
    }

    static void launch(Launches& launches) {
        const Operand rows = launches.input(0);
        const Operand spectra = launches.result(0);
        launches.call(fourier_transform(transform(rows)), rows.bytes() + spectra.bytes(),
                      {spectra, rows});
    }
};

/// Its first result is what is left of the spectra, and its second has the rows.
struct InverseRealFft {
    static constexpr Traits traits{.name = "irfft", .in_place = true};

    static Specs results(std::span<const Spec> inputs) {
        const Spec& spectra = inputs[0];
        return {spectra, with_last_extent(graph::part_of(spectra.dtype), spectra.shape,
                                          transform(spectra).length)};
    }

    static Fourier transform(const Spec& spectra) {
        const std::int64_t terms = spectra.shape.back();
        return {Fourier::Kind::to_real, spectra.dtype, spectra.size() / terms, 2 * (terms - 1)};
    }

    static void launch(Launches& launches) {
        const Operand spectra = launches.result(0);
        const Operand rows = launches.result(1);
        launches.call(fourier_transform(transform(spectra)), rows.bytes() + spectra.bytes(),
                      {spectra, rows});
    }
};

template <class P>
NDArray record_transform(const P& primitive, NDArray array) {
    const EngineLock lock;
    Engine& engine = array.engine();
    // VkFFT may refuse a size, and that error belongs to this call.
    if (array.size() > 0) {
        const Fourier how = primitive.transform({array.dtype(), array.shape()});
        with_memory(engine, "fft", [&] { engine.evaluator().prepare(fourier_transform(how)); });
    }
    // The copy fuses with whatever makes the array, which then need not be stored as well.
    if (P::traits.in_place && array.value()->kind() != graph::Kind::primitive)
        array = record_private_copy(array);
    return record(primitive, {array}).back();
}

}  // namespace

NDArray fourier_over(const NDArray& array, const Dims& axes) {
    NDArray result = array;
    for (const std::int64_t each : axes) {
        const auto axis = static_cast<std::int32_t>(each);
        if (array.shape()[axis] > 1) result = record_transform(Fft{axis}, result);
    }
    return result;
}

bool has_real_transform(std::int64_t length) {
    if (length < 4 || length % 2 != 0) return false;
    for (const int factor : {2, 3, 5, 7}) {
        while (length % factor == 0) length /= factor;
    }
    return length == 1;
}

NDArray spectra_of_rows(const NDArray& rows) { return record_transform(RealFft{}, rows); }

NDArray rows_from_spectra(const NDArray& spectra) {
    return record_transform(InverseRealFft{}, spectra);
}

}  // namespace frit::array
