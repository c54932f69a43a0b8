#include "array/record.hpp"
#include "engine/recovery.hpp"
#include "kernels/fourier.hpp"
#include "primitives/primitive.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

kernels::External transform_of(const Spec& rows) {
    const std::int64_t length = rows.shape.back();
    return kernels::fourier_transform(rows.dtype, length, rows.size() / length);
}

struct Fft {
    static constexpr Traits traits{.name = "fft", .in_place = true};

    static Specs results(std::span<const Spec> inputs) { return {inputs[0]}; }

    static void launch(Launches& launches) {
        const Operand rows = launches.result(0);
        launches.call(transform_of(rows), 2 * rows.bytes(), {rows});
    }
};

}  // namespace

NDArray fourier_rows(const NDArray& rows) {
    if (rows.size() == 0 || rows.shape().back() == 1) return rows;
    const EngineLock lock;
    // VkFFT may refuse a size, and that error belongs to this call.
    with_memory(rows.engine(), "fft", [&] {
        rows.engine().evaluator().prepare(transform_of({rows.dtype(), rows.shape()}));
    });
    // The copy fuses with whatever makes the rows, which then need not be stored as well.
    return record(Fft{}, {record_private_copy(rows)})[0];
}

}  // namespace frit::array
