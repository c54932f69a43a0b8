#pragma once

#include <optional>
#include <string>
#include <vector>

#include "array/core/ndarray.hpp"
#include "engine/engine.hpp"
#include "frit/cl/argument.hpp"

namespace frit::cupy {

using array::NDArray;

/// Prepares the arrays of one launch on an engine's own queue, so that the kernel reads and writes
/// views in place. Hold the engine lock, and do not release it between `prepare` and the launch.
/// Every other call may release it.
class Access {
public:
    explicit Access(array::Engine& engine) : engine_(engine) {}

    /// Returns a view of the array's present elements, which no write changes. Its strides may
    /// differ from the array's.
    NDArray read(const NDArray& array);
    /// Declares that the kernel may change the array in place.
    void write(const NDArray& array);
    /// Returns a copy in C order that the kernel may change, and that `finish` writes back to the
    /// array.
    NDArray stage(const NDArray& array, DType dtype);
    /// Returns a new array in C order, which is not initialised.
    NDArray make(const graph::Dims& shape, DType dtype);

    /// Adds the number that a failed assertion sets. Call this before `prepare`.
    void add_failure_flag();
    /// Null unless `add_failure_flag` has been called.
    const NDArray* failure_flag() const { return failure_flag_ ? &*failure_flag_ : nullptr; }

    /// The views that were passed to `write`.
    const std::vector<NDArray>& written() const { return written_; }

    /// Computes what is read and written, in one plan.
    void prepare();
    /// The buffer of the whole cell, or null for a view without elements.
    static cl::Argument memory_of(const NDArray& view);
    void finish() const;
    /// If there is a failure flag, waits for the kernel and throws if an assertion has failed.
    void check_assertions(const std::string& kernel) const;

private:
    array::Engine& engine_;
    std::vector<NDArray> read_;
    std::vector<NDArray> written_;
    std::vector<std::pair<NDArray, NDArray>> staged_;
    std::optional<NDArray> failure_flag_;
};

/// The engine of the first array, or else the one that new arrays go to. Throws if the arrays are
/// on several devices.
array::Engine& engine_of(std::span<const array::Input> arguments);

}  // namespace frit::cupy
