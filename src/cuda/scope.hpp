#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cuda/language/declarator.hpp"
#include "cuda/language/statement.hpp"

// A pointer of CUDA C can point anywhere, and one of OpenCL C names its address space. That is
// taken from what the pointer is first given. A wrong guess is always an error of the compiler.
namespace frit::cuda {

enum class Space : std::uint8_t { global, local, constant, private_ };

/// With a blank behind it.
const char* qualifier(Space space);

struct Variable {
    Space home = Space::private_;
    Space target = Space::private_;  ///< of a pointer's or an array's elements
    int levels = 0;                  ///< how many subscripts reach an element
    bool is_const = false;           ///< of the elements
    bool is_volatile = false;        ///< of the elements
    bool is_nested = false;          ///< whether a block inside the function's declares it
    int rank = 0;                    ///< of a raw array, which an array of indices may subscript
    std::string shape;               ///< the array of its extents
    std::string spelling;            ///< what stands for its name, unless that is empty
    std::string value;               ///< of a nested constant, as the outermost block can say it
};

/// For each token the variable that it names, or null.
using Meanings = std::vector<const Variable*>;

/// The variables that a function sees.
class Scope {
public:
    /// Hears of each call, and gives the function to call for arguments that point there.
    using Resolve = std::function<std::string(const std::string&, const std::vector<Space>&)>;

    enum class Owner : std::uint8_t { kernel, function, snippet };

    explicit Scope(Resolve resolve, const Scope* outer = nullptr)
        : resolve_(std::move(resolve)), outer_(outer) {}

    Variable& declare(const std::string& name, Variable variable);
    /// The innermost variable of that name that is visible now, or null.
    const Variable* find(const std::string& name) const;
    /// Gives the pointers in some statements their address spaces. The shared memory of a function
    /// moves to a struct, to which `memory` points.
    Meanings qualify(Tokens& tokens, const Statement& body, Owner owner,
                     const std::string& memory = {});
    /// The declarations for that struct.
    const std::string& members() const { return members_; }
    /// Whether there was an `extern __shared__` array. It points to `frit_shared`.
    bool has_dynamic_memory() const { return has_dynamic_memory_; }
    /// The line of a cast that may make constant global memory writable, or 0.
    int drops_const_at() const { return drops_const_at_; }

private:
    class Walk;

    void forget_after(std::size_t count);

    Resolve resolve_;
    const Scope* outer_;
    std::deque<Variable> variables_;
    std::map<std::string, std::vector<const Variable*>> visible_;
    std::vector<std::string> declared_;
    std::string members_;
    bool has_dynamic_memory_ = false;
    int drops_const_at_ = 0;
};

}  // namespace frit::cuda
