#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bindings.hpp"
#include "cl/objects/cores.hpp"
#include "frit/cl.hpp"

namespace frit::engine {
class Engine;
}

namespace frit::python {

using namespace nb::literals;

// One for each subject, in the order in which the module calls them.
void bind_constants(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_queues(nb::module_& module);
void bind_events(nb::module_& module);
void bind_memory(nb::module_& module);
void bind_images(nb::module_& module);
void bind_maps(nb::module_& module);
void bind_svm(nb::module_& module);
void bind_copies(nb::module_& module);
void bind_programs(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_pools(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_array_calls(nb::module_& module);
void bind_snippets(nb::module_& module);

struct CommandQueue : cl::Queue {
    explicit CommandQueue(cl::Queue queue) : Queue(std::move(queue)) {}

    /// The queue, with a warning if its `with` block has ended.
    const cl::Queue& use() const;
    /// For the arrays on it.
    const std::shared_ptr<engine::Engine>& engine() const;

    bool exited = false;
    mutable std::shared_ptr<engine::Engine> known_engine;
};

/// The event of a copy, which shows the host's array until it has been waited for. As in
/// PyOpenCL, dropping it waits, and programs rely on that.
struct NannyEvent : cl::Event {
    /// `host` is `None` if the copy has ended.
    NannyEvent(cl::Event copy, nb::object host);
    NannyEvent(NannyEvent&&) = default;
    ~NannyEvent();

    nb::object ward;
    cl::WaitList user_events;  ///< the user events that held up the copy when it was enqueued
};

/// Null unless `object` is of the Python type for `T`, or of a subclass.
template <class T>
T* instance(nb::handle object) {
    static auto* const type = reinterpret_cast<PyTypeObject*>(nb::type<T>().ptr());
    if (!PyObject_TypeCheck(object.ptr(), type) || !nb::inst_ready(object)) return nullptr;
    return nb::inst_ptr<T>(object);
}

/// "a dict".
std::string a_type(nb::handle object);

[[noreturn]] void throw_wrong_type(std::string_view what, const char* wanted, nb::handle given);

/// The items of an iterable, or none for `None`. `what` and `wanted` are for the error.
template <class T>
std::vector<T> list_of(nb::handle items, const char* what, const char* wanted) {
    std::vector<T> all;
    if (items.is_none()) return all;
    if (instance<T>(items)) throw_wrong_type(what, wanted, items);
    for (const nb::handle item : items) {
        const T* found = instance<T>(item);
        if (!found) throw_wrong_type(what, wanted, item);
        all.push_back(*found);
    }
    return all;
}

template <class T>
nb::list to_list(const std::vector<T>& items) {
    nb::list all;
    for (const T& item : items) all.append(nb::cast(item, nb::rv_policy::copy));
    return all;
}

/// Cheaper than `nb::cast`.
nb::object wrap_event(cl::Event event);

/// The options of a build, with what the environment adds.
std::string build_options(nb::handle options);

cl::WaitList to_wait_list(nb::handle events);
std::vector<cl::Device> to_devices(nb::handle devices);
/// An empty queue for `None`.
cl::Queue queue_or_none(nb::handle queue);

std::size_t to_size(nb::handle number, const char* what);
/// From a sequence of up to three integers, or one integer; empty for `None`.
cl::Sizes to_sizes(nb::handle numbers, const char* what);
nb::tuple to_tuple(const cl::Sizes& sizes);
std::vector<cl_ulong> to_properties(nb::handle numbers);

/// From text, bytes or a path.
std::string to_bytes(nb::handle object);
/// Bytes that are no UTF-8 are replaced.
nb::str to_str(std::string_view bytes);

/// (1, 2) for 120.
nb::tuple version_tuple(int version);

/// Waits, and then lets go of the host memory that is no longer in use.
void wait(const cl::Event& event);

/// Issues a Python warning of the class `category`.
void warn(nb::handle category, const std::string& message);

/// A class to which clients can add attributes and weak references.
template <class T, class... Base, class... Extra>
nb::class_<T, Base...> open_class(nb::handle module, const char* name, const char* doc,
                                  const Extra&... extra) {
    return {module, name, doc, nb::dynamic_attr(), nb::is_weak_referenceable(), extra...};
}

/// `==`, a hash, `int_ptr` and `from_int_ptr`.
struct Identity {
    bool (*equal)(nb::handle self, nb::handle other);
    std::size_t (*hash)(nb::handle self);
    void* (*raw)(nb::handle self);
    nb::object (*adopt)(void* raw, bool retain);
};
void define_identity(nb::handle type, const Identity& identity);

template <class T>
void define_identity(nb::handle type, nb::object (*adopt)(void* raw, bool retain)) {
    define_identity(type, {
                              [](nb::handle self, nb::handle other) {
                                  return instance<T>(other) &&
                                         nb::cast<const T&>(self) == *instance<T>(other);
                              },
                              [](nb::handle self) -> std::size_t {
                                  const T& object = nb::cast<const T&>(self);
                                  if constexpr (requires { object.hash(); }) {
                                      return object.hash();
                                  } else {
                                      return reinterpret_cast<std::uintptr_t>(object.get());
                                  }
                              },
                              [](nb::handle self) -> void* {
                                  if constexpr (std::same_as<T, cl::Memory>)
                                      return cl::detail::expose(nb::cast<const T&>(self));
                                  return nb::cast<const T&>(self).get();
                              },
                              adopt,
                          });
}

/// `release` and `with`.
void define_release(nb::handle type, void (*release)(nb::handle self));

template <class T>
void define_release(nb::handle type) {
    define_release(type, [](nb::handle self) { nb::cast<const T&>(self).release(); });
}

void define_property(nb::handle type, const char* name, nb::handle getter);

}  // namespace frit::python
