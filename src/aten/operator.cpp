#include "aten/operator.hpp"

#include "array/complex.hpp"
#include "array/writes.hpp"
#include "aten/promotion.hpp"
#include "engine/registry.hpp"

namespace frit::aten {
namespace {

template <class Kind>
const Kind& held_as(const Argument& argument) {
    const Kind* held = std::get_if<Kind>(&argument.value);
    if (!held) throw Declined();
    return *held;
}

// A tensor may repeat an element along an axis. Filling it is then filling that one element.
std::pair<NDArray, NDArray> without_repeats(NDArray target, NDArray result) {
    for (int axis = 0; axis < target.rank(); ++axis) {
        if (target.shape()[axis] <= 1 || target.layout().strides[axis] != 0) continue;
        if (result.layout().strides[axis] != 0) {
            throw Error(
                "more than one element of the written-to tensor refers to a single memory "
                "location; clone() it first");
        }
        target = slice_along(target, axis, {0, 1});
        result = slice_along(result, axis, {0, 1});
    }
    return {target, result};
}

}  // namespace

const Argument& Arguments::operator[](std::size_t place) const {
    static const Argument none;
    return place < all_.size() ? all_[place] : none;
}

NDArray Arguments::tensor(std::size_t place) const {
    const Argument& given = (*this)[place];
    return given.array() ? *given.array() : tensor(place, dtype_of(given));
}

NDArray Arguments::tensor(std::size_t place, DType dtype) const {
    const Argument& given = (*this)[place];
    if (given.array()) return as_dtype(*given.array(), dtype);
    const auto& number = held_as<Number>(given);
    require(number.category() != Category::complex || graph::is_complex(dtype));
    return full(engine::current_engine(), {}, number.with_dtype(dtype), dtype);
}

NDArray Arguments::floats(std::size_t place) const {
    const NDArray given = tensor(place);
    require(graph::is_floating(given.dtype()));
    return as_dtype(given, graph::widened(given.dtype()));
}

std::vector<NDArray> Arguments::tensors(std::size_t place) const {
    const auto& list = held_as<Argument::List>((*this)[place]);
    std::vector<NDArray> arrays;
    arrays.reserve(list.size());
    for (std::size_t i = 0; i < list.size(); ++i) arrays.push_back(Arguments(list).tensor(i));
    return arrays;
}

Number Arguments::number(std::size_t place, const Number& otherwise) const {
    return has(place) ? held_as<Number>((*this)[place]) : otherwise;
}

double Arguments::real(std::size_t place, double otherwise) const {
    const Number given = number(place, otherwise);
    require(given.category() != Category::complex);
    return given.real();
}

int64_t Arguments::integer(std::size_t place) const {
    const Number given = number(place);
    require(given.is_integer());
    return static_cast<int64_t>(given.integer());
}

Dims Arguments::dims(std::size_t place) const {
    if (!has(place)) return {};
    if ((*this)[place].number()) return {integer(place)};
    const auto& list = held_as<Argument::List>((*this)[place]);
    Dims dims;
    for (std::size_t i = 0; i < list.size(); ++i) dims.push_back(Arguments(list).integer(i));
    return dims;
}

int Arguments::axis(std::size_t place, const NDArray& array) const {
    return normal_axis(integer(place), std::max(array.rank(), 1));
}

std::optional<DType> Arguments::dtype(std::size_t place) const {
    return has(place) ? std::optional(held_as<DType>((*this)[place])) : std::nullopt;
}

std::string_view Arguments::name(std::size_t place) const {
    return has(place) ? std::string_view(held_as<std::string>((*this)[place])) : "";
}

Results::Results(std::initializer_list<std::optional<NDArray>> arrays) {
    for (const std::optional<NDArray>& array : arrays)
        all.push_back(array ? Argument{*array} : Argument{});
}

Results Results::of_number(const Number& number) {
    Results results;
    results.all.push_back({number});
    return results;
}

Results Results::as_it_lies(NDArray array) {
    Results results(std::move(array));
    results.keeps_layout = true;
    return results;
}

const Operators& operators() {
    static const Operators all = [] {
        Operators made;
        for (const auto add :
             {add_arithmetic, add_activations, add_reductions, add_arranging, add_indexing,
              add_creation, add_random, add_products, add_windows, add_resampling,
              add_normalisation, add_losses, add_recurrent, add_optimisers}) {
            add(made);
        }
        return made;
    }();
    return all;
}

Results for_each(const Operator& op, std::span<const Argument> arguments) {
    const auto first = std::ranges::find_if(arguments, &Argument::list);
    require(first != arguments.end() && !first->list()->empty());
    const std::size_t count = first->list()->size();
    Results results;
    results.keeps_layout = true;
    Argument::List own(arguments.begin(), arguments.end());
    for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t place = 0; place < own.size(); ++place) {
            const Argument::List* list = arguments[place].list();
            require(!list || list->size() == count);
            if (list) own[place] = (*list)[i];
        }
        const Results made = op.kernel(Arguments(own));
        results.all.push_back({for_new_tensor(*made.all[0].array(), made.keeps_layout)});
    }
    return results;
}

NDArray for_new_tensor(const NDArray& result, bool keeps_layout) {
    return keeps_layout ? result : c_copy(result);
}

void check_write(const NDArray& target, const NDArray& result) {
    require(target.shape() == result.shape() && can_cast(result.dtype(), target.dtype()));
}

void write(const NDArray& target, const NDArray& result) {
    if (!target.layout().is_broadcast()) return assign(target, result);
    const auto [element, value] = without_repeats(target, result);
    assign(element, value);
}

}  // namespace frit::aten
