// A kernel of your own, on a buffer and on a lazy array.

#include <frit/array.hpp>
#include <frit/cl.hpp>
#include <iostream>
#include <vector>

namespace cl = frit::cl;

int main() try {
    const cl::Context context(cl::default_device());
    const cl::Queue queue(context);
    const cl::Program program(context, R"(
        kernel void saxpy(float a, global const float *x, global float *y) {
            y[get_global_id(0)] += a * x[get_global_id(0)];
        })");
    const cl::Kernel saxpy(program.build(), "saxpy");

    std::vector<float> values{1, 2, 3, 4};
    const cl::Buffer x(context, CL_MEM_COPY_HOST_PTR, 0, values);
    const frit::Array y = frit::full({4}, 100, frit::DType::float32);
    saxpy(queue, {.global = {4}}, 2, x, y);
    std::cout << "sum: " << sum(y).item<double>() << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
