#include "array/record.hpp"
#include "engine/recovery.hpp"
#include "kernels/fourier.hpp"
#include "primitives/primitive.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

struct Fft {
    static constexpr Traits traits{.name = "fft", .in_place = true};

    std::int32_t axis;

    static Specs results(std::span<const Spec> inputs) { return {inputs[0]}; }

    void launch(Launches& launches) const {
        const Operand array = launches.result(0);
        launches.call(kernels::fourier_transform(array, axis), 2 * array.bytes(), {array});
    }
};

}  // namespace

NDArray fourier_over(const NDArray& array, const Dims& axes) {
    if (array.size() == 0) return array;
    const EngineLock lock;
    // The copy fuses with whatever makes the array, which then need not be stored as well.
    NDArray result = record_private_copy(array);
    for (const std::int64_t each : axes) {
        const auto axis = static_cast<std::int32_t>(each);
        if (array.shape()[axis] == 1) continue;
        // VkFFT may refuse a size, and that error belongs to this call.
        with_memory(array.engine(), "fft", [&] {
            array.engine().evaluator().prepare(
                kernels::fourier_transform({array.dtype(), array.shape()}, axis));
        });
        result = record(Fft{axis}, {result})[0];
    }
    return result;
}

}  // namespace frit::array
