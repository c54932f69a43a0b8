#include "cupy/reduction_kernel.hpp"

#include <algorithm>

#include "array/core/shapes.hpp"
#include "cuda/language/vocabulary.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

constexpr std::int64_t largest_scalar = 8;
constexpr std::int64_t largest_struct = 32;

// Whether some input is contiguous along the kept axes, and not along the reduced ones.
bool is_interleaved(const Call& call) {
    return std::ranges::any_of(call.operands(), [](const Call::Operand& operand) {
        const auto& [kept, folded] = operand.strides;
        return !kept.empty() && !folded.empty() && kept.back() == 1 && folded.back() > 1;
    });
}

}  // namespace

ReductionKernel::ReductionKernel(Common common, Texts texts)
    : common_(std::move(common)),
      parameters_(common_.name, common_.inputs, common_.outputs),
      texts_(std::move(texts)) {
    if (parameters_.input_count() == parameters_.all().size()) {
        throw ValueError(text("{}: a reduction needs an output", common_.name));
    }
}

bool ReductionKernel::has_identity() const { return !trim(texts_.identity).empty(); }

std::shared_ptr<ReductionKernel::Variant> ReductionKernel::write(const Call& call) const {
    Frame frame(common_, call);
    const std::string_view given = trim(texts_.type);
    std::optional<DType> dtype = cuda::is_scalar_type(given) ? std::nullopt : dtype_named(given);
    if (given.empty()) dtype = call.operands()[parameters_.input_count()].dtype;
    const std::string type = dtype ? type_of(*dtype) : frame.statements("reduce_type", given);
    const bool is_scalar = dtype || cuda::is_scalar_type(given.substr(0, given.find(' '))) ||
                           std::ranges::count(parameters_.all(), given, &Parameter::type) > 0;

    kernels::Folding folding{"_type_reduce", is_scalar ? largest_scalar : largest_struct};
    const std::int64_t size = folding.size;
    const std::string reduce = frame.statements("reduce_expr", texts_.reduce);
    const std::string line = frame.coordinates(Call::kept, "frit_line");
    const std::string map = frame.statements("map_expr", texts_.map);
    folding.fetch =
        line + frame.coordinates(Call::folded, "frit_i") + frame.inputs() +
        "{ const long _i = frit_line, _J = frit_i, _j = _J * frit_size_of__out_ind + _i;\n";
    if (has_identity()) {
        folding.identity = text("return {};", frame.statements("identity", texts_.identity));
        folding.combine = text("const _type_reduce a = frit_a, b = frit_b;\nreturn {};", reduce);
        folding.fetch += text("return {}; }}", map);
    } else {
        folding = {
            "frit_Maybe", 2 * size, "frit_Maybe frit_none = {0};\nreturn frit_none;",
            text("if (!frit_a.is_there) return frit_b;\nif (!frit_b.is_there) return frit_a;\n"
                 "const _type_reduce a = frit_a.value, b = frit_b.value;\n"
                 "frit_a.value = {};\nreturn frit_a;",
                 reduce),
            text("{}frit_Maybe frit_one = {{1}};\nfrit_one.value = {};\nreturn frit_one; }}",
                 folding.fetch, map)};
    }
    folding.deliver =
        text("{}const _type_reduce a = frit_item{};\n", line, has_identity() ? "" : ".value") +
        frame.with_outputs(frame.statements("post_map_expr", texts_.post_map));

    kernels::Snippet snippet = frame.finish();
    snippet.preamble += text(
        "typedef {0} _type_reduce;\n"
        "typedef struct {{ int is_there; _type_reduce value; }} frit_Maybe;\n"
        "typedef char reduce_type_fits_{1}_bytes[sizeof(_type_reduce) <= {1} "
        "? 1 : -1];\n",
        type, size);
    snippet.prologue += text(
        "const long frit_size_of__out_ind = {};\n"
        "const long frit_size_of__in_ind = frit_size_of__out_ind * {};\n",
        frame.size(Call::kept), frame.size(Call::folded));
    return std::make_shared<Variant>(Variant{
        {std::move(snippet), std::move(folding)}, frame.needs_shapes(), frame.has_assertions()});
}

std::vector<NDArray> ReductionKernel::operator()(std::span<const array::Input> arguments,
                                                 const array::Over& over) {
    const EngineLock lock;
    Call call(parameters_, arguments);
    const Dims shape = call.broadcast_shape(false).value_or(Dims());
    const graph::Axes axes =
        over.axes ? array::normal_axes(*over.axes, shape.size()) : graph::all_axes(shape.size());
    Dims result;
    for (int axis = 0; axis < shape.size(); ++axis) {
        const bool is_folded = graph::contains(axes, axis);
        if (!is_folded || over.keepdims) result.push_back(is_folded ? 1 : shape[axis]);
    }
    if (!has_identity() && select(shape, axes).product() == 0) {
        throw ValueError(
            text("{}: has no identity, so it cannot fold an empty axis of the shape {}",
                 common_.name, to_text(shape)));
    }
    call.spread_over(shape, axes, result);
    if (result.product() == 0) return call.finish();

    std::string key = call.key();
    std::shared_ptr<Variant> variant = variants_.find(key);
    if (!variant) variants_.insert(std::move(key), variant = write(call));
    kernels::Library& library = call.engine().library();
    variant->kernel.prepare(library);
    variant->kernel.launch(library, result.product(), call.extents(Call::folded).product(),
                           is_interleaved(call),
                           call.kernel_arguments(variant->needs_shapes, variant->has_assertions));
    return call.finish();
}

}  // namespace frit::cupy
