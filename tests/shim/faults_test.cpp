// The public C++ API on a driver that fails.

#include <gtest/gtest.h>

#include <thread>

#include "frit/array.hpp"
#include "frit/cl.hpp"
#include "shim.hpp"

namespace frit {
namespace {

class Faults : public testing::Test {
protected:
    static void SetUpTestSuite() { ASSERT_TRUE(shim_install()); }
    void TearDown() override {
        shim_set("failing_call", 0);
        shim_set("memory", 0);
    }

    static std::vector<int> values_of(const Array& array) { return array.to_vector<int>(); }
};

TEST_F(Faults, WhicheverCallFailsAnArrayIsRightOrLost) {
    const auto work = [](const Array& x) {
        x[{Slice{1}}].assign(x[{Slice{0, -1}}] * 2);
        x[{Slice{0, 10}}].assign(sum(x));
    };
    const std::vector<int> ones(10'000, 1);
    const Array right(ones, {10'000});
    work(right);
    const std::vector<int> expected = values_of(right);

    int failures = 0;
    for (int call = 1;; ++call) {
        shim_set("failing_call", 0);
        const Array x(ones, {10'000});
        work(x);
        shim_set("calls", 0);
        shim_set("status", CL_INVALID_OPERATION);
        shim_set("failing_call", call);
        try {
            compute({x});
        } catch (const DeviceError&) {
            ++failures;
        }
        if (shim_get("calls") < call) break;
        try {
            EXPECT_EQ(values_of(x), expected) << call;
        } catch (const DeviceError& error) {
            EXPECT_NE(std::string(error.what()).find("was lost"), std::string::npos) << call;
        }
    }
    EXPECT_GT(failures, 5);
}

TEST_F(Faults, ARefusalAtFirstUseIsAMemoryErrorAndLosesNothing) {
    const Array kept = full({1 << 20}, 3, DType::int32);
    compute({kept});
    shim_set("memory", 6 << 20);
    EXPECT_THROW(compute({kept + 1}), MemoryError);
    EXPECT_THROW(full({std::int64_t{1} << 40}, 0), MemoryError);
    EXPECT_EQ(sum(kept).item<std::int64_t>(), 3 << 20);
}

TEST_F(Faults, ThreadsShareArraysAndKernelsWhileCallsAreRefused) {
    const cl::Context context(cl::default_device());
    const Array shared = full({5000}, 1, DType::int32);
    shim_watch("clEnqueue");
    shim_set("status", CL_MEM_OBJECT_ALLOCATION_FAILURE);
    const auto work = [&](int own) {
        const cl::Queue queue(context);
        const Array mine = full({5000}, 0, DType::int32);
        for (int step = 1; step <= 50; ++step) {
            if (own == 1 && step % 10 == 0) shim_set("failing_call", shim_get("calls") + 1);
            mine.assign(mine + shared * own);
            const cl::Buffer scratch(context, CL_MEM_READ_WRITE, sizeof step);
            cl::copy(queue, scratch, cl::HostMemory(&step, sizeof step)).wait();
            EXPECT_EQ(sum(mine).item<std::int64_t>(), 5000 * step * own);
        }
    };
    std::vector<std::jthread> threads;
    for (const int own : {1, 2, 3, 4}) threads.emplace_back(work, own);
    threads.clear();
    shim_watch("");
}

}  // namespace
}  // namespace frit
