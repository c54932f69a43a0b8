#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cl/building/raw_program.hpp"

namespace frit::cl {

/// A kernel that Frit wrote, whose arguments need no checks. Copies share their arguments, so hold
/// the engine lock from setting them until the launch.
class GeneratedKernel {
public:
    GeneratedKernel() = default;
    GeneratedKernel(const RawProgram& program, std::string name);

    explicit operator bool() const { return static_cast<bool>(handle_); }

    void set_argument(cl_uint index, const void* value, std::size_t size) const;
    void set_argument(cl_uint index, const Buffer& buffer) const;
    /// Its first `size` bytes. One that the kernel has already costs no call of the driver, so set
    /// that parameter in no other way.
    void set_number(cl_uint index, std::uint64_t bits, std::size_t size) const;

    /// It moves `bytes`. The result may be empty unless an event is asked for.
    Event launch(const Queue& queue, const Sizes& global, const Sizes& local,
                 std::uint64_t bytes = 0, bool with_event = false) const;

private:
    using Numbers = std::vector<std::optional<std::uint64_t>>;

    RawKernel handle_;
    std::shared_ptr<Numbers> numbers_;
    std::string name_;
};

}  // namespace frit::cl
