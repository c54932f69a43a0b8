#include "array/random.hpp"

#include "array/engine.hpp"
#include "convert.hpp"

namespace frit::python {

void bind_random(nb::module_& module) {
    using array::Engine;
    using array::RandomStream;
    const auto bind_floats = [](auto draw) {
        return [draw](RandomStream& self, nb::handle shape, nb::handle dtype) {
            return wrap((self.*draw)(Engine::standard(), to_dims(shape),
                                     to_dtype(dtype).value_or(DType::float64)));
        };
    };
    nb::class_<RandomStream>(module, "RandomStream")
        .def(nb::init<std::uint64_t>())
        .def("uniform", bind_floats(&RandomStream::uniform))
        .def("normal", bind_floats(&RandomStream::normal))
        .def("sample",
             [](RandomStream& self, int distribution, nb::handle first, nb::handle second) {
                 return wrap(self.sample(static_cast<kernels::Distribution>(distribution),
                                         to_array(first, DType::float64),
                                         to_array(second, DType::float64)));
             })
        .def("permutation",
             [](RandomStream& self, std::int64_t count) {
                 return wrap(self.permutation(Engine::standard(), count));
             })
        .def("integers", [](RandomStream& self, nb::handle shape, const nb::int_& low,
                            const nb::int_& last, nb::handle dtype) {
            return wrap(self.integers(Engine::standard(), to_dims(shape), to_number(low),
                                      to_number(last), to_dtype(dtype).value_or(DType::int64)));
        });
}

}  // namespace frit::python
