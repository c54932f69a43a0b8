#include "cl/building/source_text.hpp"

#include "ctext/scanner.hpp"
#include "support/text.hpp"

namespace frit::cl {
bool is_spirv(std::string_view source) {
    return source.starts_with("\x03\x02\x23\x07") || source.starts_with("\x07\x23\x02\x03");
}

std::optional<std::string> with_unused_parameters(std::string_view source) {
    const std::string code = ctext::without_comments(source);
    const std::vector<ctext::Token> tokens = ctext::tokenize(code);
    const auto offset = [&](std::size_t at) -> std::size_t {
        return tokens[at].text.data() - code.data();
    };
    std::string changed;
    std::size_t copied = 0;
    bool in_heading = false;
    std::size_t open = 0;  // the last parenthesis of a kernel's heading, or 0
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        in_heading = in_heading || is_among(tokens[at].text, "kernel __kernel");
        if (in_heading && tokens[at] == "(") open = at;
        if (!is_among(tokens[at].text, "{ } ;")) continue;
        const std::size_t close = open > 0 && tokens[open + 1] == "void" ? open + 2 : open + 1;
        if (open > 0 && tokens[at] == "{" && tokens[close] == ")") {
            changed +=
                text("{}(int {}", code.substr(copied, offset(open) - copied), unused_parameter);
            copied = offset(close);
        }
        in_heading = false;
        open = 0;
    }
    return changed.empty() ? std::nullopt : std::optional(changed + code.substr(copied));
}

}  // namespace frit::cl
