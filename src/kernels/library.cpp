#include "kernels/library.hpp"

#include <bit>

#include "kernels/launches.hpp"

namespace frit::kernels {

const cl::GeneratedKernel& Library::load(std::string_view source, const std::string& preamble,
                                         const char* name) {
    const WrittenKernel kernel{source, preamble, name};
    std::string key = kernel.key(*this);
    if (const auto known = loaded_.find(key); known != loaded_.end()) return known->second;
    cl::GeneratedKernel built = runtime_.build({kernel.source_for(*this)}).at(0);
    if (!confirm_group_size([&] { return built.largest_group(runtime_.device()); }))
        return load(source, preamble, name);
    return loaded_.emplace(std::move(key), std::move(built)).first->second;
}

bool Library::confirm_group_size(const std::function<std::size_t()>& limit_of_kernel) {
    if (is_cpu() || !target_.must_ask_kernels(group_size())) return true;
    const std::size_t limit = limit_of_kernel();
    if (limit == 0 || std::cmp_greater_equal(limit, group_size())) return true;
    group_limit_ = static_cast<int>(std::bit_floor(limit));
    return false;
}

void Library::launch_units(const cl::GeneratedKernel& kernel, std::int64_t units, std::int64_t cost,
                           std::int64_t bytes) {
    const std::int64_t share = share_of(units, cost);
    kernel.set_number(0, units, sizeof units);
    kernel.set_number(1, share, sizeof share);
    const cl::Range range = range_of_units(units, share);
    runtime_.launch(kernel, range.global, range.local, bytes);
    runtime_.submit();
}

}  // namespace frit::kernels
