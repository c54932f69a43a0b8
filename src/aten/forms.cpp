#include "aten/forms.hpp"

#include <unordered_map>

#include "array/writes.hpp"
#include "aten/promotion.hpp"
#include "primitives/primitives.hpp"

namespace frit::aten {
namespace {

// Where elements repeat, the old value of one must not overwrite the new value of its twin.
void write_changes(const NDArray& target, const NDArray& result) {
    const NDArray values = as_dtype(result, target.dtype());
    NDArray stays = equal(target, values);
    if (graph::is_floating(target.dtype())) {
        stays = (stays & equal(of("signbit", target), of("signbit", values))) |
                (is_nan(target) & is_nan(values));
    }
    scatter(target, where(stays, -1, places_of(target, target.layout())), values);
}

Results at_place(const Operator& op, std::span<const Argument> arguments, std::size_t place) {
    Argument::List own;
    own.reserve(arguments.size());
    for (const Argument& argument : arguments)
        own.push_back(argument.list() ? (*argument.list())[place] : argument);
    return op.kernel(Arguments(own));
}

// Whether a tensor of the first list shares its storage with one at a later place of any list.
bool is_read_after_write(std::span<const Argument> arguments) {
    std::unordered_map<const void*, std::size_t> written;
    for (std::size_t place = 0; const Argument& target : *arguments[0].list())
        written.emplace(target.array()->cell(), place++);
    for (const Argument& argument : arguments) {
        for (std::size_t place = 0; argument.list() && place < argument.list()->size(); ++place) {
            const NDArray* read = (*argument.list())[place].array();
            const auto found = read ? written.find(read->cell()) : written.end();
            if (found != written.end() && found->second < place) return true;
        }
    }
    return false;
}

}  // namespace

bool may_write(const Operator& op, DType result, const NDArray& target) {
    return op.has(Operator::is_elementwise) ? can_cast(result, target.dtype())
                                            : result == target.dtype();
}

void write(const NDArray& target, const NDArray& result, bool changes_some) {
    const Layout& layout = target.layout();
    if (target.size() == 0 || !layout.may_overlap_itself()) return assign(target, result);
    for (int axis = 0; axis < layout.rank() && !changes_some; ++axis) {
        if (layout.shape[axis] > 1 && layout.strides[axis] == 0 &&
            result.layout().strides[axis] != 0) {
            throw Error(
                "more than one element of the written-to tensor refers to a single memory "
                "location; clone() it first");
        }
    }
    write_changes(target, result);
}

Results for_each(const Operator& op, std::span<const Argument> arguments) {
    const auto first = std::ranges::find_if(arguments, &Argument::list);
    require(first != arguments.end() && !first->list()->empty());
    const std::size_t count = first->list()->size();
    for (const Argument& argument : arguments)
        require(!argument.list() || argument.list()->size() == count);
    Results results;
    results.keeps_layout = true;
    for (std::size_t place = 0; place < count; ++place) {
        const Results made = at_place(op, arguments, place);
        results.all.push_back({for_new_tensor(*made.all[0].array(), made.keeps_layout)});
    }
    return results;
}

void write_each(const Operator& op, std::span<const Argument> arguments, const Results& results) {
    const bool takes_turns = is_read_after_write(arguments);
    for (std::size_t place = 0; const Argument& target : *arguments[0].list()) {
        const Argument result =
            takes_turns ? at_place(op, arguments, place).all[0] : results.all[place];
        write(*target.array(), *result.array());
        ++place;
    }
}

}  // namespace frit::aten
