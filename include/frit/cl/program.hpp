#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frit/cl/memory.hpp"

namespace frit::cl {

struct BuildOptions {
    /// As on a command line: quotes keep a path with spaces together.
    std::string options;
    /// An empty list means all of the program's devices.
    std::vector<Device> devices;
    /// The default is the context's folder, or else Frit's. An empty name turns the cache off.
    std::optional<std::string> cache_folder;
};

namespace detail {
struct ProgramCore;
void* raw_of(const ProgramCore& core);
std::size_t hash_of(const ProgramCore& core);
inline constexpr Kind program_kind{"Program", CL_INVALID_PROGRAM};
}  // namespace detail

/// A failure to build, compile or link throws an error with the log and the source lines it cites.
class Program : public detail::Object<cl_program, detail::ProgramCore, detail::program_kind> {
public:
    using Object::Object;
    /// `source` is OpenCL C in UTF-8 or Latin-1, or SPIR-V.
    Program(const Context& context, std::string_view source);
    /// `binaries` has one binary for each device.
    Program(const Context& context, const std::vector<Device>& devices,
            const std::vector<std::string>& binaries);

    /// `names` are separated by semicolons.
    static Program built_in(const Context& context, const std::vector<Device>& devices,
                            const std::string& names);
    static Program link(const Context& context, const std::vector<Program>& parts,
                        const BuildOptions& how = {});
    /// Wraps a handle from elsewhere. Without `retain`, this takes over the caller's reference.
    static Program adopt(cl_program raw, bool retain = true);

    /// The driver's handle. Once it has been given out, `build` uses no cache, and keeps the handle
    /// unless that came from the cache.
    cl_program get() const;

    /// Source is built through the disk cache. Kernels of an earlier build stay as they are.
    Program build(const BuildOptions& how = {}) const;
    /// `headers` are programs that `#include` finds under these names.
    Program compile(const BuildOptions& how = {},
                    const std::vector<std::pair<std::string, Program>>& headers = {}) const;
    void set_specialization_constant(cl_uint id, const HostMemory& value) const;

    Info info(cl_program_info name) const;
    Info build_info(const Device& device, cl_program_build_info name) const;
    Context context() const;
    std::vector<Device> devices() const;
    /// Returns one binary for each device.
    std::vector<std::string> binaries() const;
    std::vector<std::string> kernel_names() const;
    /// What the compiler said, for all devices.
    std::string log() const;
};

}  // namespace frit::cl
