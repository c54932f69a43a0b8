#pragma once

#include <cfenv>
#include <cmath>

#include "errors.hpp"
#include "placement/routine.hpp"

// What all calls of a ufunc's inner loop need.
namespace frit::python {

inline constexpr int float_errors = FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID;

inline void clear_float_errors() {
    if (std::fetestexcept(float_errors) != 0) std::feclearexcept(float_errors);
}

union Element {
    std::array<double, 2> complex128;
    double float64;
    float float32;
    long int64;
};

/// As a weak number meets an array of that type. False if NumPy must do it.
inline bool convert_number(PyObject* number, int type, Element& element) {
    if (type == NPY_CDOUBLE) {
        if (!PyComplex_CheckExact(number) && !Py_IS_TYPE(number, &PyCDoubleArrType_Type)) {
            Element real{};
            const bool is_real = convert_number(number, NPY_DOUBLE, real);
            element.complex128 = {real.float64, 0};
            return is_real;
        }
        const Py_complex value = reinterpret_cast<PyComplexObject*>(number)->cval;
        element.complex128 = {value.real, value.imag};
        return true;
    }
    if (PyFloat_CheckExact(number) || (type == NPY_DOUBLE && is_float64(number))) {
        element.float64 = PyFloat_AS_DOUBLE(number);
    } else if (const std::optional<long> integer = plain_integer(number)) {
        element.int64 = *integer;
        if (type == NPY_LONG) return true;
        element.float64 = static_cast<double>(element.int64);
    } else {
        return false;
    }
    if (type != NPY_FLOAT) return type == NPY_DOUBLE;
    const double size = std::abs(element.float64);
    const bool fits = size == 0 || (size >= std::numeric_limits<float>::min() &&
                                    size <= std::numeric_limits<float>::max());
    if (fits) element.float32 = static_cast<float>(element.float64);
    return fits;
}

/// While it lives other threads may run, and the operands' memory stays on the host. Their NumPy
/// objects may go.
class OtherThreadsRun {
public:
    OtherThreadsRun(std::span<PyObject* const> operands, bool is_wanted) {
        if (!is_wanted) return;
        for (std::size_t place = 0; place < operands.size(); ++place) {
            const Array* own = array_object(operands[place]);
            owners_[place] = nb::borrow(own ? own->storage->owner() : operands[place]);
        }
        state_ = PyEval_SaveThread();
    }
    ~OtherThreadsRun() {
        if (state_) or_sleep_for_good([this] { PyEval_RestoreThread(state_); });
    }
    OtherThreadsRun(const OtherThreadsRun&) = delete;
    OtherThreadsRun& operator=(const OtherThreadsRun&) = delete;

private:
    std::array<nb::object, 2> owners_;
    PyThreadState* state_ = nullptr;
};

}  // namespace frit::python
