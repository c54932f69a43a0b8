#include "aten/promotion.hpp"
#include "numpy/joining.hpp"
#include "numpy/reductions.hpp"

// One step of an LSTM or a GRU, after the products. The *workspace* has what the gradient needs.
namespace frit::aten {
namespace {

/// Splits the columns into that many gates.
std::vector<NDArray> gates_of(const NDArray& all, int count) {
    require(all.rank() == 2 && all.shape()[1] % count == 0);
    const int64_t width = all.shape()[1] / count;
    std::vector<NDArray> gates;
    gates.reserve(count);
    for (int i = 0; i < count; ++i)
        gates.push_back(slice_along(all, 1, {i * width, (i + 1) * width}));
    return gates;
}

NDArray side_by_side(std::initializer_list<NDArray> gates, DType dtype) {
    return concatenate({gates.begin(), gates.end()}, 1, dtype);
}

/// The products are the first two arguments, and their biases the fourth and fifth.
NDArray with_its_bias(const Arguments& a, std::size_t place) {
    return a.has(place + 3) ? a.floats(place) + a.floats(place + 3) : a.floats(place);
}

std::optional<NDArray> bias_gradient(const NDArray& gates, bool has_bias) {
    return has_bias ? std::optional(sum(gates, {Dims{0}})) : std::nullopt;
}

Results lstm_step(const Arguments& a) {
    const DType dtype = dtype_of(a[0]);
    const std::vector<NDArray> raw = gates_of(with_its_bias(a, 0) + with_its_bias(a, 1), 4);
    require(raw[0].shape() == a.tensor(2).shape());
    const NDArray input = logistic(raw[0]);
    const NDArray forget = logistic(raw[1]);
    const NDArray candidate = of("tanh", raw[2]);
    const NDArray output = logistic(raw[3]);
    const NDArray cell = forget * a.floats(2) + input * candidate;
    return {as_dtype(output * of("tanh", cell), dtype), as_dtype(cell, dtype),
            side_by_side({input, forget, candidate, output}, dtype)};
}

Results gradients_of_lstm_step(const Arguments& a) {
    if (!a.has(0) && !a.has(1)) return {std::nullopt, std::nullopt, std::nullopt};
    const DType dtype = dtype_of(a[4]);
    const std::vector<NDArray> gates = gates_of(a.floats(4), 4);
    const NDArray zero = full(gates[0].engine(), {}, 0, gates[0].dtype());
    const NDArray of_hidden = a.has(0) ? a.floats(0) : zero;
    const NDArray squashed = of("tanh", a.floats(3));
    const NDArray of_cell =
        of_hidden * gates[3] * (1 - squashed * squashed) + (a.has(1) ? a.floats(1) : zero);
    const auto slope = [&](int i) { return gates[i] * (1 - gates[i]); };
    const NDArray of_gates = side_by_side(
        {of_cell * gates[2] * slope(0), of_cell * a.floats(2) * slope(1),
         of_cell * gates[0] * (1 - gates[2] * gates[2]), of_hidden * squashed * slope(3)},
        dtype);
    return {of_gates, as_dtype(of_cell * gates[1], dtype), bias_gradient(of_gates, a.flag(5))};
}

Results gru_step(const Arguments& a) {
    const DType dtype = dtype_of(a[0]);
    const std::vector<NDArray> inputs = gates_of(with_its_bias(a, 0), 3);
    const std::vector<NDArray> hiddens = gates_of(with_its_bias(a, 1), 3);
    const NDArray old = a.floats(2);
    require(inputs[0].shape() == old.shape());
    const NDArray reset = logistic(inputs[0] + hiddens[0]);
    const NDArray update = logistic(inputs[1] + hiddens[1]);
    const NDArray candidate = of("tanh", inputs[2] + reset * hiddens[2]);
    return {as_dtype(candidate + update * (old - candidate), dtype),
            side_by_side({reset, update, candidate, old, hiddens[2]}, dtype)};
}

Results gradients_of_gru_step(const Arguments& a) {
    const DType dtype = dtype_of(a[1]);
    const NDArray g = a.floats(0);
    const std::vector<NDArray> saved = gates_of(a.floats(1), 5);
    const NDArray& reset = saved[0];
    const NDArray& update = saved[1];
    const NDArray& candidate = saved[2];
    const NDArray of_update = g * (saved[3] - candidate) * update * (1 - update);
    const NDArray of_candidate = g * (1 - update) * (1 - candidate * candidate);
    const NDArray of_reset = of_candidate * saved[4] * reset * (1 - reset);
    const NDArray of_inputs = side_by_side({of_reset, of_update, of_candidate}, dtype);
    const NDArray of_hiddens = side_by_side({of_reset, of_update, of_candidate * reset}, dtype);
    return {of_inputs, of_hiddens, as_dtype(g * update, dtype), bias_gradient(of_inputs, a.flag(2)),
            bias_gradient(of_hiddens, a.flag(2))};
}

}  // namespace

void add_recurrent(Operators& all) {
    all.push_back({"_thnn_fused_lstm_cell", lstm_step});
    all.push_back({"_thnn_fused_lstm_cell_backward_impl", gradients_of_lstm_step});
    all.push_back({"_thnn_fused_gru_cell", gru_step});
    all.push_back({"_thnn_fused_gru_cell_backward", gradients_of_gru_step});
}

}  // namespace frit::aten
