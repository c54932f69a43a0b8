#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cupy/tokens.hpp"

// A pointer of CUDA C can point anywhere, and one of OpenCL C names its address space. That is
// taken from what the pointer is first given. A wrong guess is always an error of the compiler.
namespace frit::cupy {

enum class Space : std::uint8_t { global, local, constant, private_ };

/// With a blank behind it.
const char* qualifier(Space space);

struct Variable {
    Space home = Space::private_;
    Space target = Space::private_;  ///< of a pointer's or an array's elements
    int levels = 0;                  ///< how many subscripts reach an element
};

/// One name of a declaration, with its stars and brackets.
struct Declarator {
    /// From the first token after the type, or from a type that it skips.
    static Declarator at(const Tokens& tokens, int first);

    int first = 0;  ///< after the type
    int name = 0;
    int end = 0;  ///< where an initialiser would start
    int stars = 0;
    int brackets = 0;
    bool is_reference = false;
};

/// The variables that a function sees.
class Scope {
public:
    /// Hears of each call, and gives the function to call for arguments that point there.
    using Resolve = std::function<std::string(const std::string&, const std::vector<Space>&)>;

    explicit Scope(Resolve resolve) : resolve_(std::move(resolve)) {}

    void declare(std::string name, Variable variable);
    /// Gives the pointers in the statements from `first` on their address spaces. Only a kernel
    /// may have shared memory.
    void qualify(Tokens& tokens, int first, bool is_kernel);
    /// Whether there was an `extern __shared__` array. It points to `frit_shared`.
    bool has_dynamic_memory() const { return has_dynamic_memory_; }

private:
    const Variable* find(const std::string& name) const;
    std::optional<Space> pointee(const Tokens& tokens, int first) const;
    Space target_of(const Tokens& tokens, const Declarator& pointer) const;

    void declaration(Tokens& tokens, int first);
    void shared_declaration(Tokens& tokens, int first, std::optional<int> move_to);
    void expression(Tokens& tokens, int at) const;

    Resolve resolve_;
    std::vector<std::pair<std::string, Variable>> variables_;
    bool has_dynamic_memory_ = false;
};

}  // namespace frit::cupy
