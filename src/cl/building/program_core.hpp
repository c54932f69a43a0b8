#pragma once

#include <functional>
#include <map>
#include <optional>

#include "cl/building/raw_program.hpp"
#include "cl/building/signature.hpp"
#include "frit/cl/kernel.hpp"

namespace frit::cl::detail {

/// A kernel of a program, and the driver's objects for it that no `Kernel` is using.
struct Function {
    Signature signature;
    std::vector<RawKernel> idle;
    bool has_run = false;
};

/// The outcome of a build. Its kernels keep it alive when the program is built again.
struct Built {
    std::string options;
    std::map<cl_device_id, std::string> logs;
    std::map<std::string, std::shared_ptr<Function>, std::less<>> functions;
};

/// Hold the engine lock to use `built` and the members after it, and get the core from `idle_core`.
struct ProgramCore {
    std::shared_ptr<ContextCore> context;
    RawProgram handle;
    std::optional<std::string> source;
    Built built;
    bool exposed = false;                ///< others have the handle
    bool is_binary = false;              ///< the driver has a binary, not `source`
    RawProgram given_out;                ///< an earlier handle, which others may still use
    std::weak_ptr<const void> compiler;  ///< expires when a compiler is done with `handle`
};

/// Runs `work` on the program's handle, as `interruptibly` does. Hold the engine lock.
void run_compiler(ProgramCore& program, std::function<void()> work);
/// Waits until no compiler works on the program, and returns its core. Hold the engine lock, which
/// this may release.
std::shared_ptr<ProgramCore> idle_core(const Program& program);

struct KernelCore {
    KernelCore(std::shared_ptr<ProgramCore> owner, std::shared_ptr<Function> called,
               RawKernel made);
    ~KernelCore();
    KernelCore(const KernelCore&) = delete;
    KernelCore& operator=(const KernelCore&) = delete;

    std::shared_ptr<ProgramCore> program;
    std::shared_ptr<Function> function;
    RawKernel handle;
    /// The arguments, after their checks. Hold the engine lock for this and the members after it.
    std::vector<std::optional<Argument::Value>> bound;
    /// The types that the user has declared for parameters whose types the signature lacks. It may
    /// be empty.
    std::vector<std::optional<NumberType>> declared;
    bool exposed = false;  ///< others have the handle
    bool had_svm = false;
    bool recycled = false;  ///< the handle still has an earlier user's arguments
};

}  // namespace frit::cl::detail
