#include "cuda/shared_memory.hpp"

#include <algorithm>

#include "cuda/language/declarator.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

constexpr const char* dynamic_pointer = "frit_shared";
constexpr int most_owners = 64;
constexpr int longest_declaration = 256;

}  // namespace

void Calls::add(const Tokens& function, int open) {
    for (int at = open; at < function.size(); ++at) {
        if (function[at + 1] == "(") callers_.emplace(function[at].text, function[open - 1].text);
    }
}

std::set<std::string> Calls::reaching(const std::string& name) const {
    std::set<std::string> all{name};
    for (std::vector open{name}; !open.empty();) {
        auto [at, end] = callers_.equal_range(open.back());
        for (open.pop_back(); at != end; ++at) {
            if (all.insert(at->second).second) open.push_back(at->second);
        }
    }
    return all;
}

void SharedMemory::add_declaration(Tokens at_file_scope) {
    if (at_file_scope.size() > longest_declaration) {
        at_file_scope.refuse(0, "so long a declaration of `__shared__` memory");
    }
    for (const Declarator& each : Declarator::all_at(at_file_scope, 0)) {
        names_[at_file_scope[each.name].text] = declarations_.size();
    }
    declarations_.push_back(std::move(at_file_scope));
}

Tokens SharedMemory::with_declarations(const Tokens& function, int open, bool is_kernel) const {
    std::set<std::size_t> used;
    std::set<std::string> hidden;
    const int body = function.find(open, "{ ;");
    for (int at = open; at < function.size(); ++at) {
        const std::string& name = function[at].text;
        const auto found = names_.find(name);
        if (found == names_.end() || function[at - 1].is_among(". ->")) continue;
        if (at < body) hidden.insert(name);
        if (hidden.contains(name)) continue;
        const Tokens& declaration = declarations_[found->second];
        if (!is_kernel && !declaration.has(0, declaration.size(), "extern")) {
            function.refuse(at, text("the `__shared__` `{}` of file scope outside a kernel", name));
        }
        used.insert(found->second);
    }
    std::vector<Token> all = function.range(0, body + 1);
    for (const std::size_t index : used) {
        for (Token& token : declarations_[index].range(0, longest_declaration)) {
            token.before = " ";
            if (token != "__device__") all.push_back(std::move(token));
        }
    }
    for (int at = std::min(body + 1, function.size() - 1); at < function.size(); ++at) {
        all.push_back(function[at]);
    }
    return {function.label(), std::move(all)};
}

std::string SharedMemory::add_function(const Tokens& function, int open, const Calls& calls) {
    std::set<std::string> wanted;
    const std::string own = text("frit_memory{}", structs_.size());
    for (int at = open; at < function.size(); ++at) {
        if (function[at] != "__shared__") continue;
        const bool is_dynamic = function.has(at - 3, at + 2, "extern");
        wanted.insert(is_dynamic ? dynamic_pointer : own);
    }
    if (wanted.empty()) return "";
    if (++owners_ > most_owners) function.refuse(0, "`__shared__` in more than 64 functions");
    for (const std::string& name : calls.reaching(function[open - 1].text)) {
        pointers_[name].insert(wanted.begin(), wanted.end());
    }
    return wanted.contains(own) ? structs_.emplace_back(own) : "";
}

void SharedMemory::hand_down(Tokens& function, int open, bool is_kernel) const {
    for (int at = is_kernel ? open : open - 1; at < function.size(); ++at) {
        const auto found = pointers_.find(function[at].text);
        if (found == pointers_.end() || function[at + 1] != "(") continue;
        const int close = function.closing(at + 1);
        if (close == at + 3 && function[at + 2] == "void") function[at + 2].text.clear();
        const char* comma = close == at + 2 || function[close - 1].text.empty() ? "" : ", ";
        for (const std::string& name : found->second) {
            const std::string type =
                name == dynamic_pointer ? "__local ulong2 *" : text("__local struct {} *", name);
            function[close].before += comma + (at < open ? type : "") + name;
            comma = ", ";
        }
    }
}

bool SharedMemory::needs_dynamic_memory(const std::string& function) const {
    return pointers_.contains(function) && pointers_.at(function).contains(dynamic_pointer);
}

std::string SharedMemory::variables(const std::string& kernel) const {
    std::string all;
    if (!pointers_.contains(kernel)) return all;
    for (const std::string& name : pointers_.at(kernel)) {
        if (name != dynamic_pointer) all += text(" __local struct {0} {0}[1];", name);
    }
    return all;
}

std::string SharedMemory::struct_names() const {
    std::string all;
    for (const std::string& name : structs_) all += text("struct {};\n", name);
    return all;
}

}  // namespace frit::cuda
