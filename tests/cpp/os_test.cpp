#include <array>
#include <fstream>

#include "cl/driver/exports.hpp"
#include "os/compiler.hpp"
#include "os/process.hpp"
#include "support.hpp"

#ifdef _WIN32
#include <aclapi.h>
#include <sddl.h>
#endif

namespace frit::os {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32
constexpr const char* c_library = "msvcrt.dll";

void let_everyone_write(const fs::path& path) {
    PSECURITY_DESCRIPTOR rules = nullptr;
    ASSERT_TRUE(ConvertStringSecurityDescriptorToSecurityDescriptorW(
        L"D:(A;;FA;;;WD)", SDDL_REVISION_1, &rules, nullptr));
    EXPECT_TRUE(SetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, rules));
    LocalFree(rules);
}
#else
constexpr const char* c_library = "libc.so.6";

void let_everyone_write(const fs::path& path) { fs::permissions(path, fs::perms::all); }
#endif

TEST(Files, AWriteReplacesTheFileAndLeavesNoOther) {
    const tests::TemporaryFolder folder;
    const fs::path path = folder.path() / path_of("Jos\xc3\xa9 \xe6\x9d\x8e");
    EXPECT_EQ(path.filename().string(), "Jos\xc3\xa9 \xe6\x9d\x8e");
    const std::string content("line\nend\r\n\x1a\0more", 16);
    ASSERT_TRUE(write_atomically(path, "old"));
    ASSERT_TRUE(write_atomically(path, content));
    EXPECT_EQ(read_private(path, content.size()), content);
    EXPECT_EQ(read_private(path, content.size() - 1), "");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
    EXPECT_FALSE(write_atomically(folder.path() / "missing" / "file", content));
}

TEST(Files, WhatOthersCanChangeIsNotPrivate) {
    const tests::TemporaryFolder folder;
    const fs::path file = folder.path() / "file";
    const fs::path inner = folder.path() / "inner";
    ASSERT_TRUE(write_atomically(file, "code") && prepare_folder(inner));
    for (const fs::path& path : {file, inner}) {
        EXPECT_TRUE(is_private(path)) << path;
        let_everyone_write(path);
        EXPECT_FALSE(is_private(path)) << path;
    }
    EXPECT_EQ(read_private(file, 100), "");
    EXPECT_FALSE(is_private(folder.path() / "missing"));
    EXPECT_FALSE(prepare_folder(file));
}

TEST(Files, StatusHasTheSizeAndTheTimeOfTheLastChange) {
    const tests::TemporaryFolder folder;
    const fs::path file = folder.path() / "file";
    EXPECT_FALSE(status_of(file));
    std::ofstream(file) << "12345";
    constexpr std::chrono::sys_days day = std::chrono::March / 1 / 2020;
    fs::last_write_time(file, std::chrono::file_clock::from_sys(day + std::chrono::seconds(7)));
    const FileStatus status = status_of(file).value_or(FileStatus());
    EXPECT_EQ(status.bytes, 5U);
    EXPECT_EQ(status.changed, day + std::chrono::seconds(7));
    EXPECT_FALSE(status.is_folder);
    EXPECT_TRUE(status_of(folder.path()).value_or(FileStatus()).is_folder);
}

TEST(Process, AVariableKeepsItsBytesUntilItIsRemoved) {
    set_variable("FRIT_TEST_VARIABLE", "Jos\xc3\xa9 \xe6\x9d\x8e");
    EXPECT_EQ(variable("FRIT_TEST_VARIABLE"), "Jos\xc3\xa9 \xe6\x9d\x8e");
    set_variable("FRIT_TEST_VARIABLE", std::nullopt);
    EXPECT_EQ(variable("FRIT_TEST_VARIABLE"), std::nullopt);
}

TEST(Process, AStackIsLargerThanAPageAndSmallerThanTheMemory) {
    EXPECT_GT(thread_stack_bytes(), 4096);
    EXPECT_GT(physical_memory_bytes(), thread_stack_bytes());
}

TEST(Libraries, CodeIsTracedToItsLibrary) {
    EXPECT_FALSE(Library::load("no such library") || Library::if_loaded("no such library"));
    const std::optional<Library> library = Library::if_loaded(c_library);
    if (!library) FAIL();
    EXPECT_EQ(library->function("no_such_function"), nullptr);
    const void* const own = place_of_code(reinterpret_cast<void*>(let_everyone_write)).library;
    const void* const other = place_of_code(library->function("qsort")).library;
    EXPECT_TRUE(own && other && own != other);
    std::array<void*, 64> room{};
    EXPECT_TRUE(std::ranges::any_of(return_addresses(room), [&](void* address) {
        return place_of_code(address).library == own;
    }));
}

TEST(Libraries, OneWithoutOpenclIsRefusedByName) {
    const std::optional<Library> library = Library::load(c_library);
    if (!library) FAIL();
    EXPECT_EQ(tests::message_of<DeviceError>([&] { cl::exports_of(*library, "that"); }),
              "that is no library of OpenCL 1.2: it lacks clBuildProgram");
}

TEST(Compiler, AProductSaysWhetherItFits) {
    std::int64_t product = std::int64_t{1} << 31;
    EXPECT_TRUE(multiply_within_range(product, product));
    EXPECT_EQ(product, std::int64_t{1} << 62);
    EXPECT_FALSE(multiply_within_range<std::int64_t>(product, 2));
}

}  // namespace
}  // namespace frit::os
