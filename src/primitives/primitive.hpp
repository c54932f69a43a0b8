#pragma once

#include <cstring>
#include <type_traits>

#include "array/algebra.hpp"
#include "array/function.hpp"
#include "kernels/element_types.hpp"
#include "kernels/launches.hpp"
#include "primitives/primitives.hpp"

// How a primitive is defined. It is a struct with these members:
//
//     static constexpr Traits traits;                  its name, and what may fuse with it
//     Specs results(std::span<const Spec>) const;      the dtypes and shapes of its results
//     void launch(Launches&) const;                    lists its launches
//     Gradient gradient(std::span<const Input>, const Results&) const;   unless it has none
//
// Its fields are part of the key of every plan that has it. A number that changes from call to call
// should therefore be an input, which reaches the kernel as a scalar.
namespace frit::array {

using graph::Inputs;
using graph::Spec;
using kernels::Launches;
using kernels::Operand;
using kernels::WrittenKernel;
using Traits = graph::PrimitiveTraits;
using Specs = std::vector<Spec>;
using Results = std::vector<NDArray>;

namespace detail {

/// `recipe` has the primitive, and for a product its operation and the axes that it sums.
Results record_primitive(graph::Recipe recipe, std::span<const Input> inputs);

template <class P>
P from_attributes(const graph::Attributes& attributes) {
    P primitive{};
    if constexpr (!std::is_empty_v<P>)
        std::memcpy(static_cast<void*>(&primitive), attributes.data(), sizeof(P));
    return primitive;
}

template <class P>
inline constexpr graph::PrimitiveType type_of{
    P::traits,
    [](const graph::Attributes& attributes, std::span<const Spec> inputs) {
        return from_attributes<P>(attributes).results(inputs);
    },
    [](const graph::Attributes& attributes, Launches& launches) {
        if constexpr (P::traits.inputs != Inputs::factors)
            from_attributes<P>(attributes).launch(launches);
    },
};

template <class P>
graph::Recipe recipe_for(const P& primitive) {
    static_assert(sizeof(P) <= sizeof(graph::Attributes), "a primitive's fields may have 16 bytes");
    static_assert(std::is_empty_v<P> || std::has_unique_object_representations_v<P>,
                  "a primitive's fields must be integers, bools or enums with no padding between");
    graph::Recipe recipe{.kind = graph::Kind::primitive, .primitive = {&type_of<P>}};
    if constexpr (!std::is_empty_v<P>)
        std::memcpy(recipe.primitive.attributes.data(), &primitive, sizeof(P));
    if constexpr (P::traits.inputs == Inputs::factors) {
        recipe.op = primitive.op;
        recipe.axes = primitive.summed_axes();
    }
    return recipe;
}

}  // namespace detail

/// Adds a primitive to the graph, and to the tape if an input needs a gradient. Nothing runs yet.
/// The results are new arrays in C order. The first input must be an array, and the caller checks
/// the inputs' dtypes and shapes.
template <class P>
Results record(const P& primitive, std::initializer_list<Input> given) {
    const std::span<const Input> inputs(given.begin(), given.end());
    return taped(
        P::traits.name, inputs,
        [&] { return detail::record_primitive(detail::recipe_for(primitive), inputs); },
        [&]([[maybe_unused]] const Results& results, const Function&) -> Gradient {
            if constexpr (requires { &P::gradient; }) {
                return primitive.gradient(inputs, results);
            } else {
                return {};
            }
        });
}

}  // namespace frit::array
