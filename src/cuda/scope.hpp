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

// A pointer of CUDA C can point anywhere, while one of OpenCL C names its address space. A scope
// tracks the variables, and adds the spaces that `Pointees` infers.
namespace frit::cuda {

enum class Space : std::uint8_t { global, local, constant, private_ };

/// The keyword of an address space, followed by a blank.
const char* qualifier(Space space);

struct Variable {
    Space home = Space::private_;
    Space target = Space::private_;  ///< of a pointer's or an array's elements
    int levels = 0;                  ///< how many subscripts reach an element
    bool is_const = false;           ///< of the elements
    bool is_volatile = false;        ///< of the elements
    bool is_nested = false;          ///< whether an inner block declares it
    /// The rank of a raw array, which an array of indices may subscript.
    int rank = 0;
    std::string shape;     ///< the array of its extents
    std::string spelling;  ///< what stands for its name, unless that is empty
    /// The value of a nested constant, as it is written in the outermost block.
    std::string value;
};

/// For each token the variable that it names, or null.
using Meanings = std::vector<const Variable*>;

/// The variables that a function sees.
class Scope {
public:
    /// Is called for each call, with the spaces that its arguments point to. Returns the name of
    /// the function to call.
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
    /// The members of that struct.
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
