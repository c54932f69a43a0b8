#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "graph/primitive.hpp"
#include "kernels/geometry.hpp"
#include "runtime/runtime.hpp"

namespace frit::kernels {

/// A kernel that is written by hand.
struct WrittenKernel {
    /// The text that holds the kernel. It must be a literal, since its address is the key in
    /// caches.
    std::string_view source;
    std::string preamble;
    const char* name = nullptr;

    /// Equal keys mean equal kernels.
    std::string key(const Geometry& geometry) const;
    cl::KernelSource source_for(const Geometry& geometry) const;
};

/// Work that another library launches, such as a Fourier transform.
class ExternalKernel {
public:
    virtual ~ExternalKernel() = default;
    virtual std::int64_t scratch_bytes() const = 0;
    /// This must not release the engine lock.
    virtual void run(std::span<const cl::Buffer* const> buffers, const cl::Buffer& scratch) = 0;
};

struct External {
    const char* name;
    std::string key;  ///< equal keys mean equal work
    /// This may build and upload, and may therefore release the engine lock.
    std::function<std::shared_ptr<ExternalKernel>(runtime::Runtime&)> make;
};

/// An argument of a launch. An input that was recorded as a number is a scalar of its dtype.
struct Argument {
    enum class Role : std::uint8_t { number, null_buffer, input, offset, result, scratch };

    /// A `long`.
    // NOLINTNEXTLINE(google-explicit-constructor)
    constexpr Argument(std::int64_t value) : number(value) {}
    constexpr Argument(Role what, std::int64_t which) : role(what), number(which) {}

    Role role = Role::number;
    std::int64_t number = 0;  ///< the value itself, or the index among those of its role
};

/// An input, a result or a scratch buffer.
struct Operand : Argument, graph::Spec {
    std::int64_t bytes() const;
    /// The element at which the input starts, as a `long`. This is for `Inputs::dense_from_offset`.
    Argument offset() const { return {Role::offset, number}; }
};

inline constexpr Argument null_buffer(Argument::Role::null_buffer, 0);

/// How much work a launch is.
struct Amount {
    std::int64_t count;  ///< of units, or of work-groups
    /// Roughly how many steps a unit takes. A CPU wakes another core only for enough of them.
    std::int64_t steps = 1;
    std::int64_t bytes = 0;  ///< that it reads and writes, for `explain` and profiles
};

/// The launches of one primitive. A launcher only lists them: the plan builds the kernels and
/// allocates all buffers before its first launch, and is cached for the next call.
class Launches : public Geometry {
public:
    struct Launch {
        WrittenKernel kernel;
        std::shared_ptr<const External> external;  ///< in place of `kernel`
        std::vector<Argument> arguments;
        cl::Range range;
        std::int64_t bytes = 0;
        std::int64_t steps = 0;
    };

    Launches(const codegen::Target& target, std::vector<graph::Spec> inputs,
             std::vector<graph::Spec> results, std::vector<bool> wanted);

    Operand input(int index) const;
    int input_count() const { return static_cast<int>(inputs_.size()); }
    /// Whether anything needs that result. The launcher may leave out the work for one that is not.
    bool wants(int result) const { return wanted_[result]; }
    /// A result that is not wanted gets a scratch buffer.
    Operand result(int index);
    /// A buffer for this primitive alone, with no known contents.
    Operand scratch(DType dtype, std::int64_t count);

    /// Makes the work-groups of later launches smaller, for work-items that need many registers.
    void limit_group_size(int most) { group_limit_ = std::min(group_limit_, most); }
    /// Lists a kernel that is a `FOR_EACH_UNIT` loop. Its parameters are `UNITS`, then `arguments`.
    void launch_units(const WrittenKernel& kernel, const Amount& units,
                      std::initializer_list<Argument> arguments);
    /// Lists a kernel whose work-items cooperate, in work-groups of `GROUP`.
    void launch_groups(const WrittenKernel& kernel, const Amount& groups,
                       std::initializer_list<Argument> arguments);
    void call(External external, std::int64_t bytes, std::initializer_list<Argument> buffers);

    const std::vector<Launch>& all() const { return launches_; }
    const std::vector<std::int64_t>& scratch_bytes() const { return scratch_bytes_; }

private:
    WrittenKernel with_group_size(WrittenKernel kernel) const;

    std::vector<graph::Spec> inputs_;
    std::vector<graph::Spec> results_;
    std::vector<bool> wanted_;
    std::vector<Argument> result_buffers_;
    std::vector<std::int64_t> scratch_bytes_;
    std::vector<Launch> launches_;
};

}  // namespace frit::kernels
