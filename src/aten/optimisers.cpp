#include <cmath>

#include "array/writes.hpp"
#include "aten/promotion.hpp"
#include "numpy/reductions.hpp"

// The fused optimisers, and the scaling of gradients. These kernels write to their arguments.
namespace frit::aten {
namespace {

/// What a `GradScaler` passes to a fused step: its scale at `place`, and then whether it found an
/// infinity.
struct Scaling {
    Scaling(const Arguments& a, std::size_t place) {
        if (a.has(place)) scale = reshape(a.floats(place), {});
        if (a.has(place + 1)) is_skipped = reshape(a.tensor(place + 1, DType::bool_), {});
    }

    void update(const NDArray& target, const NDArray& value) const {
        assign(target, is_skipped ? where(*is_skipped, target, value) : value);
    }

    /// The tensor gets its true gradient too.
    NDArray unscaled(const NDArray& gradient) const {
        NDArray wide = as_dtype(gradient, graph::widened(gradient.dtype()));
        if (!scale) return wide;
        NDArray plain = wide / *scale;
        update(gradient, plain);
        return plain;
    }

    std::optional<NDArray> scale;
    std::optional<NDArray> is_skipped;
};

/// That many lists are the first arguments. Each is as long as the first, and like it in each
/// tensor's shape, or is empty.
std::vector<std::vector<NDArray>> lists_of(const Arguments& a, std::size_t count) {
    std::vector<std::vector<NDArray>> lists;
    for (std::size_t place = 0; place < count; ++place) {
        const std::vector<NDArray>& list = lists.emplace_back(a.tensors(place));
        require(list.empty() ||
                std::ranges::equal(list, lists[0], [](const NDArray& x, const NDArray& y) {
                    return x.shape() == y.shape() && graph::is_floating(x.dtype());
                }));
    }
    return lists;
}

template <bool is_decoupled>
Results adam(const Arguments& a) {
    const auto lists = lists_of(a, 5);
    const std::vector<NDArray> steps = a.tensors(5);
    const std::size_t count = lists[0].size();
    require(lists[1].size() == count && lists[2].size() == count && lists[3].size() == count &&
            steps.size() == count && (!a.flag(11) || lists[4].size() == count));
    const Scaling scaling(a, 13);
    const double first_beta = a.real(7);
    const double second_beta = a.real(8);
    const double decay = a.real(9);
    for (std::size_t i = 0; i < count; ++i) {
        NDArray g = scaling.unscaled(lists[1][i]);
        const auto wide = [&](const NDArray& x) { return as_dtype(x, g.dtype()); };
        const NDArray rate = a.tensor(6, g.dtype());
        NDArray p = wide(lists[0][i]);
        if (a.flag(12)) g = -g;
        if (decay != 0 && is_decoupled) p = p * (1 - rate * decay);
        if (decay != 0 && !is_decoupled) g = g + p * decay;
        const NDArray average = wide(lists[2][i]) * first_beta + g * (1 - first_beta);
        const NDArray square = wide(lists[3][i]) * second_beta + g * g * (1 - second_beta);
        const NDArray used = a.flag(11) ? apply("maximum", {wide(lists[4][i]), square}) : square;
        const auto correction = [&](double beta) {
            return -of("expm1", wide(steps[i]) * std::log(beta));
        };
        const NDArray root = of("sqrt", used) / of("sqrt", correction(second_beta)) + a.real(10);
        scaling.update(lists[0][i], p - rate / correction(first_beta) * average / root);
        scaling.update(lists[2][i], average);
        scaling.update(lists[3][i], square);
        if (a.flag(11)) scaling.update(lists[4][i], used);
    }
    return {};
}

Results sgd(const Arguments& a) {
    const auto lists = lists_of(a, 3);
    const double momentum = a.real(4);
    require(lists[1].size() == lists[0].size() &&
            (momentum == 0 || lists[2].size() == lists[0].size()));
    const Scaling scaling(a, 10);
    for (std::size_t i = 0; i < lists[0].size(); ++i) {
        NDArray g = scaling.unscaled(lists[1][i]);
        const NDArray p = as_dtype(lists[0][i], g.dtype());
        if (a.flag(8)) g = -g;
        if (a.real(3) != 0) g = g + p * a.real(3);
        if (momentum != 0) {
            const NDArray velocity =
                a.flag(9) ? g : as_dtype(lists[2][i], g.dtype()) * momentum + g * (1 - a.real(6));
            scaling.update(lists[2][i], velocity);
            g = a.flag(7) ? g + velocity * momentum : velocity;
        }
        scaling.update(lists[0][i], p - a.tensor(5, g.dtype()) * g);
    }
    return {};
}

Results check_and_unscale(const Arguments& a) {
    const NDArray found = a.tensor(1);
    const NDArray factor = reshape(a.floats(2), {});
    const auto lists = lists_of(a, 1);
    for (const NDArray& gradient : lists[0]) {
        assign(found, where(all(of("isfinite", gradient), {}), found, 1));
        assign(gradient, gradient * factor);
    }
    return {};
}

Results next_scale(const Arguments& a) {
    const NDArray scale = a.tensor(0);
    const NDArray has_overflowed = a.tensor(2, DType::bool_);
    const NDArray successes = a.tensor(1) + 1;
    const NDArray is_due = equal(successes, a.integer(5));
    const NDArray grown = scale * a.real(3);
    assign(a.tensor(1), where(has_overflowed | is_due, 0, successes));
    return reshape(where(has_overflowed, scale * a.real(4),
                         where(is_due & of("isfinite", grown), grown, scale)),
                   scale.shape());
}

}  // namespace

void add_optimisers(Operators& all) {
    all.push_back({"_fused_adam_ _fused_adam_.tensor_lr", adam<false>});
    all.push_back({"_fused_adamw_ _fused_adamw_.tensor_lr", adam<true>});
    all.push_back({"_fused_sgd_ _fused_sgd_.tensor_lr", sgd});
    all.push_back({"_amp_foreach_non_finite_check_and_unscale_", check_and_unscale});
    all.push_back({"_amp_update_scale_", next_scale});
}

}  // namespace frit::aten
