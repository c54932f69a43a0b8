#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace frit::cl {

/// Finds where OpenCL C turns a pointer to `const` global memory into one that can write, for
/// anything but reading an element on the spot. It reads the text, and does not expand macros.
class ConstCasts {
public:
    /// `code` is the source and its headers, without comments.
    explicit ConstCasts(std::string_view code);

    bool empty() const { return !in_other_function_ && in_kernels_.empty(); }
    bool may_affect(const std::string& kernel, const std::string& parameter) const {
        return in_other_function_ || in_kernels_.contains({kernel, parameter});
    }

private:
    bool in_other_function_ = false;  ///< to which any parameter may be passed
    std::set<std::pair<std::string, std::string>> in_kernels_;
};

}  // namespace frit::cl
