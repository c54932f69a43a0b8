#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/text.hpp"

namespace frit::codegen {

using Substitutions = std::vector<std::pair<char, std::string>>;

/// `pattern` with each `$x` replaced by the text given for `x`.
std::string substitute(std::string_view pattern, const Substitutions& values);

/// A kernel's text as it is being written, and the helper functions that it calls.
class Source {
public:
    template <class... Args>
    void line(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
        add_line(text(pattern, arguments...));
    }

    /// Starts a braced block, which `close` ends.
    template <class... Args>
    void open(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
        add_line(text(pattern, arguments...) + " {");
        ++depth_;
    }

    void close(int blocks = 1);

    /// Declares something ahead of the kernel, once, after the helpers that were asked for before.
    void require(const std::string& helper);

    /// Requires a function, and returns its name. `body` starts with a line break.
    std::string function(std::string_view result, const std::string& name,
                         std::string_view parameters, std::string_view body);

    const std::vector<std::string>& helpers() const { return helpers_; }
    const std::string& body() const { return body_; }

private:
    void add_line(std::string_view line);

    std::vector<std::string> helpers_;
    std::string body_;
    int depth_ = 1;
};

/// Requires a struct whose `lanes` are that vector at any address, and returns its name. It stands
/// in for `vload` and `vstore`; see `Quirk::splits_vector_accesses`.
std::string unaligned_vector(Source& source, const std::string& vector);

}  // namespace frit::codegen
