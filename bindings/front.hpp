#pragma once

#include "bindings.hpp"

// Everything that C++ needs from Python. Each entry has the name of the function in
// python/frit/_front.py that supplies it, which also gives its type and purpose.
namespace frit::python::front {

/// An object of the Python front. It is imported at its first use, and then kept for as long as
/// the process lasts. Hold the GIL.
class Entry {
public:
    explicit constexpr Entry(const char* name) noexcept : name_(name) {}

    nb::handle get() { return object_ ? object_ : resolve(); }

    template <class... Arguments>
    nb::object operator()(Arguments&&... arguments) {
        return get()(std::forward<Arguments>(arguments)...);
    }

private:
    PyObject* resolve();

    const char* name_;
    PyObject* object_ = nullptr;
};

// Arrays.
inline Entry flags_class{"flags_class"};
inline Entry flat_class{"flat_class"};
inline Entry as_shown{"as_shown"};
inline Entry resized{"resized"};
inline Entry unpickle_array{"unpickle_array"};
inline Entry count_references{"count_references"};

// NumPy's functions, and the fallback to them.
inline Entry known_functions{"known_functions"};
inline Entry function_for{"function_for"};
inline Entry is_dask_probe{"is_dask_probe"};
inline Entry announce_fallback{"announce_fallback"};
inline Entry without_gradient{"without_gradient"};

// frit.cupy
inline Entry cupy_get{"cupy_get"};
inline Entry cupy_set{"cupy_set"};
inline Entry cupy_reduced_view{"cupy_reduced_view"};
inline Entry cupy_device_class{"cupy_device_class"};
inline Entry unpickle_cupy_array{"unpickle_cupy_array"};

// frit.cl
inline Entry constant_class{"constant_class"};
inline Entry name_version_class{"name_version_class"};
inline Entry start_event_callbacks{"start_event_callbacks"};
inline Entry capture_call{"capture_call"};
inline Entry eager_array_class{"eager_array_class"};
inline Entry operate_on_vectors{"operate_on_vectors"};

// The exceptions and warnings of frit.cl.
inline Entry cl_argument_error{"cl_argument_error"};
inline Entry cl_overflow_error{"cl_overflow_error"};
inline Entry cl_logic_error{"cl_logic_error"};
inline Entry cl_memory_error{"cl_memory_error"};
inline Entry cl_runtime_error{"cl_runtime_error"};
inline Entry compiler_warning{"compiler_warning"};
inline Entry queue_after_exit_warning{"queue_after_exit_warning"};
inline Entry inconsistent_queue_warning{"inconsistent_queue_warning"};

}  // namespace frit::python::front
