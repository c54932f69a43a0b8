#include "primitives/attention/attention.hpp"

#include "array/reduce.hpp"
#include "codegen/arithmetic.hpp"
#include "codegen/product/product.hpp"
#include "codegen/product/tiles.hpp"
#include "engine/engine.hpp"
#include "primitives/primitive.hpp"
#include "support/arithmetic.hpp"
#include "support/lock.hpp"

namespace frit::array {
namespace {

constexpr std::string_view lanes_source =
#include "primitives/attention/common.cl.inc"

#include "primitives/attention/lanes.cl.inc"
    ;
constexpr std::string_view tiles_source =
#include "primitives/attention/common.cl.inc"  // NOLINT(readability-duplicate-include)

#include "primitives/attention/tiles.cl.inc"
    ;
constexpr std::string_view warps_source =
#include "primitives/attention/common.cl.inc"  // NOLINT(readability-duplicate-include)

#include "primitives/attention/warps.cl.inc"
    ;

constexpr int largest_attention_group = 128;
constexpr std::int64_t rows_of_a_warp = 16;
constexpr std::int64_t largest_head_on_cores = 128;
constexpr std::int64_t longest_sequence = 1 << 24;  // whose positions are exact as floats

/// What one launch sums.
struct Pass {
    bool is_forward;
    bool owns_keys;
    bool with_slopes;  ///< the gradient of the own side's rows
    bool with_values;  ///< the weighted rows of the other side
};

/// The sizes of tiles.cl.
struct AttentionTile {
    int rows;
    int slice;

    std::int64_t height(int items) const { return std::int64_t{items} / 16 * rows; }

    /// Nothing for a CPU, or for a GPU that has no room for it.
    static std::optional<AttentionTile> choose(const kernels::Geometry& device, DType dtype,
                                               std::int64_t longest_row) {
        constexpr std::int64_t width = 64;
        constexpr std::int64_t padding = 4;
        const int items = std::min(device.group_size(), largest_attention_group);
        const int size = graph::size_of(graph::widened(dtype));
        const AttentionTile tile{longest_row <= width && size == 4 ? 8 : 4, 128 / size};
        const std::int64_t weights_and_exchange = tile.height(items) * (width + padding + 16);
        const std::int64_t others = width * (tile.slice + padding);
        if (device.is_cpu() || items < 32 ||
            (weights_and_exchange + others) * size > device.local_memory())
            return std::nullopt;
        return tile;
    }
};

/// The inputs are the queries, keys, values, scale, dropout, key and bias. Those of the gradients
/// go on with the result's gradient, the normalisers, and each query's mean of its weights'
/// gradients.
struct AttentionForm {
    bool is_causal;
    bool has_bias;
    bool has_dropout;
    bool is_on_cores;  ///< the operands are then halves
    bool is_emulated;

    std::string preamble(const Launches& launches, const Pass& pass, int lanes) const {
        const DType stored = launches.input(0).dtype;
        const DType dtype = graph::widened(stored);
        const std::int64_t size = launches.input(0).shape[3];
        const std::int64_t value_size = launches.input(2).shape[3];
        codegen::Source source;
        codegen::Arithmetic arithmetic(source, lanes, launches.quirks());
        const std::string exponential = arithmetic.apply("exp", dtype, {"x"});
        const bool is_fused = !launches.quirks().has(cl::Quirk::emulates_fma);
        std::string macros = join(source.helpers(), "\n") + "\n";
        const auto define = [&](const char* name, const auto& value) {
            macros += text("#define {} {}\n", name, value);
        };
        define("M", is_on_cores ? "ushort" : "F");
        define("F", graph::info(dtype).register_type);
        define("F4", text("{}4", graph::info(dtype).register_type));
        define("R", arithmetic.type(dtype));
        define("U", arithmetic.type(DType::uint32));
        define("AS_R(x)", text("convert_{}(x)", arithmetic.type(dtype)));
        define("FROM_LANES(all)", lanes == 1 ? "all[0]" : text("vload{}(0, all)", lanes));
        define("TO_LANES(x, all)",
               lanes == 1 ? "(all[0] = (x))" : text("vstore{}(x, 0, all)", lanes));
        define("MULTIPLY_ADD(a, b, c)", is_fused ? "fma(a, b, c)" : "(a * b + c)");
        define("EXPONENTIAL_OF_X", exponential);
        for (const auto& [name, value] :
             std::initializer_list<std::pair<const char*, std::int64_t>>{
                 {"LANES", lanes},
                 {"FACTOR_BITS", 16},
                 {"IS_BFLOAT", stored == DType::bfloat16},
                 {"EMULATED", is_emulated},
                 {"SIZE", size},
                 {"VALUE_SIZE", value_size},
                 {"HAS_BIAS", has_bias},
                 {"HAS_DROPOUT", has_dropout},
                 {"IS_FORWARD", pass.is_forward},
                 {"OWNS_KEYS", pass.owns_keys},
                 {"WITH_SLOPES", pass.with_slopes},
                 {"WITH_VALUES", pass.with_values}}) {
            define(name, value);
        }
        return is_on_cores ? macros + std::string(codegen::cores_source(codegen::Cores::warps))
                           : macros;
    }

    void list(Launches& launches, const Pass& pass, kernels::Argument normalisers,
              kernels::Argument slopes, kernels::Argument weighted) const {
        const Operand q = launches.input(0);
        const Operand k = launches.input(1);
        const Operand v = launches.input(2);
        const Operand bias = launches.input(6);
        const int lanes =
            launches.is_cpu() ? launches.lanes_of_doubles() * 8 / graph::size_of(q.dtype) : 1;
        const Dims strides =
            broadcast(Layout::dense(bias.shape), {q.shape[0], q.shape[1], q.shape[2], k.shape[2]})
                .strides;
        const Dims& own = pass.owns_keys ? k.shape : q.shape;
        const std::int64_t terms = 2 * (q.size() + q.size() / q.shape[3] * v.shape[3]) * k.shape[2];
        const auto unless_forward = [&](int input) -> kernels::Argument {
            return pass.is_forward ? kernels::null_buffer : launches.input(input);
        };
        const std::initializer_list<kernels::Argument> operands{
            q.shape[1],
            q.shape[1] / k.shape[1],
            q.shape[2],
            k.shape[2],
            is_causal,
            strides[0],
            strides[1],
            strides[2],
            strides[3],
            q,
            k,
            v,
            launches.input(3),
            launches.input(4),
            has_dropout ? kernels::Argument(launches.input(5)) : kernels::null_buffer,
            has_bias ? kernels::Argument(bias) : kernels::null_buffer,
            unless_forward(7),
            normalisers,
            unless_forward(9),
            slopes,
            weighted};
        launches.limit_group_size(largest_attention_group);
        const std::optional<AttentionTile> tile =
            AttentionTile::choose(launches, q.dtype, std::max(q.shape[3], v.shape[3]));
        const std::int64_t together = is_on_cores ? launches.group_size() / 32 * rows_of_a_warp
                                      : tile      ? tile->height(launches.group_size())
                                                  : lanes;
        const std::int64_t count = own[0] * own[1] * divide_up(own[2], together);
        const kernels::Amount amount{count, terms / count, 2 * q.bytes() + k.bytes() + v.bytes()};
        const std::string macros = preamble(launches, pass, lanes);
        if (is_on_cores) {
            launches.launch_groups({warps_source, macros, "tensor_attention"}, amount, operands);
        } else if (tile) {
            const std::string sizes =
                text("#define ROWS {}\n#define SLICE {}\n", tile->rows, tile->slice);
            launches.launch_groups({tiles_source, macros + sizes, "tiled_attention"}, amount,
                                   operands);
        } else {
            launches.launch_units({lanes_source, macros, "attention"}, amount, operands);
        }
    }
};

struct Attention : AttentionForm {
    static constexpr Traits traits{"attention"};

    static Specs results(std::span<const Spec> inputs) {
        const auto [dtype, shape] = inputs[0];
        return {{dtype, {shape[0], shape[1], shape[2], inputs[2].shape[3]}},
                {graph::widened(dtype), {shape[0], shape[1], shape[2], 2}}};
    }

    void launch(Launches& launches) const {
        list(launches, {true, false, false, true}, launches.result(1), kernels::null_buffer,
             launches.result(0));
    }
};

struct AttentionGradients : AttentionForm {
    static constexpr Traits traits{"attention's gradients"};

    static Specs results(std::span<const Spec> inputs) { return {inputs[0], inputs[1], inputs[2]}; }

    // A GPU's work-item may lack the registers for the keys' and the values' sums at once.
    void launch(Launches& launches) const {
        const auto sum = [&](const Pass& pass) {
            if (!pass.with_slopes && !pass.with_values) return;
            const auto result = [&](bool is_summed, int which) -> kernels::Argument {
                return is_summed ? launches.result(which) : kernels::null_buffer;
            };
            list(launches, pass, launches.input(8),
                 result(pass.with_slopes, pass.owns_keys ? 1 : 0), result(pass.with_values, 2));
        };
        sum({false, false, launches.wants(0), false});
        const bool holds_both =
            launches.is_cpu() || launches.input(0).shape[3] <= (is_on_cores ? 64 : 128);
        sum({false, true, launches.wants(1), launches.wants(2) && holds_both});
        sum({false, true, false, launches.wants(2) && !holds_both});
    }
};

AttentionForm form_of(const FusedAttention& how) {
    if (!can_fuse(how)) throw ValueError("attention: these operands do not suit the fused kernels");
    AttentionForm form{how.is_causal, how.bias.has_value(), how.dropout > 0, false, false};
    const DType dtype = how.queries.dtype();
    const std::int64_t size = how.queries.shape()[3];
    if (!graph::is_half(dtype) || size % 16 != 0 || size > largest_head_on_cores ||
        how.values.shape()[3] != size)
        return form;
    const EngineLock lock;
    Engine& engine = how.queries.engine();
    probe_tensor_cores(engine, dtype, how.queries.size());
    for (const codegen::Tiling& tiling : codegen::tilings_for(engine.target(), dtype)) {
        if (tiling.tile.cores != codegen::Cores::warps) continue;
        form.is_on_cores = true;
        form.is_emulated = tiling.tile.emulated;
    }
    return form;
}

/// The operands as the kernels take them.
struct AttentionInputs {
    explicit AttentionInputs(const FusedAttention& how)
        : form(form_of(how)),
          wide(graph::widened(how.queries.dtype())),
          dtype(form.is_on_cores ? how.queries.dtype() : wide),
          queries(as_dtype(how.queries, dtype)),
          keys(as_dtype(how.keys, dtype)),
          values(as_dtype(how.values, dtype)),
          scale(Number(how.scale).with_dtype(wide)),
          dropout(Number(how.dropout).with_dtype(wide)) {
        if (form.has_dropout) key = how.key;
        if (!how.bias) return;
        // An expanded mask is stored only once.
        Layout layout = how.bias->layout();
        for (int axis = 0; axis < layout.rank(); ++axis)
            layout.shape[axis] = layout.strides[axis] == 0 ? 1 : layout.shape[axis];
        bias = as_dtype(how.bias->view(layout), wide);
    }

    static Input or_zero(const std::optional<NDArray>& array) {
        return array ? Input(*array) : Input(0);
    }

    AttentionForm form;
    DType wide;
    DType dtype;
    NDArray queries;
    NDArray keys;
    NDArray values;
    Number scale;
    Number dropout;
    std::optional<NDArray> key;
    std::optional<NDArray> bias;
};

}  // namespace

bool can_fuse(const FusedAttention& how) {
    const Dims& q = how.queries.shape();
    const Dims& k = how.keys.shape();
    const Dims& v = how.values.shape();
    const DType dtype = how.queries.dtype();
    if (q.size() != 4 || k.size() != 4 || v.size() != 4 || !graph::is_floating(dtype) ||
        how.keys.dtype() != dtype || how.values.dtype() != dtype || q.product() == 0 ||
        k.product() == 0 || v[3] == 0) {
        return false;
    }
    return q[0] == k[0] && q[1] % k[1] == 0 && q[3] == k[3] && k == Dims{v[0], v[1], v[2], k[3]} &&
           std::max(q[3], v[3]) <= largest_fused_head && std::max(q[2], k[2]) <= longest_sequence &&
           how.dropout >= 0 && how.dropout < 1 &&
           (!how.bias || broadcasts_to(how.bias->shape(), {q[0], q[1], q[2], k[2]}));
}

// On a GPU, one launch beats those of the products and the softmax, unless a few work-groups would
// each walk a long way.
bool has_enough_queries(const FusedAttention& how) {
    constexpr std::int64_t fewest_queries = 16;
    constexpr std::int64_t longest_walk = 1024;
    const Dims& shape = how.queries.shape();
    const codegen::Target& target = how.queries.engine().target();
    return shape[2] >= fewest_queries ||
           (AttentionTile::choose(kernels::Geometry(target), how.queries.dtype(),
                                  std::max(shape[3], how.values.shape()[3])) &&
            (how.keys.shape()[2] <= longest_walk || shape[0] * shape[1] >= target.compute_units));
}

FusedResult attend_fused(const FusedAttention& how) {
    const AttentionInputs in(how);
    const Results made = record(
        Attention{in.form}, {in.queries, in.keys, in.values, in.scale, in.dropout,
                             AttentionInputs::or_zero(in.key), AttentionInputs::or_zero(in.bias)});
    return {as_dtype(made[0], how.queries.dtype()), made[1]};
}

std::array<NDArray, 3> attention_gradients(const FusedAttention& how, const FusedResult& result,
                                           const NDArray& gradient) {
    const AttentionInputs in(how);
    const Specs shapes = Attention::results(
        std::array<Spec, 3>{{{in.dtype, in.queries.shape()}, {}, {in.dtype, in.values.shape()}}});
    if (gradient.shape() != shapes[0].shape || result.values.shape() != shapes[0].shape ||
        result.normalisers.shape() != shapes[1].shape) {
        throw ValueError(text("attention: a gradient of shape {} does not suit the queries {}",
                              to_text(gradient.shape()), to_text(in.queries.shape())));
    }
    const NDArray g = as_dtype(gradient, in.dtype);
    const NDArray normalisers = as_dtype(result.normalisers, in.wide);
    const NDArray means = reduce_over(
        "add", as_dtype(g, in.wide) * as_dtype(result.values, in.wide), graph::axis_bit(3));
    const Results made = record(
        AttentionGradients{in.form},
        {in.queries, in.keys, in.values, in.scale, in.dropout, AttentionInputs::or_zero(in.key),
         AttentionInputs::or_zero(in.bias), g, normalisers, means});
    const DType dtype = how.queries.dtype();
    return {as_dtype(made[0], dtype), as_dtype(made[1], dtype), as_dtype(made[2], dtype)};
}

}  // namespace frit::array
