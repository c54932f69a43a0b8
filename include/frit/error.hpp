#pragma once

#include <stdexcept>

namespace frit {

/// The base of everything that Frit throws. Python sees the built-in exception of the same name.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class ValueError : public Error {
public:
    using Error::Error;
};

class TypeError : public Error {
public:
    using Error::Error;
};

/// The work needs float64, which the device lacks.
class NoFloat64 : public TypeError {
public:
    using TypeError::TypeError;
};

class IndexError : public Error {
public:
    using Error::Error;
};

class AxisError : public IndexError {
public:
    using IndexError::IndexError;
};

class OverflowError : public Error {
public:
    using Error::Error;
};

class MemoryError : public Error {
public:
    using Error::Error;
};

/// There is no usable device, or its driver refused a call. Python sees a `RuntimeError`.
class DeviceError : public Error {
public:
    using Error::Error;
};

}  // namespace frit
