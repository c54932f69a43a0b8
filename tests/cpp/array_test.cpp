// The public C++ interface.

#include <frit/array.hpp>

#include <atomic>
#include <thread>

#include "support.hpp"

namespace frit {
namespace {

using Ints = std::vector<int>;
using tests::contains;
using tests::message_of;

TEST(Array, FollowsNumPysRules) {
    const Array m(Ints{1, 2, 3, 4, 5, 6}, {2, 3});
    EXPECT_EQ((m * 2).dtype(), DType::int32);
    EXPECT_EQ((m / 2).to_vector<double>(), (std::vector{0.5, 1.0, 1.5, 2.0, 2.5, 3.0}));
    EXPECT_EQ((m - min(m, {0})).to_vector<int>(), (Ints{0, 0, 0, 3, 3, 3}));
    EXPECT_EQ(m.transpose().reshape({-1}).to_vector<int>(), (Ints{1, 4, 2, 5, 3, 6}));
    EXPECT_EQ(max(-m).item<int>(), -1);
    EXPECT_EQ(sum(frit::apply("where", {frit::apply("less", {m, 3}), m, 0})).item<int>(), 3);
    EXPECT_EQ((m[{Ellipsis{}, Slice{.step = -2}, NewAxis{}}].shape()), (Shape{2, 2, 1}));
}

TEST(Array, ViewsSeeAWriteAndEarlierResultsDoNot) {
    const Array a = full({4}, 1, DType::int32);
    const Array doubled = a * 2;
    const Array tail = a[{Slice{2}}];
    a[{-1}].assign(7);
    EXPECT_EQ(tail.to_vector<int>(), (Ints{1, 7}));
    EXPECT_EQ(doubled.to_vector<int>(), (Ints{2, 2, 2, 2}));
}

TEST(Array, TheRowSumExpressionIsOnePass) {
    constexpr std::size_t side = 500;
    const Array x = random_uniform({side, side}, 1);
    const std::vector<double> host = x.to_vector<double>();
    double expected = 0;
    for (std::size_t row = 0; row < side; ++row) {
        double row_sum = 0;
        for (std::size_t i = 0; i < side; ++i) row_sum += host[row * side + i];
        for (std::size_t i = 0; i < side; ++i) {
            expected += host[row * side + i] * host[row * side + i] * row_sum;
        }
    }
    reset_stats();
    const Array square = pow(x, 2);
    const Array total = sum(square * sum(x, {1})[{Slice{}, NewAxis{}}]);
    EXPECT_TRUE(contains(explain({total}), "2 kernels"));
    EXPECT_NEAR(total.item<double>(), expected, expected * 1e-12);
    EXPECT_EQ(stats().kernels_launched, 2U);
}

TEST(Array, ErrorsNameTheirValues) {
    const Array a = full({2, 3}, 0);
    EXPECT_TRUE(contains(message_of<ValueError>([&] { a + a.transpose(); }), "(2, 3) (3, 2)"));
    EXPECT_TRUE(contains(message_of<ValueError>([&] { a.item<double>(); }), "has 6 elements"));
    EXPECT_TRUE(contains(message_of<ValueError>([] { Array(Ints{1}, {2}); }), "2 elements, not 1"));
    EXPECT_TRUE(contains(message_of<ValueError>([&] { frit::apply("plus", {a, a}); }), "\"plus\""));
    EXPECT_TRUE(contains(message_of<TypeError>([&] { frit::apply("add", {a}); }), "takes 2"));
    EXPECT_TRUE(contains(message_of<AxisError>([&] { sum(a, {2}); }), "axis 2"));
}

TEST(Array, ThreadsShareAnArray) {
    const Array rows = full({4, 5000}, 0, DType::int32);
    std::atomic<int> right = 0;
    const auto work = [&](std::int64_t mine) {
        for (int step = 1; step <= 100; ++step) {
            rows[{mine}].assign(rows[{mine}] + Array(Ints{1}, {1}));
            right += sum(rows[{mine}]).item<int>() == step * 5000 ? 1 : 0;
        }
    };
    {
        std::vector<std::jthread> threads;
        threads.reserve(4);
        for (std::int64_t mine = 0; mine < 4; ++mine) threads.emplace_back(work, mine);
    }
    EXPECT_EQ(right, 400);
}

}  // namespace
}  // namespace frit
