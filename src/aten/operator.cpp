#include "aten/operator.hpp"

#include <cmath>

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

NDArray Arguments::value_for(std::size_t place, DType dtype) const {
    const Number* number = (*this)[place].number();
    if (number && dtype != DType::bool_ && !graph::is_complex(dtype)) {
        const double given = number->real();
        require(graph::is_floating(dtype)
                    ? !std::isfinite(given) || std::isfinite(round_to(dtype, given))
                    : (number->is_integer() ? *number : Number::huge(given)).fits(dtype));
    }
    require(graph::is_complex(dtype) || !graph::is_complex(dtype_of((*this)[place])));
    NDArray value = tensor(place, dtype);
    require(value.rank() == 0);
    return value;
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

NDArray for_new_tensor(const NDArray& result, bool keeps_layout) {
    return keeps_layout ? result : c_copy(result);
}

}  // namespace frit::aten
