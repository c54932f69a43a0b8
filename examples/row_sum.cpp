// A row-sum expression, written one operation at a time, runs as one pass over memory.
//
//     row_sum [size]

#include <chrono>
#include <iostream>
#include <string>

#include <frit/array.hpp>

namespace {

double row_sum_expression(const frit::Array& x) {
    const frit::Array square = pow(x, 2);
    const frit::Array cube = x * square;
    const frit::Array row_sums = sum(x, {1})[{frit::Slice{}, frit::NewAxis{}}];
    const frit::Array scaled = cube * row_sums - pow(x, 3) + 17.2;
    return sum(x + square + cube + scaled).item<double>();
}

}  // namespace

int main(int argc, char** argv) try {
    constexpr int repeats = 10;
    const std::int64_t size = argc > 1 ? std::stoll(argv[1]) : 4000;
    const frit::Array x = frit::random_uniform({size, size}, 1);
    frit::compute({x});
    double total = row_sum_expression(x);  // builds the kernels

    frit::reset_stats();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; ++i) total = row_sum_expression(x);
    const std::chrono::duration<double, std::milli> elapsed =
        std::chrono::steady_clock::now() - start;

    std::cout << "device: " << frit::device_name() << "\nresult: " << total
              << "\ntime: " << elapsed.count() / repeats << " ms in "
              << frit::stats().kernels_launched / repeats << " launches\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
