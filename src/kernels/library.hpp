#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "codegen/target.hpp"
#include "graph/op.hpp"
#include "runtime/runtime.hpp"

namespace frit::kernels {

/// The written kernels of one device, each built when it is first needed. Hold the engine lock.
class Library {
public:
    Library(runtime::Runtime& runtime, const codegen::Target& target)
        : runtime_(runtime), target_(target) {}

    runtime::Runtime& runtime() const { return runtime_; }
    bool is_cpu() const { return target_.style == codegen::Style::cpu; }
    int compute_units() const { return target_.compute_units; }
    int argument_words() const { return target_.argument_words; }
    int local_memory() const { return target_.local_memory; }
    /// Of the kernels whose work-items cooperate; `GROUP` in their source.
    int group_size() const { return std::min(target_.largest_group, 256); }

    /// What the text of every written kernel starts with.
    std::string preamble() const;
    /// The kernels of `source`, after `preamble`, in the order of `names`. It may release the lock.
    const std::vector<cl::GeneratedKernel>& load(std::string_view source,
                                                 const std::string& preamble,
                                                 std::initializer_list<const char*> names);

    runtime::Block allocate(std::int64_t count, std::int64_t size) {
        return runtime_.pool().allocate(count * size);
    }

    /// One argument: a buffer, or a `long`.
    struct Argument {
        // NOLINTBEGIN(google-explicit-constructor): they are written as in a call
        Argument(const runtime::Block& block) : buffer(&block.buffer()) {}
        Argument(std::int64_t value) : number(value) {}
        // NOLINTEND(google-explicit-constructor)

        const cl::Buffer* buffer = nullptr;
        std::int64_t number = 0;
    };
    using Arguments = std::initializer_list<Argument>;

    /// `bytes` are those that it moves.
    void launch_groups(const cl::GeneratedKernel& kernel, std::int64_t groups, std::int64_t bytes,
                       Arguments arguments);
    /// For a kernel that starts with `FOR_EACH_UNIT`, and whose first parameters are `UNITS`. A
    /// unit takes about `cost` steps.
    void launch_units(const cl::GeneratedKernel& kernel, std::int64_t units, std::int64_t cost,
                      std::int64_t bytes, Arguments arguments);

    /// The sizes behind those launches. A share is the units of one work-item.
    std::int64_t share_of(std::int64_t units, std::int64_t cost) const;
    cl::Range range_of_units(std::int64_t units, std::int64_t share) const;
    cl::Range range_of_groups(std::int64_t groups) const;

private:
    std::string definitions() const;

    runtime::Runtime& runtime_;
    const codegen::Target& target_;
    std::map<std::pair<const char*, std::string>, std::vector<cl::GeneratedKernel>> loaded_;
};

/// Defines `T`, the type to compute in; `M`, that in memory; and `LOAD` and `STORE` between them.
std::string element_types(DType dtype);

/// The same, and `combine(a, b)`, and for the operations of reductions `IDENTITY`.
std::string element_types(DType dtype, graph::Op op);

/// Defines `M` as some type of that many bytes, for kernels that only move elements.
std::string plain_bytes(int size);

}  // namespace frit::kernels
