#pragma once

#include <cstdint>

// The parts of DLPack's C interface, version 1.2, through which tensors are read and made. That
// interface is stable, so nothing has to be compiled against PyTorch.
namespace frit::python::dlpack {

// NOLINTNEXTLINE(performance-enum-size): the interface has 32 bits
enum class Device : std::int32_t { none = 0, cpu = 1, extension = 12 };

enum class Code : std::uint8_t {
    signed_integer = 0,
    unsigned_integer = 1,
    floating = 2,
    bfloat = 4,
    complex = 5,
    boolean = 6,
};

struct Tensor {
    void* data;
    Device device;
    std::int32_t device_index;
    std::int32_t rank;
    Code code;
    std::uint8_t bits;
    std::uint16_t lanes;
    std::int64_t* shape;
    std::int64_t* strides;
    std::uint64_t byte_offset;
};

struct Version {
    std::uint32_t major;
    std::uint32_t minor;
};

struct Managed {
    Version version;
    void* context;
    void (*deleter)(Managed*);
    std::uint64_t flags;
    Tensor tensor;
};

/// A function returns 0, or sets Python's error.
struct Exchange {
    Version version;
    const Exchange* earlier;
    void* allocate;
    void* managed_from_object;
    int (*object_from_managed)(Managed*, void** object);
    int (*tensor_from_object)(void* object, Tensor*);
};

}  // namespace frit::python::dlpack
