#include "runtime/runtime.hpp"

#include "runtime/devices.hpp"
#include "support.hpp"
#include "support/counters.hpp"
#include "support/lru_cache.hpp"
#include "support/settings.hpp"

namespace frit::runtime {
namespace {

using tests::contains;
using tests::message_of;

constexpr std::uint64_t mebibyte = 1 << 20;

TEST(Pool, LendsAReturnedBufferAgainForANearSize) {
    const cl::Queue queue = tests::new_queue();
    cl::Budget budget(queue.device());
    Pool pool(queue, budget);
    cl_mem first = pool.allocate(1'000'000).buffer().get();
    const std::uint64_t allocations = counters().driver_allocations;
    EXPECT_EQ(pool.allocate(1'000'100).buffer().get(), first);
    EXPECT_EQ(counters().driver_allocations, allocations);
}

TEST(Pool, GivesUpIdleBuffersBeforeItRefuses) {
    const cl::Queue queue = tests::new_queue();
    cl::Budget budget(queue.device());
    Pool pool(queue, budget);
    budget.set_limit(10 * mebibyte);
    pool.allocate(2 * mebibyte);
    EXPECT_EQ(pool.idle_bytes(), 2 * mebibyte);
    const Block most = pool.allocate(9 * mebibyte + 1);
    EXPECT_EQ(pool.idle_bytes(), 0U);
    EXPECT_TRUE(
        contains(message_of<MemoryError>([&] { pool.allocate(mebibyte); }), "of 10.0 MiB in use"));
}

TEST(Pool, KeepsABoundedShareIdle) {
    const cl::Queue queue = tests::new_queue();
    cl::Budget budget(queue.device());
    Pool pool(queue, budget);
    budget.set_limit(40 * mebibyte);
    for (std::uint64_t size = 1; size <= 9; ++size) pool.allocate(size * mebibyte);
    EXPECT_LE(pool.idle_bytes(), 10 * mebibyte);
}

std::vector<DeviceInfo> some_devices() {
    std::vector<DeviceInfo> all{
        {.name = "Big CPU",
         .platform = "PoCL",
         .type = "cpu",
         .compute_units = 256,
         .megahertz = 4000},
        {.name = "Iris",
         .type = "gpu",
         .compute_units = 96,
         .megahertz = 1500,
         .shares_host_memory = true},
        {.name = "Card 7", .type = "gpu", .compute_units = 20, .megahertz = 1500},
        {.name = "Card 90", .type = "gpu", .compute_units = 80, .megahertz = 1500},
    };
    for (std::size_t i = 0; i < all.size(); ++i) all[i].index = i;
    return all;
}

TEST(Devices, TheChoiceIsTheStrongestMatch) {
    const std::vector<DeviceInfo> all = some_devices();
    const std::vector<std::pair<const char*, const char*>> wishes{
        {"", "Card 90"},  {"GPU", "Card 90"},  {"cpu", "Big CPU"}, {"1", "Iris"},
        {"iris", "Iris"}, {"pocl", "Big CPU"}, {"7", "Card 7"},    {"card", "Card 90"},
    };
    for (const auto& [wish, name] : wishes) EXPECT_EQ(choose_device(all, wish).name, name) << wish;
    EXPECT_TRUE(contains(message_of<DeviceError>([&] { choose_device(all, "4"); }), "3: Card 90"));
}

TEST(Devices, TheChoiceGoesByWhatTheyCanDo) {
    const auto chosen = [](const DeviceInfo& weaker, const DeviceInfo& stronger) {
        const std::vector<DeviceInfo> all{stronger, weaker};
        return choose_device(all, "").compute_units == weaker.compute_units ? "weaker" : "stronger";
    };
    const DeviceInfo card{.type = "gpu", .compute_units = 20, .megahertz = 1000, .vendor = 1};
    const DeviceInfo larger{.type = "gpu", .compute_units = 40, .megahertz = 1000, .vendor = 1};
    EXPECT_STREQ(chosen(card, larger), "stronger");

    DeviceInfo other = larger;
    other.lack = "it has no 64-bit integers";
    EXPECT_STREQ(chosen({.type = "cpu"}, other), "weaker");
    other = larger;
    other.has_float64 = false;
    EXPECT_STREQ(chosen(card, other), "weaker");

    other = larger;
    other.platform = "rusticl";
    EXPECT_STREQ(chosen(card, other), "weaker");
    other.vendor = 2;
    EXPECT_STREQ(chosen(card, other), "stronger");
    other.vendor = 1;
    other.pci_address = std::array<cl_uint, 4>{0, 1, 0, 0};
    DeviceInfo beside = card;
    beside.pci_address = std::array<cl_uint, 4>{0, 2, 0, 0};
    EXPECT_STREQ(chosen(beside, other), "stronger");
}

TEST(Settings, SizesTakeUnitsAndRefuseNonsense) {
    EXPECT_EQ(parse_bytes("X", "4096"), 4096U);
    EXPECT_EQ(parse_bytes("X", "512M"), 512 * mebibyte);
    EXPECT_EQ(parse_bytes("X", "1.5 GiB"), 1536 * mebibyte);
    EXPECT_EQ(parse_bytes("X", "2kb"), 2048U);
    for (const char* bad :
         {"", "G", "-1G", "0", "4 apples", "nan", "inf", "1,5G", "99999999999T"}) {
        EXPECT_THROW(parse_bytes("X", bad), ValueError) << bad;
    }
}

TEST(LruCache, DropsWhatWasUsedLongestAgo) {
    LruCache<int> cache(4);
    cache.insert("a", std::make_shared<int>(1), 2);
    cache.insert("b", std::make_shared<int>(2), 2);
    cache.find("a");
    cache.insert("c", std::make_shared<int>(3), 2);
    EXPECT_EQ(*cache.find("a"), 1);
    EXPECT_EQ(cache.find("b"), nullptr);
}

}  // namespace
}  // namespace frit::runtime
