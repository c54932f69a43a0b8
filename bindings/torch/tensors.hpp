#pragma once

#include <optional>

#include "array/core/ndarray.hpp"
#include "bindings.hpp"
#include "torch/dlpack.hpp"

// A tensor on the device is an ordinary one, whose storage has a made-up address. That address
// names a cell and a byte in it, so PyTorch's own code for views gives the right aliases. No memory
// is ever there. The cell lives until PyTorch frees the storage.
namespace frit::python::torch {

using array::NDArray;

/// `exchange` is the capsule of DLPack's functions that PyTorch's tensor class has.
void use_exchange(nb::handle exchange);

/// What PyTorch says of a strided tensor on any device.
class Described {
public:
    explicit Described(nb::handle tensor);

    bool is_on_device() const { return raw_.device == dlpack::Device::extension; }
    bool is_on_cpu() const { return raw_.device == dlpack::Device::cpu; }
    DType dtype() const { return dtype_; }
    /// It starts at `address`.
    graph::Layout layout() const;
    std::byte* address() const { return static_cast<std::byte*>(raw_.data) + raw_.byte_offset; }

    /// The view of a tensor on the device.
    NDArray array() const;

private:
    dlpack::Tensor raw_{};
    DType dtype_;
};

/// `array` must span a cell of its own, from the start and with no negative stride.
nb::object new_tensor(const NDArray& array);

/// PyTorch conjugates and negates lazily, with flags on a view. This applies those of the tensor,
/// which turns its stored values into those that it shows, and back.
NDArray with_flags_of(nb::handle tensor, NDArray values);

/// A copy of a tensor of the CPU.
NDArray uploaded(nb::handle tensor);
/// `target.copy_(source)`, where at least one is on the device.
void copy_tensor(nb::handle target, nb::handle source);

}  // namespace frit::python::torch
