#include "kernels/sort.hpp"

#include <bit>

#include "kernels/scan.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

constexpr std::string_view sort_source =
#include "kernels/sort.cl.inc"
    ;

constexpr std::int64_t longest_ranked_on_cpu = 96;
constexpr std::int64_t longest_ranked_on_gpu = 1024;
constexpr std::int64_t least_cpu_chunk = 1 << 16;
constexpr int least_cooperating = 16;  // a team
constexpr int digit_bits = 8;

std::string key_types(DType dtype) {
    const std::string bits = plain_bytes(graph::size_of(dtype));
    if (dtype == DType::float16) return bits + "#define INFINITE_BITS 0x7c00\n";
    if (dtype == DType::float32) return bits + "#define INFINITE_BITS 0x7f800000\n";
    if (dtype == DType::float64) return bits + "#define INFINITE_BITS 0x7ff0000000000000\n";
    return graph::is_signed(dtype) ? bits + "#define SIGNED\n" : bits;
}

class Sorter {
public:
    Sorter(Library& library, DType dtype, std::int64_t rows, std::int64_t length, bool with_order)
        : library_(library),
          rows_(rows),
          length_(length),
          size_(graph::size_of(dtype)),
          counter_(counter_for(length)),
          order_size_(with_order ? graph::size_of(counter_) : 0),
          types_(text("{}typedef {} I;\n#define WITH_ORDER {:d}\n", key_types(dtype),
                      graph::info(counter_).memory_type, with_order)) {}

    Sorted by_rank(const runtime::Block& in) {
        const auto& kernels = library_.load(sort_source, types_ + "#define RANK\n", {"rank_sort"});
        Sorted out = allocate();
        library_.launch_units(kernels[0], rows_ * length_, length_, moved(),
                              {in, out.values, out.order, length_});
        return out;
    }

    Sorted by_digits(const runtime::Block& in) {
        const bool serial = library_.is_cpu() || library_.group_size() < least_cooperating;
        const int items = size_ == 8 ? 8 : 16;  // so that a chunk fits where the tallies were
        const auto& kernels = library_.load(
            sort_source, serial ? types_ : text("{}#define ITEMS {}\n", types_, items),
            {"count_digits", "move_by_digit"});
        const std::int64_t per_core =
            divide_up(length_, divide_up(library_.compute_units(), rows_));
        const std::int64_t span = serial ? std::max(per_core, least_cpu_chunk)
                                         : std::int64_t{items} * library_.group_size();
        const std::int64_t chunks = divide_up(length_, span);
        const Lines table{rows_, chunks << digit_bits, 1};
        const auto launch = [&](int kernel, std::int64_t bytes, Library::Arguments arguments) {
            if (!serial)
                return library_.launch_groups(kernels[kernel], rows_ * chunks, bytes, arguments);
            library_.launch_units(kernels[kernel], rows_ * chunks, std::min(span, length_), bytes,
                                  arguments);
        };
        Sorted last;
        for (std::int64_t shift = 0; shift < 8 * size_; shift += digit_bits) {
            const runtime::Block& from = shift == 0 ? in : last.values;
            const runtime::Block counts = library_.allocate(table.size(), graph::size_of(counter_));
            launch(0, rows_ * length_ * size_, {from, counts, length_, chunks, span, shift});
            const runtime::Block ends = scan(library_, "add", counter_, counts, table);
            Sorted next = allocate();
            launch(1, moved(),
                   {from, next.values, last.order, next.order, ends, length_, chunks, span, shift});
            last = std::move(next);
        }
        return last;
    }

private:
    Sorted allocate() {
        return {
            library_.allocate(rows_ * length_, size_),
            order_size_ > 0 ? library_.allocate(rows_ * length_, order_size_) : runtime::Block()};
    }
    std::int64_t moved() const { return 2 * rows_ * length_ * (size_ + order_size_); }

    Library& library_;
    std::int64_t rows_;
    std::int64_t length_;
    int size_;
    DType counter_;
    int order_size_;
    std::string types_;
};

}  // namespace

Sorted sort(Library& library, DType dtype, const runtime::Block& in, std::int64_t rows,
            std::int64_t length, bool with_order) {
    Sorter sorter(library, dtype, rows, length, with_order);
    const bool is_short =
        length <= (library.is_cpu() ? longest_ranked_on_cpu : longest_ranked_on_gpu);
    return is_short ? sorter.by_rank(in) : sorter.by_digits(in);
}

runtime::Block search(Library& library, DType dtype, const runtime::Block& sorted,
                      std::int64_t length, const runtime::Block& needles, std::int64_t count,
                      bool right) {
    const auto& kernels =
        library.load(sort_source, key_types(dtype) + "#define SEARCH\n", {"search"});
    runtime::Block out = library.allocate(count, 8);
    library.launch_units(kernels[0], count, 4 * std::bit_width(static_cast<std::uint64_t>(length)),
                         count * (8 + graph::size_of(dtype)),
                         {sorted, length, needles, out, std::int64_t{right}});
    return out;
}

}  // namespace frit::kernels
