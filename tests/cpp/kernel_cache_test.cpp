#include <fstream>

#include "runtime/kernel_builder.hpp"
#include "support.hpp"

namespace frit::cl {
namespace {

namespace fs = std::filesystem;

KernelSource source_of(const std::string& name) {
    return {name,
            {"int seven() { return 7; }"},
            "kernel void " + name + "(global int* out) { *out = seven(); }"};
}

class KernelCache : public testing::Test {
protected:
    std::size_t compiled(const std::vector<KernelSource>& sources, const char* options = "",
                         std::size_t threads = 1) {
        const KernelBuilder builder(queue.context(), queue.device(), options,
                                    DiskCache(folder.path()), threads);
        const KernelBuilder::Result result = builder.build(sources);
        programs = result.programs;
        for (const GeneratedKernel& kernel : result.kernels) {
            const Buffer out(queue.context(), CL_MEM_READ_WRITE, sizeof(int));
            int value = 0;
            kernel.set_argument(0, out);
            kernel.launch(queue, {1}, {1});
            copy(queue, HostMemory(&value, sizeof value), out).wait();
            EXPECT_EQ(value, 7);
        }
        return result.compiled;
    }

    tests::TemporaryFolder folder;
    Queue queue = tests::new_queue();
    std::size_t programs = 0;  ///< of the last build
};

TEST_F(KernelCache, FindsEachKernelOfAProgramByItsOwnKey) {
    EXPECT_EQ(compiled({source_of("a"), source_of("b")}), 2U);
    EXPECT_EQ(compiled({source_of("b")}), 0U);
    EXPECT_EQ(compiled({source_of("c"), source_of("a")}), 1U);
    EXPECT_EQ(compiled({source_of("a")}, "-DOTHER_OPTIONS"), 1U);
}

TEST_F(KernelCache, SharesKernelsOutAmongItsThreads) {
    EXPECT_EQ(compiled({source_of("a"), source_of("b"), source_of("c")}, "", 2), 3U);
    EXPECT_EQ(programs, 2U);
    EXPECT_EQ(compiled({source_of("c"), source_of("b"), source_of("a")}), 0U);
}

TEST_F(KernelCache, ReportsAFailureOnAnyThread) {
    const KernelSource broken{"broken", {}, "kernel void broken() { nonsense; }"};
    EXPECT_THROW(compiled({source_of("a"), broken}, "", 2), Error);
}

TEST_F(KernelCache, KeepsKernelsWhoseNamesMayClashApart) {
    KernelSource first = source_of("a");
    KernelSource second = source_of("a");
    second.helpers = {"int seven() { return 3 + 4; }"};
    first.needs_own_program = second.needs_own_program = true;
    EXPECT_EQ(compiled({first, second}), 2U);
    EXPECT_EQ(programs, 2U);
}

TEST_F(KernelCache, BuildsAgainWhatTheDriverRejects) {
    compiled({source_of("a")});
    const std::string key = fs::directory_iterator(folder.path())->path().stem().string();
    DiskCache(folder.path()).store({key}, "whole, and yet no binary of this driver");
    EXPECT_EQ(compiled({source_of("a")}), 1U);
    EXPECT_EQ(compiled({source_of("a")}), 0U);
}

TEST_F(KernelCache, ABuildErrorHasTheLog) {
    const auto build = [&] { compiled({{"a", {}, "kernel void a() { undeclared_name; }"}}); };
    EXPECT_TRUE(tests::contains(tests::message_of<Error>(build), "undeclared_name"));
}

TEST(DiskCache, AChangedByteIsAMiss) {
    const tests::TemporaryFolder folder;
    const DiskCache cache(folder.path());
    cache.store({"key"}, "binary");
    EXPECT_EQ(cache.load("key"), "binary");
    std::fstream(fs::directory_iterator(folder.path())->path()).seekp(-1, std::ios::end) << 'Y';
    EXPECT_EQ(cache.load("key"), std::nullopt);
}

TEST(DiskCache, TrimsItsOwnLeastRecentlyUsedFiles) {
    const tests::TemporaryFolder folder;
    const DiskCache cache(folder.path(), 2500);
    cache.store({"used"}, std::string(1000, 'a'));
    cache.store({"unused"}, std::string(1000, 'b'));
    std::ofstream(folder.path() / "notes.txt") << std::string(5000, 'c');
    for (const auto& file : fs::directory_iterator(folder.path())) {
        fs::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
    }
    cache.load("used");
    cache.store({"new"}, std::string(1000, 'd'));
    cache.trim();
    EXPECT_TRUE(cache.load("used") && cache.load("new") && fs::exists(folder.path() / "notes.txt"));
    EXPECT_EQ(cache.load("unused"), std::nullopt);
}

TEST(DiskCache, AFolderThatCannotExistStoresNothing) {
    const DiskCache cache("/dev/null/cache");
    cache.store({"key"}, "binary");
    EXPECT_FALSE(cache.prepare());
    EXPECT_EQ(cache.load("key"), std::nullopt);
}

}  // namespace
}  // namespace frit::cl
