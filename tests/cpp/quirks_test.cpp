#include "cl/driver/quirks.hpp"

#include <gtest/gtest.h>

#include "codegen/arithmetic.hpp"
#include "codegen/kernel.hpp"

namespace frit::cl {
namespace {

Driver driver_named(std::string_view platform, std::string_view version, bool is_cpu) {
    return {vendor_of(platform), DriverVersion::parse(version), is_cpu};
}

Driver pocl(std::string_view version) {
    return driver_named("Portable Computing Language", version, true);
}

TEST(Quirks, VersionsAreReadAsDriversWriteThem) {
    EXPECT_EQ(DriverVersion::parse("3.1+debian"), (DriverVersion{3, 1}));
    EXPECT_EQ(DriverVersion::parse("580.65.06"), (DriverVersion{580, 65}));
    EXPECT_EQ(DriverVersion::parse("8-pre"), (DriverVersion{8, 0}));
    EXPECT_EQ(DriverVersion::parse("a later one"), std::nullopt);
    EXPECT_EQ(DriverVersion::parse(""), std::nullopt);
}

TEST(Quirks, OnlyVersionsThatAreKnownToBeSoundGoWithout) {
    QuirkRow row{
        .vendor = Vendor::pocl, .versions = {.from = {3, 2}}, .reach = QuirkRow::Reach::only_there};
    EXPECT_FALSE(row.applies_to(pocl("3.1")));
    for (const char* version : {"3.2", "3.10", "12.0", "unknown"}) {
        EXPECT_TRUE(row.applies_to(pocl(version))) << version;
    }
    row.versions.fixed_in = {8, 0};
    EXPECT_TRUE(row.applies_to(pocl("7.9")));
    EXPECT_TRUE(row.applies_to(pocl("unknown")));
    EXPECT_FALSE(row.applies_to(pocl("8.0")));
}

TEST(Quirks, OnlyAnOldMesaEndsLongLoops) {
    EXPECT_TRUE(Quirks(driver_named("rusticl", "22.3.6", true)).has(Quirk::ends_long_loops));
    EXPECT_FALSE(Quirks(driver_named("rusticl", "25.0.7-2", true)).has(Quirk::ends_long_loops));
    EXPECT_FALSE(Quirks(pocl("3.1")).has(Quirk::ends_long_loops));
}

TEST(Quirks, EachDriverHasItsOwn) {
    const std::pair<Driver, Quirk> own[] = {
        {pocl("7.1"), Quirk::compiles_again_for_binary},
        {driver_named("NVIDIA CUDA", "580.65.06", false),
         Quirk::fails_signatures_without_parameters},
        {driver_named("Intel(R) OpenCL", "2026.21.1", true),
         Quirk::reports_unbuilt_binary_as_built},
        {driver_named("Oclgrind", "Oclgrind 21.10", true), Quirk::cannot_run_own_optimisations},
    };
    for (const auto& [driver, its_quirk] : own) {
        for (const auto& [other, quirk] : own)
            EXPECT_EQ(Quirks(driver).has(quirk), quirk == its_quirk);
        EXPECT_FALSE(Quirks(driver_named("rusticl", "25.0", true)).has(its_quirk));
    }
}

TEST(Quirks, SubGroupsServeAnyDriverThatShuffles) {
    Driver driver = driver_named("ARM Platform", "3.0", false);
    EXPECT_FALSE(Quirks(driver).has(Quirk::hides_sub_groups));
    driver.shuffles = true;
    EXPECT_TRUE(Quirks(driver).has(Quirk::hides_sub_groups));
    driver.vendor = Vendor::pocl;
    EXPECT_FALSE(Quirks(driver).has(Quirk::hides_sub_groups));
}

TEST(Quirks, SomeWorkaroundsReachUntriedDrivers) {
    for (const bool is_cpu : {false, true}) {
        const Quirks quirks(driver_named("rusticl", "25.0", is_cpu));
        EXPECT_TRUE(quirks.has(Quirk::accepts_oversized_buffers));
        EXPECT_EQ(quirks.has(Quirk::aborts_on_excess_local_memory), is_cpu);
        EXPECT_EQ(quirks.has(Quirk::crashes_after_held_migration), !is_cpu);
    }
}

TEST(Quirks, ChangeTheSourceAndTheKeyOfAKernel) {
    const Quirks with(pocl("3.1"));
    const Quirks without(driver_named("Intel(R) OpenCL", "2026.21.1", true));
    const auto written = [](graph::Op op, Quirks quirks) {
        codegen::Source source;
        const std::vector<std::string> operands(op->arity, "x");
        const std::string call =
            codegen::Arithmetic(source, 8, quirks).apply(op, DType::float64, operands);
        return join(source.helpers(), "") + call;
    };
    for (const graph::Op op : {graph::Op("sin"), graph::Op("floor"), graph::Op("power")}) {
        EXPECT_NE(written(op, with), written(op, without)) << op->name;
    }
    EXPECT_NE(codegen::Kernel{.quirks = with}.key(), codegen::Kernel{.quirks = without}.key());
}

}  // namespace
}  // namespace frit::cl
