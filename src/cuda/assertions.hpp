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

    /// Whether a function or a kernel of that name can fail one.
    bool reach(const std::string& name) const { return failing_.contains(name); }
    /// Whether there is a call of such a function.
    bool are_among(const Tokens& tokens, int first, int end) const;

    /// Adds the pointer to such calls from `first` on, and before `body` to the parameters.
    void hand_down(Tokens& tokens, int first, int body) const;
    /// Makes a thread run the statement `leave` after such a call, once any assertion has failed.
    void stop_after(Tokens& tokens, const Statement& body, const std::string& leave) const;

private:
    std::set<std::string> failing_;
};

/// A statement that returns zeros from the function whose parameters open there; nothing if those
/// could not be used safely.
std::string return_of_zeros(const Tokens& function, int open);

}  // namespace frit::cuda
