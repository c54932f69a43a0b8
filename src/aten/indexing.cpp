#include "numpy/indexing.hpp"

#include "array/bounds.hpp"
#include "aten/promotion.hpp"
#include "numpy/joining.hpp"
#include "primitives/primitives.hpp"

namespace frit::aten {
namespace {

bool is_index(DType dtype) { return dtype == DType::int64 || dtype == DType::int32; }

/// A tensor without axes counts as a vector.
NDArray with_an_axis(const NDArray& x) { return x.rank() == 0 ? expand_dims(x, {0}) : x; }

NDArray checked(const NDArray& indices, int64_t extent) {
    require(indices.size() == 0 ||
            (is_index(indices.dtype()) && !first_outside(indices, Bounds::of(0, extent - 1))));
    return as_dtype(indices, DType::int64);
}

std::vector<Subscript> key_at(const Arguments& a, std::size_t place) {
    require(a[place].list() != nullptr);
    const Arguments items(*a[place].list());
    std::vector<Subscript> key;
    for (std::size_t i = 0; i < a[place].list()->size(); ++i) {
        if (!items.has(i)) {
            key.emplace_back(Index(Slice{}));
            continue;
        }
        const NDArray index = items.tensor(i);
        require(is_index(index.dtype()) || index.dtype() == DType::bool_);
        key.emplace_back(IndexArray{index});
    }
    return key;
}

NDArray private_copy(const NDArray& x) { return copy_as(x, x.dtype()); }

Results put(const Arguments& a) {
    const NDArray result = private_copy(a.tensor(0));
    const NDArray values = a.tensor(2);
    require(values.dtype() == result.dtype() ||
            (!a[2].array() && !graph::is_complex(values.dtype())));
    const std::vector<Subscript> key = key_at(a, 1);
    if (a.flag(3)) {
        apply_at("add", result, key, values);
    } else {
        set_items(result, key, values);
    }
    return Results::as_it_lies(result);
}

/// The part of `x` that `index` spans on all axes but `kept`.
NDArray spanned(NDArray x, const NDArray& index, int kept) {
    require(x.rank() == index.rank());
    for (int axis = 0; axis < x.rank(); ++axis) {
        if (axis == kept) continue;
        require(index.shape()[axis] <= x.shape()[axis]);
        x = slice_along(x, axis, {0, index.shape()[axis]});
    }
    return x;
}

Results gathered(const Arguments& a) {
    const NDArray x = with_an_axis(a.tensor(0));
    const NDArray given = a.tensor(2);
    const int axis = a.axis(1, x);
    if (given.size() == 0) return full(x.engine(), given.shape(), 0, x.dtype());
    const NDArray index = checked(with_an_axis(given), x.shape()[axis]);
    return reshape(take_along(spanned(x, index, axis), index, axis), given.shape());
}

/// The arguments start with the tensor, an axis, the indices and the source.
Results scattered(const Arguments& a, std::optional<Op> op) {
    const NDArray result = private_copy(a.tensor(0));
    const NDArray target = with_an_axis(result);
    const int axis = a.axis(1, target);
    require(!a[3].array() || dtype_of(a[3]) == result.dtype());
    require(!op || !graph::is_complex(result.dtype()));
    if (a.tensor(2).size() == 0) return Results::as_it_lies(result);
    const NDArray index = checked(with_an_axis(a.tensor(2)), target.shape()[axis]);
    const NDArray values = a[3].array() ? spanned(with_an_axis(a.tensor(3)), index, -1)
                                        : a.value_for(3, result.dtype());
    Layout others = spanned(target, index, axis).layout();
    others.shape[axis] = 1;
    scatter(target, places_of(target, others) + index * others.strides[axis], values, op);
    return Results::as_it_lies(result);
}

Op operation_named(std::string_view name) {
    if (name == "sum" || name == "add") return "add";
    if (name == "prod" || name == "multiply") return "multiply";
    require(name == "amax" || name == "amin");
    return name == "amax" ? Op("maximum") : Op("minimum");
}

// Without the tensor's own elements, those that get anything start from the first of their terms.
Results scattered_and_reduced(const Arguments& a) {
    const bool is_mean = a.name(4) == "mean";
    const Op op = operation_named(is_mean ? "sum" : a.name(4));
    Argument::List changed(a.first(4).begin(), a.first(4).end());
    const auto scatter_into = [&](const NDArray& x, const Argument& source, std::optional<Op> how) {
        changed[0] = {x};
        changed[3] = source;
        return *scattered(Arguments(changed), how).all[0].array();
    };
    NDArray x = a.tensor(0);
    require(x.dtype() != DType::bool_);
    if (!a.flag(5)) {
        const Argument identity{Number(op == "multiply" ? 1 : 0)};
        x = scatter_into(x, op == "add" || op == "multiply" ? identity : a[3], std::nullopt);
    }
    const NDArray folded = scatter_into(x, a[3], op);
    if (!is_mean) return Results::as_it_lies(folded);
    const NDArray own = full(x.engine(), x.shape(), a.integer(5), DType::int32);
    const NDArray counts =
        as_dtype(apply("maximum", {scatter_into(own, {Number(1)}, Op("add")), 1}), x.dtype());
    return graph::is_integer(x.dtype()) ? floor_divide(folded, counts) : folded / counts;
}

Results scattered_by_mask(const Arguments& a) {
    const NDArray x = a.tensor(0);
    const NDArray source = flatten(a.tensor(2));
    require(dtype_of(a[1]) == DType::bool_ && source.dtype() == x.dtype());
    const NDArray places = flat_nonzero(broadcast_to(a.tensor(1), x.shape()));
    require(places.size() <= source.size());
    const NDArray result = c_copy(x);
    scatter(result, places, slice_along(source, 0, {0, places.size()}), std::nullopt, true);
    return result;
}

Results put_flat(const Arguments& a) {
    const NDArray result = c_copy(a.tensor(0));
    const NDArray values = flatten(a.tensor(2));
    const std::array key{Subscript(IndexArray{flatten(a.tensor(1))})};
    require(dtype_of(a[1]) == DType::int64 && values.dtype() == result.dtype() &&
            values.size() == a.tensor(1).size());
    a.flag(3) ? apply_at("add", flatten(result), key, values)
              : set_items(flatten(result), key, values);
    return result;
}

/// The arguments start with the tensor, an axis and a vector of indices.
struct Slices {
    explicit Slices(const Arguments& a)
        : whole(a.tensor(0)),
          axis(a.axis(1, whole)),
          indices(checked(with_an_axis(a.tensor(2)), with_an_axis(whole).shape()[axis])) {
        require(indices.rank() == 1);
    }

    /// `source` must have one slice for each index.
    Results written(const NDArray& source, bool adds) const {
        const NDArray result = private_copy(whole);
        const NDArray target = with_an_axis(result);
        Dims shape = target.shape();
        shape[axis] = indices.size();
        require(source.dtype() == whole.dtype() && with_an_axis(source).shape() == shape);
        if (adds) {
            apply_at("add", target, key_along(axis, indices), source);
        } else {
            set_items(target, key_along(axis, indices), source);
        }
        return Results::as_it_lies(result);
    }

    NDArray whole;
    int axis;
    NDArray indices;
};

Results filled_slices(const Arguments& a) {
    const NDArray result = private_copy(a.tensor(0));
    std::vector<Subscript> key(a.axis(1, result), Index(Slice{}));
    require(dtype_of(a[2]) == DType::int64 && a.tensor(2).rank() <= 1 && a.tensor(3).rank() == 0);
    key.emplace_back(IndexArray{a.tensor(2)});
    set_items(with_an_axis(result), key, a.value_for(3, result.dtype()));
    return Results::as_it_lies(result);
}

Results gradient_of_embedding(const Arguments& a) {
    require(!a.flag(4));
    const NDArray g = a.floats(0);
    const NDArray rows = checked(a.tensor(1), a.integer(2));
    const NDArray sums = full(g.engine(), {a.integer(2), g.shape().back()}, 0, g.dtype());
    const NDArray counted =
        a.integer(3) < 0 ? g : where(expand_dims(equal(rows, a.integer(3)), {-1}), 0, g);
    apply_at("add", sums, key_along(0, rows), counted);
    return as_dtype(sums, dtype_of(a[0]));
}

Results selected(const Arguments& a) {
    Dims shape = a.tensor(0).shape();
    require(dtype_of(a[1]) == DType::bool_ && broadcast_with(shape, a.tensor(1).shape()));
    return compact(flatten(broadcast_to(a.tensor(0), shape)),
                   flatten(broadcast_to(a.tensor(1), shape)));
}

}  // namespace

void add_indexing(Operators& all) {
    using A = const Arguments&;
    all.push_back({"index.Tensor _unsafe_index.Tensor",
                   [](A a) -> Results { return get_items(a.tensor(0), key_at(a, 1)); },
                   Operator::takes_host_indices});
    all.push_back(
        {"index_put _index_put_impl_", put, Operator::takes_host_indices | Operator::changes_some});
    all.push_back({"gather", gathered});
    all.push_back({"scatter.src scatter.value", [](A a) { return scattered(a, std::nullopt); }});
    all.push_back({"scatter_add", [](A a) { return scattered(a, Op("add")); }});
    all.push_back({"scatter.reduce scatter.value_reduce",
                   [](A a) { return scattered(a, operation_named(a.name(4))); }});
    all.push_back({"scatter_reduce.two", scattered_and_reduced});
    all.push_back({"masked_scatter", scattered_by_mask});
    all.push_back({"put", put_flat});
    all.push_back({"index_select", [](A a) -> Results {
                       const Slices slices(a);
                       const NDArray taken =
                           take(with_an_axis(slices.whole), slices.indices, slices.axis);
                       return slices.whole.rank() == 0 ? reshape(taken, {}) : taken;
                   }});
    all.push_back({"index_add",
                   [](A a) { return Slices(a).written(scaled(a.tensor(3), a.number(4)), true); }});
    all.push_back({"index_copy", [](A a) { return Slices(a).written(a.tensor(3), false); }});
    all.push_back(
        {"index_fill.int_Scalar index_fill.int_Tensor", filled_slices, Operator::changes_some});
    all.push_back({"embedding_dense_backward", gradient_of_embedding});
    all.push_back({"masked_select", selected});
    all.push_back({"take", [](A a) -> Results {
                       require(dtype_of(a[1]) == DType::int64);
                       return get_items(flatten(a.tensor(0)),
                                        std::array{Subscript(IndexArray{a.tensor(1)})});
                   }});
    all.push_back({"nonzero", [](A a) -> Results {
                       const NDArray x = a.tensor(0);
                       const NDArray places = swap_axes(stack(nonzero(with_an_axis(x)), {}), 0, 1);
                       return slice_along(places, 1, {0, x.rank()});
                   }});
}

}  // namespace frit::aten
