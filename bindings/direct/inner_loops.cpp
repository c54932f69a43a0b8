#include "direct/inner_loops.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "direct/direct.hpp"
#include "direct/loop_calls.hpp"
#include "direct/spares.hpp"
#include "errors.hpp"
#include "placement/costs.hpp"

namespace frit::python {
namespace {

constexpr npy_intp most_written_in_place = 512;
constexpr std::int64_t most_terms = 1 << 15;
constexpr int no_type = -1;

// False if NumPy must compute it again, to warn or to raise. For short work that is also the
// cheapest answer to a flag that was raised earlier.
bool run(const InnerLoop& loop, char** data, const npy_intp* extents, const npy_intp* strides,
         std::span<PyObject* const> held = {}) {
    if (extents[0] > most_written_in_place) clear_float_errors();
    {
        const OtherThreadsRun meanwhile(held, !held.empty());
        loop.function(data, extents, strides, loop.data);
    }
    if (PyErr_Occurred()) throw nb::python_error();
    if (std::fetestexcept(float_errors) == 0) return true;
    std::feclearexcept(float_errors);
    return false;
}

struct LoopOperands {
    bool add_arrays(std::span<PyObject* const> operands) {
        for (std::size_t place = 0; place < operands.size(); ++place) {
            PyArrayObject* host = plain_array(operands[place], true);
            if (!host) continue;
            const bool is_line = PyArray_NDIM(host) == 1 || PyArray_IS_C_CONTIGUOUS(host);
            if (!is_line ||
                (model && (PyArray_TYPE(host) != type || !have_same_shape(model, host))))
                return false;
            model = host;
            type = PyArray_TYPE(host);
            data[place] = PyArray_BYTES(host);
            strides[place] =
                PyArray_NDIM(host) == 1 ? PyArray_STRIDE(host, 0) : PyArray_ITEMSIZE(host);
            // NumPy turns a reversed operand round, and a loop's last bits can depend on the
            // stride.
            if (strides[place] <= 0 && element_count(host) > 0) return false;
        }
        if (model) count = element_count(model);
        if (count == 1) strides = {};
        return true;
    }

    bool add_numbers(std::span<PyObject* const> operands) {
        if (!model && std::ranges::any_of(operands, is_float64)) type = NPY_DOUBLE;
        for (std::size_t place = 0; place < operands.size(); ++place) {
            if (data[place]) continue;
            if (!convert_number(operands[place], type, numbers[place])) return false;
            data[place] = reinterpret_cast<char*>(&numbers[place]);
        }
        return true;
    }

    bool run_into(const InnerLoop& loop, std::size_t place, void* target, npy_intp stride) {
        data[place] = static_cast<char*>(target);
        strides[place] = count == 1 ? 0 : stride;
        return count == 0 || run(loop, data.data(), &count, strides.data(), held);
    }

    std::array<Element, 2> numbers{};
    std::array<char*, 3> data{};
    std::array<npy_intp, 3> strides{};
    PyArrayObject* model = nullptr;
    int type = no_type;
    npy_intp count = 1;
    std::span<PyObject* const> held;  ///< the operands, if other threads may run meanwhile
};

// Through a buffer, since the operands may overlap, and NumPy may have to start again.
nb::object run_in_place(const InnerLoop& loop, LoopOperands& given, std::size_t arity,
                        PyObject* target) {
    PyArrayObject* host = plain_array(target);
    if (!host || !is_plainly_writeable(host) || loop.result->type_num != given.type ||
        given.count > most_written_in_place) {
        return {};
    }
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the loop fills it
    std::array<char, most_written_in_place * sizeof(double)> buffer alignas(Element);
    const npy_intp size = PyArray_ITEMSIZE(host);
    const npy_intp stride = given.strides[0];
    if (!given.run_into(loop, arity, buffer.data(), size)) return {};
    array_object(target)->storage->note_host_write();
    const npy_intp run = stride == size ? given.count : 1;
    for (npy_intp i = 0; i < given.count; i += run)
        std::memcpy(PyArray_BYTES(host) + i * stride, buffer.data() + i * size, run * size);
    return nb::borrow(target);
}

}  // namespace

InnerLoops inner_loops_of(nb::handle ufunc) {
    const auto& real = *reinterpret_cast<PyUFuncObject*>(ufunc.ptr());
    InnerLoops loops;
    if (real.nout != 1 || real.nin > 2 || !real.functions) return loops;
    loops.arity = real.nin;
    for (int row = real.ntypes - 1; row >= 0; --row) {
        const std::span types(real.types + static_cast<std::ptrdiff_t>(row) * real.nargs,
                              real.nargs);
        if (types.front() != types[real.nin - 1] || std::ranges::max(types) > NPY_CDOUBLE ||
            std::ranges::count(types, NPY_LONGDOUBLE) > 0)
            continue;
        loops.by_type[types.front()] = {real.functions[row], real.data ? real.data[row] : nullptr,
                                        PyArray_DescrFromType(types.back())};
    }
    return loops;
}

nb::object run_inner_loop(const Routine& routine, const Call& call, bool at_any_size) {
    std::span<PyObject* const> operands = call.values;
    // The loops of `**` are those of `square`.
    if (routine.is_power && routine.is_operator) {
        if (plain_integer(operands[1]) != 2) return {};
        operands = operands.first(1);
    }
    LoopOperands given;
    if (operands.size() != routine.loops.arity || !given.add_arrays(operands) ||
        !given.add_numbers(operands))
        return {};
    const InnerLoop& loop = routine.loops.by_type[given.type];
    if (!loop.function) return {};
    if (!given.model) {
        Element value{};
        if (!given.run_into(loop, operands.size(), &value, 0)) return {};
        return new_numpy_scalar(loop.result, &value);
    }
    if (routine.access == Access::writes)
        return run_in_place(loop, given, operands.size(), operands[0]);
    const Extent extent{given.count, static_cast<int>(PyArray_ITEMSIZE(given.model))};
    if (given.count > most_written_in_place && !at_any_size && !is_small(routine, call, extent))
        return {};
    if (at_any_size) given.held = operands;
    nb::object result =
        new_host_array(loop.result, PyArray_NDIM(given.model), PyArray_DIMS(given.model));
    const bool is_done =
        given.run_into(loop, operands.size(), elements_of(result), PyDataType_ELSIZE(loop.result));
    return is_done ? std::move(result) : nb::object();
}

// As NumPy does, a sum starts from zero and the others from the first element.
nb::object run_reduction_loop(const Routine& routine, PyArrayObject* host) {
    const int type = PyArray_TYPE(host);
    const InnerLoop& loop = routine.loops.by_type[type];
    const npy_intp size = PyArray_ITEMSIZE(host);
    const npy_intp stride = PyArray_NDIM(host) == 1 ? PyArray_STRIDE(host, 0) : size;
    const bool keeps_dtype = !routine.sums || type == NPY_LONG || type >= NPY_FLOAT;
    npy_intp count = element_count(host);
    if (!loop.function || loop.result->type_num != type || !keeps_dtype || count < 1 ||
        count > most_direct_elements || stride <= 0 ||
        (PyArray_NDIM(host) > 1 && !PyArray_IS_C_CONTIGUOUS(host))) {
        return {};
    }
    Element result{};
    std::array data{reinterpret_cast<char*>(&result), PyArray_BYTES(host),
                    reinterpret_cast<char*>(&result)};
    if (!routine.sums) {
        std::memcpy(&result, std::exchange(data[1], data[1] + stride), size);
        --count;
    }
    const std::array<npy_intp, 3> strides{0, stride, 0};
    if (count > 0 && !run(loop, data.data(), &count, strides.data())) return {};
    // The sign of a zero or a NaN can depend on more than that.
    const double value = type == NPY_DOUBLE  ? result.float64
                         : type == NPY_FLOAT ? result.float32
                                             : 1;
    return value != 0 && !std::isnan(value) ? new_numpy_scalar(loop.result, &result) : nb::object();
}

// A vector is a matrix whose other axis has one element and no stride, as NumPy passes it.
nb::object run_product_loop(const Routine& routine, const Call& call) {
    PyArrayObject* left = call.values.size() == 2 ? plain_array(call.values[0]) : nullptr;
    PyArrayObject* right = left ? plain_array(call.values[1]) : nullptr;
    if (!right || PyArray_TYPE(left) != PyArray_TYPE(right) || PyArray_NDIM(left) > 2 ||
        PyArray_NDIM(right) > 2)
        return {};
    const InnerLoop& loop = routine.loops.by_type[PyArray_TYPE(left)];
    const bool has_rows = PyArray_NDIM(left) == 2;
    const bool has_columns = PyArray_NDIM(right) == 2;
    const npy_intp rows = has_rows ? PyArray_DIM(left, 0) : 1;
    const npy_intp depth = PyArray_DIM(right, 0);
    const npy_intp columns = has_columns ? PyArray_DIM(right, 1) : 1;
    const npy_intp least =
        std::min({has_rows ? rows : 2, has_rows || has_columns ? depth : depth + 1,
                  has_columns ? columns : 2});
    if (!loop.function || PyArray_DIM(left, has_rows) != depth || least < 2 ||
        std::max({rows, depth, columns}) > most_terms || rows * depth * columns > most_terms) {
        return {};
    }
    const std::array shape{has_rows ? rows : columns, columns};
    nb::object result = has_rows || has_columns
                            ? new_host_array(loop.result, has_rows + has_columns, shape.data())
                            : nb::object();
    Element sum{};
    const npy_intp size = PyArray_ITEMSIZE(left);
    std::array data{PyArray_BYTES(left), PyArray_BYTES(right),
                    result ? elements_of(result) : reinterpret_cast<char*>(&sum)};
    const std::array<npy_intp, 4> extents{1, rows, depth, columns};
    const std::array<npy_intp, 9> strides{0,
                                          0,
                                          0,
                                          has_rows ? PyArray_STRIDE(left, 0) : 0,
                                          PyArray_STRIDE(left, has_rows),
                                          PyArray_STRIDE(right, 0),
                                          has_columns ? PyArray_STRIDE(right, 1) : 0,
                                          has_rows ? columns * size : 0,
                                          has_columns ? size : 0};
    if (!run(loop, data.data(), extents.data(), strides.data())) return {};
    return result ? std::move(result) : new_numpy_scalar(loop.result, &sum);
}

}  // namespace frit::python
