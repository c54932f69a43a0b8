#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "engine/engine.hpp"
#include "os/files.hpp"

namespace frit::tests {

inline cl::Queue new_queue() { return cl::Queue(cl::Context(cl::default_device())); }

/// The message of the `E` that `action` throws.
template <class E, class Action>
std::string message_of(const Action& action) {
    try {
        action();
    } catch (const E& error) {
        return error.what();
    }
    return "nothing was thrown";
}

inline testing::AssertionResult contains(const std::string& whole, const std::string& part) {
    if (whole.find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << '"' << whole << "\" lacks \"" << part << '"';
}

class TemporaryFolder {
public:
    TemporaryFolder()
        : path_(os::make_unique_folder(std::filesystem::temp_directory_path() / "frit-")) {}
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace frit::tests
