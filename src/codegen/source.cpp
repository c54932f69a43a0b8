#include "codegen/source.hpp"

#include <algorithm>
#include <stdexcept>

namespace frit::codegen {

std::string substitute(std::string_view pattern, const Substitutions& values) {
    std::string result;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        if (pattern[i] != '$') {
            result += pattern[i];
            continue;
        }
        const char name = pattern.at(++i);
        const auto found = std::find_if(values.begin(), values.end(),
                                        [&](const auto& value) { return value.first == name; });
        if (found == values.end()) throw std::logic_error(text("no ${} for {}", name, pattern));
        result += found->second;
    }
    return result;
}

void Source::close(int blocks) {
    for (; blocks > 0; --blocks) {
        --depth_;
        add_line("}");
    }
}

void Source::require(const std::string& helper) {
    if (std::find(helpers_.begin(), helpers_.end(), helper) == helpers_.end()) {
        helpers_.push_back(helper);
    }
}

std::string Source::function(std::string_view result, const std::string& name,
                             std::string_view parameters, std::string_view body) {
    std::string indented;
    for (const char c : body) indented += c == '\n' ? "\n    " : std::string(1, c);
    require(text("static inline {} {}({}) {{{}\n}}\n", result, name, parameters, indented));
    return name;
}

void Source::add_line(std::string_view line) {
    body_.append(4 * static_cast<std::size_t>(depth_), ' ').append(line) += '\n';
}

std::string unaligned_vector(Source& source, const std::string& vector) {
    std::string name = "unaligned_" + vector;
    source.require(text("typedef struct __attribute__((packed, may_alias)) {{ {} lanes; }} {};\n",
                        vector, name));
    return name;
}

}  // namespace frit::codegen
