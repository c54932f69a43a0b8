#include "array/record.hpp"
#include "kernels/fourier.hpp"
#include "primitives/primitive.hpp"

namespace frit::array {
namespace {

struct Fft {
    static constexpr Traits traits{.name = "fft", .in_place = true};

    static Specs results(std::span<const Spec> inputs) { return {inputs[0]}; }

    static void launch(Launches& launches) {
        const Operand rows = launches.result(0);
        const std::int64_t length = rows.shape.back();
        launches.call(kernels::fourier_transform(rows.dtype, length, rows.size() / length),
                      2 * rows.bytes(), {rows});
    }
};

}  // namespace

NDArray fourier_rows(const NDArray& rows) {
    if (rows.size() == 0 || rows.shape().back() == 1) return rows;
    // The copy fuses with whatever makes the rows, which then need not be stored as well.
    return record(Fft{}, {record_private_copy(rows)})[0];
}

}  // namespace frit::array
