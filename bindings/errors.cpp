#include "errors.hpp"

#include <cstring>
#include <thread>

#include "frit/cl/error.hpp"
#include "front.hpp"
#include "support/lock.hpp"

namespace frit::python {
namespace {

front::Entry& class_for(const cl::Error& error) {
    if (dynamic_cast<const cl::ArgumentOverflow*>(&error)) return front::cl_overflow_error;
    if (dynamic_cast<const cl::ArgumentError*>(&error)) return front::cl_argument_error;
    if (error.status() == CL_MEM_OBJECT_ALLOCATION_FAILURE) return front::cl_memory_error;
    if (error.routine() == "clBuildProgram") return front::cl_runtime_error;
    return error.status() <= CL_INVALID_VALUE ? front::cl_logic_error : front::cl_runtime_error;
}

void set_cl_error(const cl::Error& error) {
    const nb::handle type = class_for(error).get();
    const auto size = static_cast<Py_ssize_t>(std::strlen(error.what()));
    const nb::object raised = type(checked(PyUnicode_DecodeUTF8(error.what(), size, "replace")));
    raised.attr("code") = error.status();
    raised.attr("routine") = error.routine().c_str();
    PyErr_SetObject(type.ptr(), raised.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Unsupported&) {
        PyErr_SetString(unsupported_type().ptr(),
                        "Frit does not support the type of this argument");
    } catch (const cl::Error& error) {
        set_cl_error(error);
    } catch (const AxisError& error) {
        PyErr_SetString(nb::module_::import_("numpy.exceptions").attr("AxisError").ptr(),
                        error.what());
    } catch (const IndexError& error) {
        PyErr_SetString(PyExc_IndexError, error.what());
    } catch (const ValueError& error) {
        PyErr_SetString(PyExc_ValueError, error.what());
    } catch (const NoFloat64& error) {
        PyErr_SetString(no_float64_type().ptr(), error.what());
    } catch (const TypeError& error) {
        PyErr_SetString(PyExc_TypeError, error.what());
    } catch (const OverflowError& error) {
        PyErr_SetString(PyExc_OverflowError, error.what());
    } catch (const MemoryError& error) {
        PyErr_SetString(PyExc_MemoryError, error.what());
    }
}

void* release_gil() { return PyGILState_Check() ? PyEval_SaveThread() : nullptr; }

void reacquire_gil(void* state) {
    or_sleep_for_good([&] { PyEval_RestoreThread(static_cast<PyThreadState*>(state)); });
}

void check_signals() {
    if (!Py_IsInitialized()) return;
    const PyGILState_STATE state = or_sleep_for_good(PyGILState_Ensure);
    std::exception_ptr raised;
    if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nb::python_error());
    PyGILState_Release(state);
    if (raised) std::rethrow_exception(raised);
}

bool peek_at_interrupt() {
    if (!Py_IsInitialized() || !PyGILState_Check() || !PyOS_InterruptOccurred()) return false;
    PyErr_SetInterrupt();
    return true;
}

}  // namespace

void bind_errors() {
    nb::register_exception_translator(translate);
    set_host_hooks({release_gil, reacquire_gil, check_signals, peek_at_interrupt});
}

void sleep_for_good() {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

void set_python_error() noexcept {
    if (!std::current_exception())
        sleep_for_good();  // it is no C++ exception, but the thread's end
    try {
        translate(std::current_exception(), nullptr);
    } catch (nb::python_error& error) {
        error.restore();
    } catch (const nb::builtin_exception& error) {  // the slots throw only these two
        const bool is_buffer = error.type() == nb::exception_type::buffer_error;
        PyErr_SetString(is_buffer ? PyExc_BufferError : PyExc_AttributeError, error.what());
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const std::exception& error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
    }
}

nb::handle unsupported_type() {
    static const nb::handle type =
        PyErr_NewException("frit._core.Unsupported", PyExc_TypeError, nullptr);
    return type;
}

nb::handle no_float64_type() {
    static const nb::handle type =
        PyErr_NewException("frit._core.NoFloat64", PyExc_TypeError, nullptr);
    return type;
}

}  // namespace frit::python
