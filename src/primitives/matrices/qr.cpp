#include "primitives/matrices/stacks.hpp"

namespace frit::array {
namespace {

constexpr std::string_view qr_source =
#include "primitives/matrices/stacks.cl.inc"

#include "primitives/matrices/qr.cl.inc"
    ;

struct Qr {
    static constexpr Traits traits{"linalg.qr"};

    bool is_complete;

    std::int64_t kept(const Stack& stack) const {
        return is_complete ? stack.rows : std::min(stack.rows, stack.columns);
    }

    Specs results(std::span<const Spec> inputs) const {
        const Stack stack(inputs[0]);
        return {stack.with({stack.rows, kept(stack)}), stack.with({kept(stack), stack.columns}),
                stack.mask()};
    }

    void launch(Launches& launches) const {
        const Stack stack(launches.input(0));
        const std::string choices =
            text("#define COLUMNS {}\n#define KEPT {}\n#define WITH_VECTORS {:d}\n", stack.columns,
                 kept(stack), launches.wants(0));
        launches.launch_units({qr_source, stack.preamble(launches, choices), "qr"},
                              stack.amount(launches, 3),
                              {stack.count(), launches.input(0),
                               launches.wants(0) ? launches.result(0) : kernels::null_buffer,
                               launches.result(1), launches.result(2)});
    }
};

}  // namespace

Results qr_of_small(const NDArray& matrices, bool is_complete) {
    return record(Qr{is_complete}, {matrices});
}

}  // namespace frit::array
