// An engine on a queue of its own, for devices that the test machine does not have.

#include <regex>

#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/host.hpp"
#include "codegen/product/tiles.hpp"
#include "numpy/random.hpp"
#include "numpy/reductions.hpp"
#include "support.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

class OwnEngine : public testing::Test {
protected:
    void pretend(const std::function<void(codegen::Target&)>& change) {
        const EngineLock lock;
        codegen::Target target = engine.target();
        target.has_ptx = false;
        change(target);
        engine.evaluator().configure(target, plan::Fusion::always);
    }

    // The sum of each row less its largest element, over all rows.
    void expect_right_rows(std::int64_t rows, std::int64_t length) {
        const NDArray counted = arange(engine, 0, rows * length, 1, DType::int32);
        const NDArray x = counted.view(Layout::dense({rows, length}));
        compute({&x, 1});
        std::int64_t total = 0;
        to_host(sum(apply("subtract", {x, max(x, {Dims{1}, true})}), {}), &total);
        EXPECT_EQ(total, -rows * length * (length - 1) / 2) << rows << " x " << length;
    }

    Engine engine{tests::new_queue()};
};

TEST_F(OwnEngine, RunsWithSmallWorkGroups) {
    pretend([](codegen::Target& target) {
        target.style = codegen::Style::gpu;
        target.largest_group = 64;
    });
    expect_right_rows(9, 1001);
    expect_right_rows(9, 5000);
}

TEST_F(OwnEngine, RunsWithOtherVectorWidthsAndCoreCounts) {
    for (const int width : {4, 16}) {
        pretend([&](codegen::Target& target) {
            target.style = codegen::Style::cpu;
            target.vector_width = width;
            target.compute_units = 4 * width;
        });
        expect_right_rows(301, 37);
        expect_right_rows(3, 200'003);
    }
}

// The source is read too, since only PoCL 3.1 on a processor with AVX-512 gives wrong numbers.
TEST_F(OwnEngine, PowersAndRemaindersOfWideVectorsAreNotPocls) {
    pretend([](codegen::Target& target) {
        target.style = codegen::Style::cpu;
        target.vector_width = 16;
    });
    const NDArray x = arange(engine, -32, 32, 1, DType::float64);
    const NDArray y = full(engine, {64}, 3, DType::float64);
    compute(std::array{x, y});
    const NDArray result = apply("add", {apply("power", {x, y}), apply("fmod", {x, y})});
    const std::string source = explain({&result, 1}, true);
    EXPECT_TRUE(tests::contains(source, "double16"));
    EXPECT_FALSE(std::regex_search(source, std::regex(R"(\b(pow|fmod)\()")));
    std::array<double, 64> got{};
    to_host(result, got.data());
    for (int i = -32; i < 32; ++i) EXPECT_NEAR(got.at(i + 32), i * i * i + i % 3, 1e-9) << i;
}

TEST(Tiles, ALargeGpuHasEveryDefaultAndASmallOneThoseThatFit) {
    codegen::Target gpu{.largest_group = 1024, .local_memory = 48 << 10};
    EXPECT_EQ(codegen::plain_tiles_for(gpu, 4).size(), 4U);
    EXPECT_EQ(codegen::plain_tiles_for(gpu, 8).size(), 2U);
    gpu.largest_group = 64;
    EXPECT_EQ(codegen::plain_tiles_for(gpu, 4).at(0).rows, 32);
}

TEST_F(OwnEngine, WithoutFloat64ItIsAnErrorAndFloat32WorkHasNone) {
    pretend([](codegen::Target& target) { target.has_float64 = false; });
    EXPECT_TRUE(
        tests::contains(tests::message_of<TypeError>([&] { full(engine, {3}, 0, DType::float64); }),
                        "has no float64"));
    const NDArray x = RandomStream(1).normal(engine, {100, 100}, DType::float32);
    const NDArray spread = variance(apply("deg2rad", {apply("power", {x, 0.3})}), {}, 0);
    EXPECT_FALSE(std::regex_search(explain({&spread, 1}, true), std::regex(R"(\bdouble\d*\b)")));
}

}  // namespace
}  // namespace frit::array
