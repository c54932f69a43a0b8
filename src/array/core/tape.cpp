#include "array/core/tape.hpp"

#include <atomic>
#include <iterator>

#include "support/lock.hpp"

namespace frit::array {
namespace {

thread_local bool recording = true;
thread_local std::shared_ptr<const Hook> scoped_hook;
std::atomic<std::uint64_t> entries_made = 0;

}  // namespace

bool is_recording() { return recording; }

void set_recording(bool on) { recording = on; }

HookScope::HookScope(Hook hook)
    : outer_(std::exchange(scoped_hook, std::make_shared<const Hook>(std::move(hook)))) {}

HookScope::~HookScope() { scoped_hook = std::move(outer_); }

TapeEntry::TapeEntry(Kind what, std::string_view operation, const NDArray& result)
    : kind(what),
      name(operation),
      sequence(++entries_made),
      engine(result.engine()),
      dtype(result.dtype()),
      layout(result.layout()),
      after_backward(what == Kind::leaf ? nullptr : scoped_hook) {
    if (layout.size() == 0) return;
    first = layout.lowest();
    size = layout.highest() - first + 1;
}

// A long chain would overflow the stack if each entry freed the next.
TapeEntry::~TapeEntry() {
    for (std::vector<Link> open = std::move(inputs); !open.empty();) {
        const std::shared_ptr<TapeEntry> entry = std::move(open.back().entry);
        open.pop_back();
        if (entry.use_count() != 1) continue;
        std::ranges::move(entry->inputs, std::back_inserter(open));
        entry->inputs.clear();
    }
}

}  // namespace frit::array
