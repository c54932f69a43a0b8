#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace frit::cl {

/// Finds where OpenCL C turns a pointer to `const` global memory into a writable one. A cast that
/// only reads an element does not count. Macros are not expanded.
class ConstCasts {
public:
    /// `code` is the source and its headers, without comments.
    explicit ConstCasts(std::string_view code);

    bool empty() const { return !in_other_function_ && in_kernels_.empty(); }
    bool may_affect(const std::string& kernel, const std::string& parameter) const {
        return in_other_function_ || in_kernels_.contains({kernel, parameter});
    }

private:
    /// A cast in a function that is not a kernel may affect any parameter.
    bool in_other_function_ = false;
    std::set<std::pair<std::string, std::string>> in_kernels_;
};

}  // namespace frit::cl
