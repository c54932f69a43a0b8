// The hand-written kernels, which Python's tests cannot reach on other systems.

#include "primitives/primitives.hpp"

#include <complex>
#include <numbers>
#include <numeric>

#include "array/host.hpp"
#include "kernels/fourier.hpp"
#include "support.hpp"

namespace frit::array {
namespace {

class Primitives : public testing::Test {
protected:
    Primitives() {
        for (std::int64_t i = 0; i < count; ++i) numbers.push_back((i * 7919 % count - 300) << 33);
    }

    NDArray upload(const void* elements, DType dtype, const Dims& shape) {
        Dims order = shape;
        std::iota(order.begin(), order.end(), 0);
        return from_host(engine, elements, dtype, shape, order);
    }

    template <class T>
    static std::vector<T> elements_of(const NDArray& array) {
        std::vector<T> elements(array.size());
        to_host(array, elements.data());
        return elements;
    }

    static constexpr std::int64_t count = 1024;
    Engine engine{tests::new_queue()};
    std::vector<std::int64_t> numbers;  ///< they need more than the 32 bits of a `long` on Windows
};

TEST_F(Primitives, Sort) {
    const Sorted sorted = sort_rows(upload(numbers.data(), DType::int64, {count}));
    std::ranges::sort(numbers);
    EXPECT_EQ(elements_of<std::int64_t>(sorted.values), numbers);
}

TEST_F(Primitives, Scan) {
    const NDArray sums = scan("add", upload(numbers.data(), DType::int64, {count}), 0);
    std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
    EXPECT_EQ(elements_of<std::int64_t>(sums), numbers);
}

TEST_F(Primitives, TheSpectrumOfAnImpulseIsAWave) {
    if (!kernels::has_fourier_transforms()) GTEST_SKIP() << "this build has no VkFFT";
    constexpr int length = 24;
    std::vector<std::complex<double>> impulse(length);
    impulse[1] = 1;
    const auto spectrum = elements_of<std::complex<double>>(
        fourier_over(upload(impulse.data(), DType::complex128, {length}), {0}));
    for (int k = 0; k < length; ++k) {
        const std::complex wave = std::polar(1.0, -2 * std::numbers::pi * k / length);
        EXPECT_LT(std::abs(spectrum[k] - wave), 1e-14) << k;
    }
}

}  // namespace
}  // namespace frit::array
