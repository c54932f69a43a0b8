#pragma once

#include <set>
#include <string>

#include "cuda/language/statement.hpp"
#include "cuda/shared_memory.hpp"

// OpenCL C cannot abort a kernel. So a failed `assert` writes its line to a number in global
// memory, which the host reads after the launch. A pointer to it is handed down to the functions
// that need it.
namespace frit::cuda {

inline constexpr std::string_view failure_pointer = "frit_failed_line";

class Assertions {
public:
    void follow(const Calls& calls);

    /// Whether a function or kernel of that name can fail an assertion.
    bool reach(const std::string& name) const { return failing_.contains(name); }
    /// Whether the tokens from `first` to `end` call such a function.
    bool are_among(const Tokens& tokens, int first, int end) const;

    /// Adds the pointer to every such call from `first` on. Before `body`, it is added as a
    /// parameter.
    void hand_down(Tokens& tokens, int first, int body) const;
    /// Makes a thread run the statement `leave` after such a call, once any assertion has failed.
    void stop_after(Tokens& tokens, const Statement& body, const std::string& leave) const;

private:
    std::set<std::string> failing_;
};

/// A statement that returns zeros from the function whose parameters start at `open`. It is empty
/// if the result is a pointer, since the caller could not use a null one safely.
std::string return_of_zeros(const Tokens& function, int open);

}  // namespace frit::cuda
