#pragma once

#include <cstddef>
#include <list>

#include "frit/cl/commands.hpp"

namespace frit::runtime {

/// Copies between ordinary host memory and the device, through a few pinned pages, so that the
/// host fills or empties one page while the device works on the next. Hold the engine lock; it is
/// released while waiting.
class Staging {
public:
    explicit Staging(const cl::Queue& queue);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;

    /// Returns when `source` may change, which can be before the device has the data.
    void upload(const cl::Buffer& target, const void* source, std::size_t size);

    /// Returns when `target` holds the data.
    void download(const cl::Buffer& source, std::size_t offset, void* target, std::size_t size);

private:
    struct Page {
        cl::Mapping mapping;
        std::size_t used = 0;
        cl::Event last_use;
    };
    class Lease;

    void add_page();

    const cl::Queue& queue_;
    bool shares_host_memory_;  ///< then a large copy gains nothing from a page
    std::size_t page_count_ = 0;
    std::list<Page> pages_;  ///< those that no thread is using, least recently used first
};

}  // namespace frit::runtime
