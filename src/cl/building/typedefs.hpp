#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "cl/building/signature.hpp"
#include "frit/cl/device.hpp"

// Drivers report a parameter's type by the name that the source gave it.
namespace frit::cl {

/// The typedefs in a program's text that may stand for a scalar or a vector.
class Typedefs {
public:
    /// `code` is the source and its headers, without comments.
    Typedefs(std::string_view code, std::string_view options);

    bool empty() const { return all_.empty(); }
    bool has(const std::string& name) const { return all_.contains(name); }
    /// The type behind `name`, if the text alone decides it, whatever the preprocessor does.
    std::optional<NumberType> plain_type(const std::string& name) const { return all_.at(name); }

private:
    std::map<std::string, std::optional<NumberType>> all_;
};

/// Kernels to append to a source, which make the compiler tell what these names stand for.
std::string type_probes(const std::set<std::string>& names);
/// Reads the answer for `name` from a program that was built with those kernels. Returns nothing
/// unless it is a scalar or a vector.
std::optional<NumberType> probed_type(cl_program program, const Device& device,
                                      const std::string& name);

}  // namespace frit::cl
