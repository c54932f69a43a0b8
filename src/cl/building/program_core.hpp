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

/// The outcome of a build. It outlasts a later build of the same program, for its kernels' sake.
struct Built {
    std::string options;
    std::map<cl_device_id, std::string> logs;
    std::map<std::string, std::shared_ptr<Function>, std::less<>> functions;
};

/// Hold the engine lock for `built` and the rest, and take the core from `idle_core`.
struct ProgramCore {
    std::shared_ptr<ContextCore> context;
    RawProgram handle;
    std::optional<std::string> source;
    Built built;
    bool exposed = false;                ///< others have the handle
    bool is_binary = false;              ///< the driver was not given `source`
    RawProgram given_out;                ///< an earlier handle, which others may still use
    std::weak_ptr<const void> compiler;  ///< lives while one works on `handle`
};

/// Runs `work` on the program's handle, as `interruptibly` does. Hold the engine lock.
void run_compiler(ProgramCore& program, std::function<void()> work);
/// The core, once that work has ended. Hold the engine lock, which it may release.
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
    /// Checked arguments. Hold the engine lock for this and the rest.
    std::vector<std::optional<Argument::Value>> bound;
    /// The user's word for the types that the signature lacks. It may be empty.
    std::vector<std::optional<NumberType>> declared;
    bool exposed = false;  ///< others have the handle
    bool had_svm = false;
    bool recycled = false;  ///< the driver has arguments of an earlier holder
};

}  // namespace frit::cl::detail
