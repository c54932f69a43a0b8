#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "buffer_view.hpp"
#include "convert.hpp"
#include "cupy/elementwise_kernel.hpp"
#include "cupy/raw_module.hpp"
#include "cupy/reduction_kernel.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using Texts = std::vector<std::string>;
using Text = const std::string&;

constexpr std::size_t most_definitions = 1024;

/// The texts and options that make a kernel, for pickles.
struct Definition {
    Texts texts;
    Texts options;
};

struct Elementwise {
    std::shared_ptr<cupy::ElementwiseKernel> kernel;
    bool no_return;
    bool return_tuple;
    Definition definition;
};

struct Reduction {
    std::shared_ptr<cupy::ReductionKernel> kernel;
    Definition definition;
};

struct RawModule {
    std::shared_ptr<cupy::RawModule> module;
    std::string code;
    Texts options;
};

struct RawKernel : RawModule {
    std::string name;
};

// Programs define the same kernel anew in each call of a function.
template <class T, class... Parts>
std::shared_ptr<T> defined_by(Texts texts, const Texts& options, const Parts&... parts) {
    static auto& known = *new LruCache<T>(most_definitions);
    texts.insert(texts.end(), options.begin(), options.end());
    std::string key = join(texts, std::string_view("\0", 1));
    const EngineLock lock;
    std::shared_ptr<T> found = known.find(key);
    if (!found) known.insert(std::move(key), found = std::make_shared<T>(parts...));
    return found;
}

[[noreturn]] void refuse(Text kernel, std::size_t index, nb::handle argument) {
    throw TypeError(text("{}: argument {} is a {}; pass a number, or use cupy.asarray", kernel,
                         index + 1, Py_TYPE(argument.ptr())->tp_name));
}

std::vector<array::Input> inputs_in(const cupy::Parameters& parameters, const nb::args& args) {
    std::vector<array::Input> inputs;
    inputs.reserve(args.size() + 1);
    for (const nb::handle each : args) {
        if (const NDArray* array = array_in(each)) {
            inputs.emplace_back(*array);
        } else if (const std::optional<Number> number = number_in(each)) {
            inputs.emplace_back(*number);
        } else {
            refuse(parameters.kernel(), inputs.size(), each);
        }
    }
    return inputs;
}

// Those that were given, or else the new ones.
nb::object outputs_of(const cupy::Parameters& parameters, const nb::args& args,
                      const std::vector<NDArray>& made, bool as_tuple) {
    const std::size_t count = parameters.all().size() - parameters.input_count();
    const auto output = [&](std::size_t i) {
        return made.empty() ? nb::object(args[parameters.input_count() + i]) : wrap(made[i]);
    };
    if (count == 1 && !as_tuple) return output(0);
    nb::list all;
    for (std::size_t i = 0; i < count; ++i) all.append(output(i));
    return nb::tuple(all);
}

// A stream and a block size change no result.
nb::object call_elementwise(const Elementwise& self, const nb::args& args, nb::handle size,
                            nb::handle /*stream*/, nb::handle /*block_size*/) {
    const cupy::Parameters& parameters = self.kernel->parameters();
    const DeviceCall call(Residence::cupy);
    const auto made = (*self.kernel)(inputs_in(parameters, args), to_optional_integer(size));
    call.finish();
    return self.no_return ? nb::none() : outputs_of(parameters, args, made, self.return_tuple);
}

nb::object call_reduction(const Reduction& self, nb::args args, nb::handle out, nb::handle axis,
                          nb::handle keepdims, nb::handle /*stream*/) {
    const cupy::Parameters& parameters = self.kernel->parameters();
    if (!out.is_none()) args = nb::borrow<nb::args>(args + nb::make_tuple(out));
    const array::Over over{to_optional_dims(axis), is_true(keepdims)};
    const DeviceCall call(Residence::cupy);
    const auto made = (*self.kernel)(inputs_in(parameters, args), over);
    call.finish();
    return outputs_of(parameters, args, made, false);
}

std::array<std::size_t, 3> extents_in(const char* what, nb::handle object) {
    const Dims dims = to_dims(object);
    if (dims.empty() || dims.size() > 3 || std::ranges::min(dims) < 0 ||
        std::ranges::max(dims) > std::numeric_limits<std::int32_t>::max()) {
        throw ValueError(
            text("the {} {} is not one to three sizes from 0 below 2**31", what, to_text(dims)));
    }
    std::array<std::size_t, 3> extents{1, 1, 1};
    std::ranges::copy(dims, extents.begin());
    return extents;
}

cl::detail::Number for_kernel(const Number& number) {
    using Plain = cl::detail::Number;
    Plain plain = Plain::of(number.real());
    if (number.category() == graph::Category::complex) {
        plain.form = Plain::Form::complex;
        plain.imaginary = number.imaginary();
    } else if (number.is_integer() && number.fits(DType::int64)) {
        plain = Plain::of(static_cast<std::int64_t>(number.integer()));
    } else if (number.is_integer() && number.fits(DType::uint64)) {
        plain = Plain::of(static_cast<std::uint64_t>(number.integer()));
    }
    // For a parameter whose type is a typedef.
    plain.type = number.own_dtype();
    if (plain.type) plain.type = graph::part_of(*plain.type);
    return plain;
}

cupy::RawModule::Argument raw_argument(Text kernel, std::size_t index, nb::handle object) {
    if (const NDArray* array = array_in(object)) return array;
    if (object.is_none()) return cl::Argument(nullptr);
    // A struct or a vector is one element on the host.
    const bool is_element =
        !PyLong_CheckExact(object.ptr()) && !PyFloat_CheckExact(object.ptr()) &&
        (nb::isinstance(object, numpy().attr("void")) ||
         (nb::isinstance(object, numpy().attr("ndarray")) && to_integer(object.attr("size")) == 1));
    if (is_element) {
        const BufferView bytes(object.attr("tobytes")(), PyBUF_SIMPLE);
        return cl::Argument(cl::detail::Bytes{{static_cast<char*>(bytes.data()), bytes.size()}});
    }
    if (const std::optional<Number> number = number_in(object)) {
        return cl::Argument(for_kernel(*number));
    }
    refuse(kernel, index, object);
}

void call_raw(const RawKernel& self, nb::handle grid, nb::handle block, nb::handle given,
              std::size_t shared_mem, nb::handle /*stream*/) {
    if (array_object(given)) throw TypeError("args is an array; pass a tuple, as in (x,)");
    const DeviceCall call(Residence::cupy);
    const nb::tuple args(given);
    std::vector<cupy::RawModule::Argument> arguments;
    arguments.reserve(args.size());
    for (const nb::handle each : args)
        arguments.push_back(raw_argument(self.name, arguments.size(), each));
    self.module->launch(
        self.name, {extents_in("grid", grid), extents_in("block", block), shared_mem}, arguments);
    call.finish();
}

RawModule module_of(Text code, const Texts& options) {
    return {defined_by<cupy::RawModule>({code}, options, code, options), code, options};
}

template <class Class>
void bind_counts(Class& type) {
    using Self = typename Class::Type;
    type.def_prop_ro("name", [](const Self& self) { return self.kernel->parameters().kernel(); })
        .def_prop_ro("nin",
                     [](const Self& self) { return self.kernel->parameters().input_count(); })
        .def_prop_ro("nargs",
                     [](const Self& self) { return self.kernel->parameters().all().size(); })
        .def_prop_ro("nout", [](const Self& self) {
            return self.kernel->parameters().all().size() - self.kernel->parameters().input_count();
        });
}

Elementwise elementwise_of(const Definition& definition, bool no_return, bool return_tuple) {
    const auto& [texts, options] = definition;
    const cupy::Common common{texts.at(0), texts.at(1), texts.at(2), texts.at(3), options};
    return {defined_by<cupy::ElementwiseKernel>(texts, options, common, texts.at(4), texts.at(5),
                                                texts.at(6)),
            no_return, return_tuple, definition};
}

Reduction reduction_of(const Definition& definition) {
    const auto& [texts, options] = definition;
    const cupy::Common common{texts.at(0), texts.at(1), texts.at(2), texts.at(3), options};
    const cupy::ReductionKernel::Texts own{texts.at(4), texts.at(5), texts.at(6), texts.at(7),
                                           texts.at(8)};
    return {defined_by<cupy::ReductionKernel>(texts, options, common, own), definition};
}

void bind_elementwise(const nb::module_& module) {
    using State = std::tuple<Texts, Texts, bool, bool>;
    const auto init = [](Elementwise* self, Text in, Text out, Text operation, Text name,
                         bool /*reduce_dims*/, Text preamble, bool no_return, bool return_tuple,
                         const Texts& options, Text before, Text after) {
        new (self) Elementwise(
            elementwise_of({{name, in, out, preamble, operation, before, after}, options},
                           no_return, return_tuple));
    };
    nb::class_<Elementwise> type(module, "ElementwiseKernel",
                                 "Statements of CUDA C that run for each element.");
    type.def("__init__", init, nb::arg("in_params"), nb::arg("out_params"), nb::arg("operation"),
             nb::arg("name") = "kernel", nb::arg("reduce_dims") = true, nb::arg("preamble") = "",
             nb::arg("no_return") = false, nb::arg("return_tuple") = false, nb::kw_only(),
             nb::arg("options") = nb::tuple(), nb::arg("loop_prep") = "",
             nb::arg("after_loop") = "")
        .def("__call__", call_elementwise, nb::arg("args"), nb::arg("size") = nb::none(),
             nb::arg("stream") = nb::none(), nb::arg("block_size") = nb::none())
        .def("__getstate__",
             [](const Elementwise& self) {
                 return State(self.definition.texts, self.definition.options, self.no_return,
                              self.return_tuple);
             })
        .def("__setstate__", [](Elementwise* self, const State& state) {
            const auto& [texts, options, no_return, return_tuple] = state;
            new (self) Elementwise(elementwise_of({texts, options}, no_return, return_tuple));
        });
    bind_counts(type);
}

void bind_reduction(const nb::module_& module) {
    const auto init = [](Reduction* self, Text in, Text out, Text map, Text reduce, Text post_map,
                         nb::handle identity, Text name, nb::handle reduce_type,
                         bool /*reduce_dims*/, Text preamble, const Texts& options) {
        const auto spelled = [](nb::handle given) {
            return given.is_none() ? std::string() : nb::str(given).c_str();
        };
        new (self) Reduction(reduction_of({{name, in, out, preamble, map, reduce, post_map,
                                            spelled(identity), spelled(reduce_type)},
                                           options}));
    };
    using State = std::tuple<Texts, Texts>;
    nb::class_<Reduction> type(module, "ReductionKernel",
                               "A map, a fold over some axes and another map, in CUDA C.");
    type.def("__init__", init, nb::arg("in_params"), nb::arg("out_params"), nb::arg("map_expr"),
             nb::arg("reduce_expr"), nb::arg("post_map_expr"), nb::arg("identity").none(),
             nb::arg("name") = "reduce_kernel", nb::arg("reduce_type") = nb::none(),
             nb::arg("reduce_dims") = true, nb::arg("preamble") = "",
             nb::arg("options") = nb::tuple())
        .def("__call__", call_reduction, nb::arg("args"), nb::arg("out") = nb::none(),
             nb::arg("axis") = nb::none(), nb::arg("keepdims") = false,
             nb::arg("stream") = nb::none())
        .def("__getstate__",
             [](const Reduction& self) {
                 return State(self.definition.texts, self.definition.options);
             })
        .def("__setstate__", [](Reduction* self, const State& state) {
            new (self) Reduction(reduction_of({std::get<0>(state), std::get<1>(state)}));
        });
    bind_counts(type);
}

// Either backend means the driver's compiler.
template <class Class>
void bind_source(Class& type) {
    using Self = typename Class::Type;
    type.def_prop_ro("code", [](const Self& self) { return self.code; })
        .def_prop_ro("options", [](const Self& self) { return nb::tuple(nb::cast(self.options)); })
        .def(
            "compile", [](const Self& self, nb::handle /*log_stream*/) { self.module->compile(); },
            nb::arg("log_stream") = nb::none());
}

// What the three switches allow is refused by name where a source uses it.
void bind_raw(const nb::module_& module) {
    using State = std::tuple<std::string, Texts, std::string>;
    nb::class_<RawKernel> kernel(module, "RawKernel", "A kernel in CUDA C or OpenCL C.");
    kernel
        .def(
            "__init__",
            [](RawKernel* self, Text code, Text name, const Texts& options, Text /*backend*/,
               bool /*translate_cucomplex*/, bool /*enable_cooperative_groups*/,
               bool /*jitify*/) { new (self) RawKernel{module_of(code, options), name}; },
            nb::arg("code"), nb::arg("name"), nb::arg("options") = nb::tuple(),
            nb::arg("backend") = "nvrtc", nb::arg("translate_cucomplex") = false, nb::kw_only(),
            nb::arg("enable_cooperative_groups") = false, nb::arg("jitify") = false)
        .def("__getstate__",
             [](const RawKernel& self) { return State(self.code, self.options, self.name); })
        .def("__setstate__",
             [](RawKernel* self, const State& state) {
                 const auto& [code, options, name] = state;
                 new (self) RawKernel{module_of(code, options), name};
             })
        .def("__call__", call_raw, nb::arg("grid"), nb::arg("block"), nb::arg("args"),
             nb::kw_only(), nb::arg("shared_mem") = 0, nb::arg("stream") = nb::none())
        .def_ro("name", &RawKernel::name)
        .def_prop_ro("max_threads_per_block",
                     [](const RawKernel& self) { return self.module->largest_block(self.name); });
    bind_source(kernel);

    nb::class_<RawModule> type(module, "RawModule", "Several kernels of one source.");
    type.def(
            "__init__",
            [](RawModule* self, Text code, const Texts& options, Text /*backend*/,
               bool /*translate_cucomplex*/, bool /*enable_cooperative_groups*/,
               nb::handle /*name_expressions*/,
               bool /*jitify*/) { new (self) RawModule(module_of(code, options)); },
            nb::arg("code"), nb::kw_only(), nb::arg("options") = nb::tuple(),
            nb::arg("backend") = "nvrtc", nb::arg("translate_cucomplex") = false,
            nb::arg("enable_cooperative_groups") = false, nb::arg("name_expressions") = nb::none(),
            nb::arg("jitify") = false)
        .def("__getstate__",
             [](const RawModule& self) { return State(self.code, self.options, ""); })
        .def("__setstate__",
             [](RawModule* self, const State& state) {
                 new (self) RawModule(module_of(std::get<0>(state), std::get<1>(state)));
             })
        .def(
            "get_function",
            [](const RawModule& self, Text name) {
                self.module->largest_block(name);  // so that a wrong name fails here
                return RawKernel{self, name};
            },
            nb::arg("name"));
    bind_source(type);
}

}  // namespace

void bind_cupy_kernels(const nb::module_& module) {
    bind_elementwise(module);
    bind_reduction(module);
    bind_raw(module);
}

}  // namespace frit::python
