#pragma once

#include <span>

#include "opencl/common.hpp"

namespace frit::python {

/// How the answer to a query appears in Python.
enum class Form : std::uint8_t {
    number,  ///< unsigned, of any width
    status,
    real,
    text,
    numbers,  ///< of 64 bits each
    small_numbers,
    name_versions,
    platform,
    device,
    devices,
    context,
    queue,
    program,
    memory,
    image_format,
    context_properties,
    topology,
    none,  ///< it has no value in Python
};

struct Constant {
    const char* name;
    std::int64_t value;
    Form form = Form::number;  ///< of the answer, if it names a query
};

/// A class of constants, such as `device_info`.
struct Constants {
    const char* name;
    std::vector<Constant> members;
    bool is_bit_field = false;
};

/// The classes that name queries.
const std::vector<Constants>& query_classes();
const Constants& query_class(std::string_view name);

/// Throws if `queries` has none of that name.
nb::object to_python(const Constants& queries, cl_uint name, const cl::Info& answer);

using Answer = nb::object (*)(nb::handle self, const Constants& queries, cl_uint name);

/// Defines `method`, unless it is null, and an attribute in lower case for each query.
void define_queries(nb::handle type, const char* method, const char* queries, Answer answer);

/// For a type that has `info`, and perhaps `context`.
template <class T, cl_uint context_query = 0>
nb::object answer_of(nb::handle self, const Constants& queries, cl_uint name) {
    const T& object = nb::cast<const T&>(self);
    if constexpr (context_query != 0) {
        if (name == context_query) return nb::cast(object.context());
    }
    return to_python(queries, name, object.info(name));
}

/// As a Buffer, an Image or a Pipe.
nb::object wrap_memory(const cl::Memory& memory);

/// `cl_device_topology_amd`, which not all headers have.
struct Topology {
    cl_uint type = 1;
    char unused[17] = {};
    cl_uchar bus = 0;
    cl_uchar device = 0;
    cl_uchar function = 0;
};

}  // namespace frit::python
