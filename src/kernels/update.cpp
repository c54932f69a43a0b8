#include "kernels/update.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

constexpr std::string_view update_source =
#include "kernels/update.cl.inc"
    ;

constexpr std::size_t most_written = 4;
constexpr int vectors_per_cpu_unit = 256;

int lanes_of(const Library& library, DType dtype) {
    return (library.is_cpu() ? 32 : 16) / graph::size_of(dtype);
}

int span_of(const Library& library, DType dtype) {
    return lanes_of(library, dtype) * (library.is_cpu() ? vectors_per_cpu_unit : 1);
}

}  // namespace

int most_updated(const Library& library) {
    constexpr int shared_words = 12;
    return std::clamp<int>((library.argument_words() - shared_words) / (2 + most_written), 1, 16);
}

const cl::GeneratedKernel& load_update(Library& library, std::string_view rule, DType dtype) {
    constexpr std::string_view each =
        " F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15)";
    return library.load(
        update_source,
        text("typedef {0} T;\ntypedef {0}{1} V;\n#define LANES {1}\n#define SPAN "
             "{2}\n#define RULE {3}\n#define EACH(F){4}\n",
             graph::info(dtype).register_type, lanes_of(library, dtype), span_of(library, dtype),
             rule, each.substr(0, each.find(text(" F({})", most_updated(library))))),
        "update");
}

void update(Library& library, const UpdateRule& rule, DType dtype,
            const std::function<std::vector<Updated>()>& memory) {
    const int size = graph::size_of(dtype);
    const int span = span_of(library, dtype);
    const auto places = static_cast<std::size_t>(most_updated(library));
    const cl::GeneratedKernel& kernel = load_update(library, rule.name, dtype);
    const std::vector<Updated> all = memory();

    cl_uint place = 2;
    for (const double number : rule.numbers) {
        const auto single = static_cast<float>(number);
        kernel.set_argument(place++, size == 4 ? static_cast<const void*>(&single) : &number, size);
    }
    std::int64_t units = 0;
    std::int64_t bytes = 0;
    // Even a pointer that the kernel does not use needs a buffer.
    for (std::size_t i = 0; i < places; ++i) {
        const Updated& one = all[std::min(i, all.size() - 1)];
        const std::int64_t count = i < all.size() ? one.size : 0;
        kernel.set_number(place++, count, sizeof count);
        kernel.set_argument(place++, one.gradient->buffer());
        for (std::size_t which = 0; which < most_written; ++which)
            kernel.set_argument(place++,
                                one.written[std::min(which, one.written.size() - 1)]->buffer());
        units += divide_up(count, span);
        bytes += count * size * (1 + 2 * std::ssize(one.written));
    }
    library.launch_units(kernel, units, span, bytes);
}

}  // namespace frit::kernels
