#include "array/function.hpp"

#include <algorithm>

#include "array/storage.hpp"
#include "array/views.hpp"
#include "frit/error.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

using EntryKind = TapeEntry::Kind;

std::vector<Link> links_to(std::span<const Input> inputs) {
    std::vector<Link> links;
    if (!is_any_taped(inputs)) return links;
    links.reserve(inputs.size());
    for (const Input& input : inputs) links.push_back(link_to(input));
    return links;
}

bool has_entries(const std::vector<Link>& links) {
    return std::ranges::any_of(links, [](const Link& link) { return link.entry != nullptr; });
}

}  // namespace

NDArray saved(const NDArray& array) {
    const EngineLock lock;
    return readable(array);
}

Link link_to(const Input& input) {
    const EngineLock lock;
    const NDArray* array = input.array();
    const TapeEntry* entry = array ? array->origin().get() : nullptr;
    if (!entry || !entry->active || !graph::is_inexact(array->dtype())) return {};
    const Layout& seen = array->layout();
    const bool within = seen.size() == 0 || (seen.lowest() >= entry->first &&
                                             seen.highest() < entry->first + entry->size);
    if (entry->kind == EntryKind::refused || (entry->dtype == array->dtype() && within))
        return {array->origin(), seen};
    const char* name = entry->dtype == array->dtype() ? "as_strided" : "a view of another dtype";
    return {std::make_shared<TapeEntry>(EntryKind::refused, name, *array), seen};
}

NDArray recorded_part(const NDArray& array) {
    const EngineLock lock;
    const TapeEntry* entry = array.origin().get();
    return entry ? array.with_layout(entry->dtype, entry->layout) : array;
}

void require_recordable_write(const NDArray& target) {
    if (target.hides_origin())
        throw Error("this view was taken under no_grad, so a write to it cannot be recorded");
    const TapeEntry* entry = target.origin().get();
    if (!entry || entry->kind != EntryKind::leaf || !entry->active) return;
    throw Error(
        "a leaf that requires gradients cannot be written to; do it under frit.no_grad(), or "
        "write to a copy()");
}

Function::Function(std::string_view name, std::span<const Input> inputs)
    : name_(name), inputs_(links_to(inputs)) {}

std::shared_ptr<TapeEntry> Function::entry_for(const NDArray& result, Gradient gradient) {
    auto entry = std::make_shared<TapeEntry>(EntryKind::operation,
                                             gradient.name.empty() ? name_ : gradient.name, result);
    entry->inputs = std::move(inputs_);
    entry->rule = std::move(gradient.rule);
    entry->saves = gradient.saves;
    return entry;
}

NDArray Function::returns(NDArray result, Gradient gradient) {
    if (!graph::is_inexact(result.dtype()) || !has_entries(inputs_)) return result;
    const EngineLock lock;
    if (!gradient.rule) {
        refuse(gradient.name.empty() ? name_ : gradient.name, result);
    } else if (graph::is_complex(result.dtype())) {
        refuse("complex arithmetic", result);
    } else {
        result.set_origin(entry_for(result, std::move(gradient)));
    }
    return result;
}

std::vector<NDArray> Function::returns(std::vector<NDArray> results, Gradient gradient) {
    if (results.size() == 1 || !gradient.rule) {
        for (const NDArray& result : results) returns(result, gradient);
        return results;
    }
    if (results.empty() || !has_entries(inputs_)) return results;
    const EngineLock lock;
    const std::shared_ptr<TapeEntry> all = entry_for(results[0], std::move(gradient));
    for (int i = 0; i < std::ssize(results); ++i) {
        const DType dtype = results[i].dtype();
        if (!graph::is_inexact(dtype)) continue;
        const EntryKind kind = graph::is_complex(dtype) ? EntryKind::refused : EntryKind::output;
        const auto entry = std::make_shared<TapeEntry>(kind, all->name, results[i]);
        entry->inputs = {{all, {}}};
        entry->output = i;
        results[i].set_origin(entry);
    }
    return results;
}

void Function::overwrites(const NDArray& target, bool replaces_all, Gradient gradient) {
    const EngineLock lock;
    const TapeEntry* old = target.origin().get();
    // Such a write changes the elements in a way that has no derivative.
    if (old && old->active && old->dtype != target.dtype()) {
        return target.set_origin(std::make_shared<TapeEntry>(
            EntryKind::refused, "a write through a view of another dtype", target));
    }
    const NDArray alias = target.detached();
    const NDArray written =
        replaces_all ? alias : alias.view(Layout::dense({storage_size(target)}));
    target.set_origin(returns(written, std::move(gradient)).origin());
}

// If several operations in a chain have no gradient, the error names the first.
void Function::refuse(std::string_view name, const NDArray& result) const {
    if (inputs_.empty()) return;
    const EngineLock lock;
    const TapeEntry* old = result.origin().get();
    if (old ? old->kind == EntryKind::leaf && old->active
            : !graph::is_inexact(result.dtype()) || !has_entries(inputs_)) {
        return;
    }
    for (const Link& link : inputs_) {
        if (link.entry && link.entry->kind == EntryKind::refused) name = link.entry->name;
    }
    result.set_origin(std::make_shared<TapeEntry>(EntryKind::refused, name, result));
}

}  // namespace frit::array
