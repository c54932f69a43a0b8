#include "bindings.hpp"
#include "convert.hpp"
#include "nn/convolution.hpp"
#include "nn/pooling.hpp"

namespace frit::python {

void bind_windows(nb::module_ module) {
    using nn::Sliding;
    using std::int64_t;
    nb::class_<Sliding>(module, "Sliding")
        .def(
            "__init__",
            [](Sliding* self, nb::handle stride, nb::handle padding, nb::handle dilation,
               bool ceil_mode) {
                new (self) Sliding{to_dims(stride), to_dims(padding), to_dims(dilation), ceil_mode};
            },
            nb::arg("stride"), nb::arg("padding"), nb::arg("dilation"),
            nb::arg("ceil_mode") = false);
    module.def("convolve",
               [](const NDArray& input, const NDArray& weights, const Sliding& sliding,
                  int64_t groups) { return wrap(nn::convolve(input, weights, sliding, groups)); });
    module.def(
        "convolution_input_gradient", [](const NDArray& gradient, const NDArray& weights,
                                         nb::handle shape, const Sliding& sliding, int64_t groups) {
            return wrap(
                nn::convolution_input_gradient(gradient, weights, to_dims(shape), sliding, groups));
        });
    module.def("convolution_weight_gradient",
               [](const NDArray& gradient, const NDArray& input, nb::handle shape,
                  const Sliding& sliding, int64_t groups) {
                   return wrap(nn::convolution_weight_gradient(gradient, input, to_dims(shape),
                                                               sliding, groups));
               });
    module.def("max_pool", [](const NDArray& input, nb::handle kernel, const Sliding& sliding) {
        return wrap(nn::max_pool(input, to_dims(kernel), sliding));
    });
    module.def("max_pool_gradient", [](const NDArray& gradient, const NDArray& input,
                                       nb::handle kernel, const Sliding& sliding) {
        return wrap(nn::max_pool_gradient(gradient, input, to_dims(kernel), sliding));
    });
    module.def("average_pool", [](const NDArray& input, nb::handle kernel, const Sliding& sliding,
                                  bool counts_padding) {
        return wrap(nn::average_pool(input, to_dims(kernel), sliding, counts_padding));
    });
    module.def("average_pool_gradient",
               [](const NDArray& gradient, nb::handle shape, nb::handle kernel,
                  const Sliding& sliding, bool counts_padding) {
                   return wrap(nn::average_pool_gradient(gradient, to_dims(shape), to_dims(kernel),
                                                         sliding, counts_padding));
               });
}

}  // namespace frit::python
