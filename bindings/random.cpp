#include "numpy/random.hpp"

#include "convert.hpp"
#include "engine/registry.hpp"

namespace frit::python {

void bind_random(nb::module_& module) {
    using array::Engine;
    using array::RandomStream;
    const auto bind_floats = [](auto draw) {
        return [draw](RandomStream& self, nb::handle shape, nb::handle dtype) {
            return wrap((self.*draw)(engine::current_engine(), to_dims(shape),
                                     to_dtype(dtype).value_or(DType::float64)));
        };
    };
    nb::class_<RandomStream>(module, "RandomStream")
        .def(nb::init<std::uint64_t>())
        .def("uniform", bind_floats(&RandomStream::uniform))
        .def("normal", bind_floats(&RandomStream::normal))
        .def("sample",
             [](RandomStream& self, int distribution, nb::handle first, nb::handle second) {
                 return wrap(self.sample(static_cast<array::Distribution>(distribution),
                                         to_array(first, DType::float64),
                                         to_array(second, DType::float64)));
             })
        .def("permutation",
             [](RandomStream& self, std::int64_t count) {
                 return wrap(self.permutation(engine::current_engine(), count));
             })
        .def("first_of_permutation",
             [](RandomStream& self, std::int64_t count, std::int64_t wanted) {
                 return wrap(self.first_of_permutation(engine::current_engine(), count, wanted));
             })
        .def("integers", [](RandomStream& self, nb::handle shape, const nb::int_& low,
                            const nb::int_& last, nb::handle dtype) {
            return wrap(self.integers(engine::current_engine(), to_dims(shape), to_number(low),
                                      to_number(last), to_dtype(dtype).value_or(DType::int64)));
        });
    bind_pcg(module);
}

}  // namespace frit::python
