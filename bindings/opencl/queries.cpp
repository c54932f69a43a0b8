#include "opencl/queries.hpp"

#include "front.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

nb::list name_versions(const cl::Info& answer) {
    nb::list all;
    for (const cl_name_version& each : answer.list<cl_name_version>()) {
        all.append(front::name_version_class(each.version, to_str(cl::Info::of(each.name).text())));
    }
    return all;
}

nb::list context_properties(const cl::Info& answer) {
    const auto listed = answer.list<cl_context_properties>();
    nb::list pairs;
    for (std::size_t i = 0; i + 1 < listed.size() && listed[i] != 0; i += 2) {
        pairs.append(
            nb::make_tuple(listed[i], listed[i] == CL_CONTEXT_PLATFORM
                                          ? nb::cast(cl::Platform(answer.as<cl_platform_id>(i + 1)))
                                          : nb::cast(listed[i + 1])));
    }
    return pairs;
}

nb::object object_in(Form form, const cl::Info& answer) {
    if (!answer.as<void*>()) return nb::none();
    switch (form) {
        case Form::platform: return nb::cast(cl::Platform(answer.as<cl_platform_id>()));
        case Form::device: return nb::cast(cl::Device(answer.as<cl_device_id>()));
        case Form::context: return nb::cast(cl::Context::adopt(answer.as<cl_context>()));
        case Form::queue:
            return nb::cast(CommandQueue(cl::Queue::adopt(answer.as<cl_command_queue>())));
        case Form::program: return nb::cast(cl::Program::adopt(answer.as<cl_program>()));
        default: return wrap_memory(cl::Memory::adopt(answer.as<cl_mem>()));
    }
}

Form form_of(const Constants& queries, cl_uint name) {
    for (const Constant& query : queries.members) {
        if (query.value == name) return query.form;
    }
    return Form::none;
}

}  // namespace

const Constants& query_class(std::string_view name) {
    const std::vector<Constants>& all = query_classes();
    return *std::find_if(all.begin(), all.end(),
                         [&](const auto& each) { return each.name == name; });
}

nb::object to_python(const Constants& queries, cl_uint name, const cl::Info& answer) {
    switch (const Form form = form_of(queries, name)) {
        case Form::number: return nb::cast(answer.as<cl_ulong>());
        case Form::status: return nb::cast(answer.as<cl_int>());
        case Form::real: return nb::cast(answer.as<float>());
        case Form::text: return to_str(answer.text());
        case Form::numbers: return to_list(answer.list<cl_ulong>());
        case Form::small_numbers: return to_list(answer.list<cl_uint>());
        case Form::name_versions: return name_versions(answer);
        case Form::devices: {
            const auto ids = answer.list<cl_device_id>();
            return to_list(std::vector<cl::Device>(ids.begin(), ids.end()));
        }
        case Form::image_format: return nb::cast(answer.as<cl_image_format>());
        case Form::context_properties: return context_properties(answer);
        case Form::topology: return nb::cast(answer.as<Topology>());
        case Form::none:
            throw cl::Error(
                CL_INVALID_VALUE, "get_info",
                text("{} has no query {:#x} with a value in Python", queries.name, name));
        default: return object_in(form, answer);
    }
}

void define_queries(nb::handle type, const char* method, const char* queries, Answer answer) {
    const Constants* table = &query_class(queries);
    if (method) {
        nb::cpp_function_def(
            [=](nb::handle self, cl_uint name) { return answer(self, *table, name); },
            nb::scope(type), nb::name(method), nb::is_method(), "param"_a);
    }
    // One function for each would slow the import.
    const nb::object ask =
        nb::cpp_function([=](cl_uint name, nb::handle self) { return answer(self, *table, name); });
    for (const Constant& query : table->members) {
        const nb::object getter = nb::steal(PyMethod_New(ask.ptr(), nb::cast(query.value).ptr()));
        define_property(type, lowercase(query.name).c_str(), getter);
    }
}

}  // namespace frit::python
