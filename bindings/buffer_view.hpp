#pragma once

#include "bindings.hpp"

namespace frit::python {

/// An object's memory, through the buffer protocol.
class BufferView {
public:
    BufferView(nb::handle object, int flags) {
        if (PyObject_GetBuffer(object.ptr(), &view_, flags) != 0) throw nb::python_error();
    }
    ~BufferView() { PyBuffer_Release(&view_); }
    BufferView(const BufferView&) = delete;
    BufferView& operator=(const BufferView&) = delete;

    const Py_buffer& get() const { return view_; }
    void* data() const { return view_.buf; }
    std::size_t size() const { return view_.len; }

private:
    Py_buffer view_{};
};

}  // namespace frit::python
