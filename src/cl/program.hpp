#pragma once

#include <string>
#include <string_view>

#include "cl/context.hpp"

namespace frit::cl {

/// A program that is built for one device.
class Program : public Handle<cl_program, &cl_icd_dispatch::clRetainProgram,
                              &cl_icd_dispatch::clReleaseProgram> {
public:
    /// Throws with the build log.
    static Program from_source(const Context& context, const Device& device,
                               std::string_view source, const std::string& options);
    static Program from_binary(const Context& context, const Device& device,
                               std::string_view binary, const std::string& options);

    std::string binary() const;

private:
    using Handle::Handle;
    void build(const Device& device, const std::string& options) const;
};

}  // namespace frit::cl
