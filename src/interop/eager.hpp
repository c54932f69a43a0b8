#pragma once

#include <optional>
#include <vector>

#include "array/core/ndarray.hpp"
#include "engine/engine.hpp"
#include "frit/cl/svm.hpp"

namespace frit::array {

/// Elements in memory that a user holds. A region without elements needs no memory.
struct Region {
    /// A contiguous region with the shape, dtype and memory order of `array`, and no memory yet.
    static Region like(const NDArray& array);
    static Layout in_bytes(Layout layout, std::int64_t itemsize);
    /// A contiguous layout in bytes, whose axes are in the memory order `order`.
    static Layout dense(const Dims& shape, const Dims& order, std::int64_t itemsize);

    std::int64_t bytes() const { return layout.size() * itemsize; }
    /// Whether the region is contiguous, with its axes in the memory order `order`.
    bool lies_in(const Dims& order) const;
    /// The layout that counts elements. Throws if they do not lie at multiples of their size.
    Layout in_elements() const;
    /// Throws if it reaches outside memory of that size.
    void check_within(std::size_t size) const;

    cl::Buffer buffer;
    cl::Svm shared;  ///< in place of `buffer`
    Layout layout;   ///< it counts bytes
    std::int64_t itemsize = 1;
    std::optional<DType> dtype;  ///< none for vectors and structs
};

/// One operation on regions, which is enqueued at once. The input regions are read as arrays of the
/// engine of a user's queue, and the results are computed into regions. Each call takes the engine
/// lock.
class EagerOperation {
public:
    explicit EagerOperation(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}
    ~EagerOperation();
    EagerOperation(const EagerOperation&) = delete;
    EagerOperation& operator=(const EagerOperation&) = delete;

    Engine& engine() const { return *engine_; }

    void wait_for(const cl::Event& event) const;
    /// The elements of vectors and structs are unsigned integers along one more axis.
    NDArray read(const Region& source);
    /// Returns an array that only `scatter` may write to, which it does in place. Call this before
    /// any `read`.
    NDArray lend_for_scatter(const Region& target);
    /// Returns the buffer for a kernel of the caller's; it is empty if the region has no memory.
    cl::Buffer use(const Region& region, bool writes);

    /// Returns new memory, which is reused once its buffer is freed. Whoever uses it on another
    /// queue must wait for the event from `finish`.
    cl::Buffer allocate(std::int64_t bytes) const;
    /// Computes `result` into memory like that from `allocate`, and keeps its memory order.
    Region take(NDArray result) const;
    /// Like `assign`. `is_elementwise` promises that each element depends only on the elements at
    /// the same position in the regions that were read.
    void write(const Region& target, NDArray source, bool is_elementwise = false);

    /// Enqueues the scatters. The event ends after all the work of the operation.
    cl::Event finish();

private:
    struct Loan {
        bool overlaps(const Loan& other) const;

        cl::Buffer buffer;
        cl::Owner shared;
        graph::Handle value;  ///< while it has this name, no plan writes to it
        const void* memory = nullptr;
        Layout place;  ///< in bytes of `memory`
        std::int64_t itemsize = 0;
        std::optional<NDArray> scattered_to = {};  ///< which `finish` computes
    };

    Loan& borrow(const Region& region, bool writes);
    NDArray stored_copy(const NDArray& array) const;
    cl::Buffer lease(runtime::Block block, std::int64_t bytes) const;

    std::shared_ptr<Engine> engine_;
    std::vector<Loan> loans_;
};

}  // namespace frit::array
