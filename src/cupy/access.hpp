#pragma once

#include <optional>
#include <string>
#include <vector>

#include "array/ndarray.hpp"
#include "engine/engine.hpp"
#include "frit/cl/argument.hpp"

namespace frit::cupy {

using array::NDArray;

/// The memory of one launch on an engine's own queue, which reads and writes views where they lie.
/// Hold the engine lock. Keep it from `prepare` to the launch; all else may release it.
class Access {
public:
    explicit Access(array::Engine& engine) : engine_(engine) {}

    /// A view of the present elements, which no write changes. Its strides may be others.
    NDArray read(const NDArray& array);
    /// The kernel may change the array's cell in place.
    void write(const NDArray& array);
    /// A copy in C order that the kernel may change, and that `finish` writes to the array.
    NDArray stage(const NDArray& array, DType dtype);
    /// In C order, and not initialised.
    NDArray make(const graph::Dims& shape, DType dtype);

    /// For a kernel with assertions, before `prepare`: the number that a failed one sets.
    void add_failure_flag();
    /// Null without that.
    const NDArray* failure_flag() const { return failure_flag_ ? &*failure_flag_ : nullptr; }

    /// The views of `write`.
    const std::vector<NDArray>& written() const { return written_; }

    /// Computes what is read and written, in one plan.
    void prepare();
    /// The buffer of the whole cell, or null for a view without elements.
    static cl::Argument memory_of(const NDArray& view);
    void finish() const;
    /// With a failure flag it waits for the kernel, and throws if an assertion has failed.
    void check_assertions(const std::string& kernel) const;

private:
    array::Engine& engine_;
    std::vector<NDArray> read_;
    std::vector<NDArray> written_;
    std::vector<std::pair<NDArray, NDArray>> staged_;
    std::optional<NDArray> failure_flag_;
};

/// That of the first array, or else where new arrays go. Throws if they are on several devices.
array::Engine& engine_of(std::span<const array::Input> arguments);

}  // namespace frit::cupy
