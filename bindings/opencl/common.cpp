#include "opencl/common.hpp"

#include "cl/driver/api.hpp"
#include "engine/registry.hpp"
#include "front.hpp"
#include "opencl/host.hpp"
#include "support/text.hpp"

namespace frit::python {

const cl::Queue& CommandQueue::use() const {
    if (exited) {
        warn(front::queue_after_exit_warning.get(),
             "the command queue is used after its `with` block");
    }
    return *this;
}

const std::shared_ptr<engine::Engine>& CommandQueue::engine() const {
    if (!known_engine || exited || released()) known_engine = engine::engine_for(use());
    return known_engine;
}

nb::object wrap_event(cl::Event event) {
    static const nb::handle type = nb::type<cl::Event>();
    nb::object result = nb::inst_alloc(type);
    new (nb::inst_ptr<cl::Event>(result)) cl::Event(std::move(event));
    nb::inst_mark_ready(result);
    return result;
}

std::string a_type(nb::handle object) {
    if (object.is_none()) return "None";
    const std::string name = nb::cast<const char*>(object.type().attr("__name__"));
    const bool vowel = name == "ndarray" || std::string_view("aeioAEIO").find(name[0]) < 8;
    return (vowel ? "an " : "a ") + name;
}

void throw_wrong_type(std::string_view what, const char* wanted, nb::handle given) {
    throw TypeError(text("{} got {}; pass {}", what, a_type(given), wanted));
}

cl::WaitList to_wait_list(nb::handle events) {
    return list_of<cl::Event>(events, "wait_for", "a list of events");
}

std::vector<cl::Device> to_devices(nb::handle devices) {
    return list_of<cl::Device>(devices, "devices", "a list of devices");
}

cl::Queue queue_or_none(nb::handle queue) {
    if (queue.is_none()) return {};
    if (const auto* found = instance<CommandQueue>(queue)) return found->use();
    throw_wrong_type("queue", "a CommandQueue", queue);
}

std::size_t to_size(nb::handle number, const char* what) {
    const bool plain = PyLong_CheckExact(number.ptr());
    if (!plain && !PyIndex_Check(number.ptr())) throw_wrong_type(what, "integers", number);
    const Py_ssize_t value = plain ? PyLong_AsSsize_t(number.ptr())
                                   : PyNumber_AsSsize_t(number.ptr(), PyExc_OverflowError);
    if (value >= 0) return value;
    if (PyErr_Occurred()) throw nb::python_error();
    throw cl::Error(CL_INVALID_VALUE, "the call",
                    text("{} got {}, which is negative", what, value));
}

cl::Sizes to_sizes(nb::handle numbers, const char* what) {
    cl::Sizes sizes;
    if (numbers.is_none()) return sizes;
    PyObject* raw = numbers.ptr();
    if (PyTuple_CheckExact(raw)) {
        for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(raw); ++i) {
            sizes.push_back(to_size(PyTuple_GET_ITEM(raw, i), what));
        }
    } else if (PySequence_Check(raw) || PyIter_Check(raw)) {
        for (const nb::handle number : numbers) sizes.push_back(to_size(number, what));
    } else {
        sizes.push_back(to_size(numbers, what));
    }
    return sizes;
}

nb::tuple to_tuple(const cl::Sizes& sizes) {
    return nb::tuple(to_list(std::vector(sizes.begin(), sizes.end())));
}

std::vector<cl_ulong> to_properties(nb::handle numbers) {
    std::vector<cl_ulong> all;
    for (const nb::handle number : numbers) all.push_back(to_size(number, "properties"));
    if (all.size() % 2 != 0 && all.back() == 0) all.pop_back();
    return all;
}

std::string to_bytes(nb::handle object) {
    if (PyObject_CheckBuffer(object.ptr())) {
        const BufferView view(object, PyBUF_SIMPLE);
        return {static_cast<const char*>(view.data()), view.size()};
    }
    if (nb::isinstance<nb::str>(object)) {
        return to_bytes(
            checked(PyUnicode_AsEncodedString(object.ptr(), "utf-8", "surrogateescape")));
    }
    return to_bytes(checked(PyOS_FSPath(object.ptr())));
}

nb::str to_str(std::string_view bytes) {
    const char* start = bytes.data();
    return nb::borrow<nb::str>(checked(PyUnicode_DecodeUTF8(start, std::ssize(bytes), "replace")));
}

nb::tuple version_tuple(int version) { return nb::make_tuple(version / 100, version / 10 % 10); }

void wait(const cl::Event& event) {
    event.wait();
    release_dropped();
}

void warn(nb::handle category, const std::string& message) {
    if (PyErr_WarnEx(category.ptr(), to_str(message).c_str(), 1) != 0) throw nb::python_error();
}

void define_property(nb::handle type, const char* name, nb::handle getter) {
    type.attr(name) = nb::handle(&PyProperty_Type)(getter);
}

void define_identity(nb::handle type, const Identity& identity) {
    nb::cpp_function_def(
        [equal = identity.equal](nb::handle self, nb::handle other) {
            if (equal(self, other)) return nb::borrow(Py_True);
            return nb::borrow(other.type().is(self.type()) ? Py_False : Py_NotImplemented);
        },
        nb::scope(type), nb::name("__eq__"), nb::is_method(), nb::arg().none());
    nb::cpp_function_def([hash = identity.hash](nb::handle self) { return hash(self) / 16; },
                         nb::scope(type), nb::name("__hash__"), nb::is_method());
    define_property(type, "int_ptr", nb::cpp_function([raw = identity.raw](nb::handle self) {
                        return reinterpret_cast<std::uintptr_t>(raw(self));
                    }));
    nb::cpp_function_def(
        [adopt = identity.adopt](std::uintptr_t address, bool retain) {
            if (address == 0)
                throw cl::Error(CL_INVALID_VALUE, "from_int_ptr", "the handle is null");
            cl::sole_library();  // retaining a handle cannot report that the library is wrong
            return adopt(reinterpret_cast<void*>(address), retain);  // NOLINT(*-no-int-to-ptr)
        },
        nb::scope(type), nb::name("from_int_ptr"), "int_ptr_value"_a, "retain"_a = true,
        "The object for a handle from elsewhere. Without `retain` it takes over the reference.");
}

void define_release(nb::handle type, void (*release)(nb::handle self)) {
    nb::cpp_function_def(
        [release](nb::handle self) {
            release(self);
            release_dropped();
        },
        nb::scope(type), nb::name("release"), nb::is_method(),
        "Free it now. That is safe with work pending, and a second time; any other use raises.");
    nb::cpp_function_def([](nb::object self) { return self; }, nb::scope(type),
                         nb::name("__enter__"), nb::is_method());
    nb::cpp_function_def([](nb::handle self, const nb::args&) { self.attr("release")(); },
                         nb::scope(type), nb::name("__exit__"), nb::is_method());
}

}  // namespace frit::python
