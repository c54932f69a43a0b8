#include "codegen/math/library.hpp"

#include <algorithm>
#include <map>

#include "ctext/scanner.hpp"
#include "support/text.hpp"

namespace frit::codegen::math {
namespace {

constexpr std::string_view macros =
#include "codegen/math/macros.cl.inc"
    ;
constexpr std::string_view basics =
#include "codegen/math/basics.cl.inc"
    ;
constexpr std::string_view exponentials =
#include "codegen/math/exponentials.cl.inc"
    ;
constexpr std::string_view logarithms =
#include "codegen/math/logarithms.cl.inc"
    ;
constexpr std::string_view powers =
#include "codegen/math/powers.cl.inc"
    ;
constexpr std::string_view angles =
#include "codegen/math/angles.cl.inc"
    ;

using Definitions = std::map<std::string_view, std::string>;

/// The names that `code` calls or defines, as views into it.
std::vector<std::string_view> functions_in(std::string_view code) {
    std::vector<std::string_view> names;
    ctext::Token last;
    for (const ctext::Token& token : ctext::tokenize(code)) {
        if (last.is_word() && token == "(") names.push_back(last.text);
        last = token;
    }
    return names;
}

void add_definition(Definitions& definitions, std::string_view paragraph) {
    const std::vector<std::string_view> names = functions_in(paragraph);
    if (names.empty()) return;
    const std::size_t start = paragraph.rfind('\n', names[0].data() - paragraph.data()) + 1;
    const std::size_t body = paragraph.find('{', start) + 1;
    // A call would pass wide vectors through memory, and load each constant again.
    definitions[names[0]] = text(
        "__attribute__((overloadable, always_inline))\n"
        "static inline {}\n#pragma OPENCL FP_CONTRACT ON{}\n",
        paragraph.substr(start, body - start), paragraph.substr(body));
}

const Definitions& library() {
    static const Definitions all = [] {
        Definitions definitions;
        for (std::string_view rest : {basics, exponentials, logarithms, powers, angles}) {
            while (!rest.empty()) {
                const std::string_view paragraph = rest.substr(0, rest.find("\n\n"));
                add_definition(definitions, trim(paragraph));
                rest.remove_prefix(std::min(paragraph.size() + 2, rest.size()));
            }
        }
        return definitions;
    }();
    return all;
}

void collect(std::string_view code, std::vector<std::string_view>& needed) {
    for (const std::string_view name : functions_in(code)) {
        const auto found = library().find(name);
        if (found == library().end()) continue;
        const std::string_view definition = found->second;
        if (definition == code || std::ranges::count(needed, definition) > 0) continue;
        collect(definition, needed);
        needed.push_back(definition);
    }
}

}  // namespace

std::string with_own_functions(std::string_view code) {
    std::string result;
    std::size_t copied = 0;
    for (const std::string_view name : functions_in(code)) {
        if (!library().contains(text("own_{}", name))) continue;
        const auto start = static_cast<std::size_t>(name.data() - code.data());
        result.append(code.substr(copied, start - copied)).append("own_");
        copied = start;
    }
    return result.append(code.substr(copied));
}

std::vector<std::string_view> definitions_for(std::string_view code) {
    std::vector<std::string_view> needed;
    collect(code, needed);
    if (!needed.empty()) needed.insert(needed.begin(), macros);
    return needed;
}

}  // namespace frit::codegen::math
