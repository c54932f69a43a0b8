#include "graph/layout.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace frit::graph {
namespace {

std::vector<std::int64_t> places(const Layout& layout) {
    std::vector<std::int64_t> result;
    for (std::int64_t position = 0; position < layout.size(); ++position) {
        std::int64_t place = layout.offset;
        std::int64_t rest = position;
        for (int axis = layout.rank() - 1; axis >= 0; rest /= layout.shape[axis--]) {
            place += rest % layout.shape[axis] * layout.strides[axis];
        }
        result.push_back(place);
    }
    return result;
}

// Any strides, with every place in [0, size).
Layout random_layout(std::mt19937& random, std::int64_t size) {
    const auto between = [&](std::int64_t low, std::int64_t high) {
        return std::uniform_int_distribution(low, high)(random);
    };
    while (true) {
        Layout layout{.offset = between(0, size - 1)};
        for (std::int64_t rank = between(0, 3); rank > 0; --rank) {
            layout.shape.push_back(between(1, 4));
            layout.strides.push_back(between(-8, 8));
        }
        if (layout.lowest() >= 0 && layout.highest() < size) return layout;
    }
}

TEST(Layout, ACompositionReachesTheSamePlaces) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    int composed_count = 0;
    for (int trial = 0; trial < 20000; ++trial) {
        const Layout inner = random_layout(random, 100);
        const Layout view = random_layout(random, inner.size());
        const std::optional<Layout> composed = compose(view, inner);
        if (!composed) continue;
        ++composed_count;
        std::vector<std::int64_t> expected = places(view);
        for (std::int64_t& place : expected) place = places(inner)[place];
        ASSERT_EQ(places(*composed), expected);
    }
    EXPECT_GT(composed_count, 10000);
}

TEST(Layout, ComposesSlicesAndSplitsButNotAFlattenedTranspose) {
    const Layout transposed{{3, 4}, {1, 3}};
    EXPECT_EQ(compose({{2, 2}, {-4, 2}, 9}, transposed), (Layout{{2, 2}, {-1, 6}, 5}));
    EXPECT_EQ(compose(Layout::dense({3, 2, 2}), transposed), (Layout{{3, 2, 2}, {1, 6, 3}}));
    EXPECT_EQ(compose(Layout::dense({12}), transposed), std::nullopt);
}

TEST(Layout, WhatIsCalledDisjointSharesNoPlace) {
    std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    for (int trial = 0; trial < 50000; ++trial) {
        const Layout a = random_layout(random, 40);
        const Layout b = random_layout(random, 40);
        if (!disjoint(a, b)) continue;
        const std::vector<std::int64_t> taken = places(a);
        for (const std::int64_t place : places(b)) {
            ASSERT_EQ(std::count(taken.begin(), taken.end(), place), 0);
        }
    }
}

TEST(Layout, KnowsThatRowsColumnsAndInterleavingsAreDisjoint) {
    EXPECT_TRUE(disjoint({{10}, {1}, 0}, {{10}, {1}, 10}));
    EXPECT_TRUE(disjoint({{10}, {10}, 3}, {{10}, {10}, 4}));
    EXPECT_TRUE(disjoint({{10, 5}, {10, 1}, 0}, {{10, 5}, {10, 1}, 5}));
    EXPECT_TRUE(disjoint({{50}, {2}, 0}, {{50}, {-2}, 99}));
    EXPECT_FALSE(disjoint({{10}, {10}, 3}, {{10}, {1}, 50}));
}

TEST(Dims, GrowsPastItsInlineRoom) {
    const Dims many = Dims::filled(max_rank, 2);
    Dims copy = {1, 2};
    copy = many;
    copy.back() = 3;
    EXPECT_EQ(many.back(), 2);
    EXPECT_EQ(select(copy, axis_bit(0) | axis_bit(max_rank - 1)), (Dims{2, 3}));
    EXPECT_THROW(copy.push_back(1), std::runtime_error);
}

}  // namespace
}  // namespace frit::graph
