#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "array/algebra.hpp"

// PyTorch's ATen operators on Frit's arrays. Nothing here knows PyTorch's types.
//
// A kernel need not say what is wrong with its arguments. If it throws before it has written
// anything, the call is repeated on the CPU, which gives PyTorch's own error or else the result.
namespace frit::aten {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators
using std::int64_t;

/// The kernel does not take these arguments.
class Declined : public ValueError {
public:
    Declined() : ValueError("the device has no kernel for these arguments") {}
};

inline void require(bool holds) {
    if (!holds) throw Declined();
}

/// One argument or result. A generator is the key that was drawn from it, and a memory format is
/// its name. A tensor of the CPU without axes is a number with its own dtype.
struct Argument {
    using List = std::vector<Argument>;

    bool is_none() const { return std::holds_alternative<std::monostate>(value); }
    const NDArray* array() const { return std::get_if<NDArray>(&value); }
    const Number* number() const { return std::get_if<Number>(&value); }
    const List* list() const { return std::get_if<List>(&value); }

    std::variant<std::monostate, NDArray, Number, DType, std::string, List> value;
};

/// The arguments in the order of the schema, with their defaults. Any further one counts as `None`.
class Arguments {
public:
    explicit Arguments(std::span<const Argument> all) : all_(all) {}

    const Argument& operator[](std::size_t place) const;
    std::span<const Argument> first(std::size_t count) const { return all_.first(count); }
    bool has(std::size_t place) const { return !(*this)[place].is_none(); }

    /// A number becomes an array without axes.
    NDArray tensor(std::size_t place) const;
    /// The same in that dtype, into which an integer wraps.
    NDArray tensor(std::size_t place, DType dtype) const;
    /// A single value for a tensor of that dtype, which must be able to hold it.
    NDArray value_for(std::size_t place, DType dtype) const;
    /// A tensor of real floats, as float32 if it has halves.
    NDArray floats(std::size_t place) const;
    std::vector<NDArray> tensors(std::size_t place) const;
    Number number(std::size_t place, const Number& otherwise = 0) const;
    double real(std::size_t place, double otherwise = 0) const;
    int64_t integer(std::size_t place) const;
    bool flag(std::size_t place) const { return integer(place) != 0; }
    /// `None` is an empty list.
    Dims dims(std::size_t place) const;
    /// An axis of the array, which may have none if that is 0 or -1.
    int axis(std::size_t place, const NDArray& array) const;
    std::optional<DType> dtype(std::size_t place) const;
    std::string_view name(std::size_t place) const;

private:
    std::span<const Argument> all_;
};

/// What a kernel returns. Each array becomes a new tensor in C order, unless it `keeps_layout`.
struct Results {
    Results() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): most kernels return one array
    Results(NDArray array) { all.push_back({std::move(array)}); }
    Results(std::initializer_list<std::optional<NDArray>> arrays);
    static Results of_number(const Number& number);
    /// For a new array that no argument shares.
    static Results as_it_lies(NDArray array);

    Argument::List all;
    bool keeps_layout = false;
};

struct Operator {
    enum Trait : std::uint8_t {
        /// It also serves the `_foreach_` operators of its name, and may cast into `out=`.
        is_elementwise = 1,
        /// Its lists of indices may have tensors of the CPU.
        takes_host_indices = 2,
        /// PyTorch may pass it a view whose negation is still to be done.
        sees_negation = 4,
        /// In place it changes only some elements, so its tensor may repeat elements.
        changes_some = 8,
    };

    bool has(Trait trait) const { return (traits & trait) != 0; }

    /// Its overloads in ATen, between spaces. Each also stands for its `out=` and in-place forms.
    std::string overloads;
    std::function<Results(const Arguments&)> kernel;
    unsigned traits = 0;
};
using Operators = std::vector<Operator>;

const Operators& operators();
void add_arithmetic(Operators& all);
void add_activations(Operators& all);
void add_reductions(Operators& all);
void add_arranging(Operators& all);
void add_indexing(Operators& all);
void add_creation(Operators& all);
void add_random(Operators& all);
void add_products(Operators& all);
void add_windows(Operators& all);
void add_resampling(Operators& all);
void add_normalisation(Operators& all);
void add_losses(Operators& all);
void add_recurrent(Operators& all);
void add_optimisers(Operators& all);

/// An array that can become a tensor: one with a cell of its own, which it fills.
NDArray for_new_tensor(const NDArray& result, bool keeps_layout);

}  // namespace frit::aten
