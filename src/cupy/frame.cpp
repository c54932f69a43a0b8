#include "cupy/frame.hpp"

#include "cupy/options.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

std::map<std::string, std::string> type_names(const Call& call) {
    std::map<std::string, std::string> names{{"_type_reduce", ""}};
    for (const Call::Operand& operand : call.operands()) {
        if (!operand.parameter->dtype) names[operand.parameter->type] = type_of(operand.dtype);
    }
    return names;
}

}  // namespace

std::string type_of(DType dtype) {
    return dtype == DType::bool_ ? "bool" : std::string(graph::info(dtype).register_type);
}

Frame::Frame(const Common& common, const Call& call)
    : common_(common),
      call_(call),
      translator_("preamble", common.preamble, common.options, type_names(call)) {
    for (const Call::Operand& operand : call.operands()) {
        const Parameter& parameter = *operand.parameter;
        cuda::Variable variable{.target = cuda::Space::global, .is_const = !parameter.is_output};
        if (operand.view && parameter.is_raw) {
            variable.levels = 1;
            variable.rank = operand.view->rank();
            variable.shape = "frit_shape_of_" + parameter.name;
        } else if (is_in_place(operand)) {
            variable.home = cuda::Space::global;
            variable.spelling = text("(*frit_place_of_{})", parameter.name);
        }
        translator_.declare(parameter.name, std::move(variable));
        names_.push_back(translator_.spelling(parameter.name));
    }
}

const std::string& Frame::name_of(const Call::Operand& operand) const {
    return names_[&operand - call_.operands().data()];
}

// Outputs that share memory must see each other's writes, so none can be kept in a variable.
bool Frame::is_in_place(const Call::Operand& operand) const {
    return call_.outputs_overlap() && operand.is_walked() && operand.parameter->is_output;
}

std::string Frame::statements(const std::string& label, std::string_view source,
                              std::string_view leave) {
    std::string translated = translator_.statements(label, source, leave);
    needs_shapes_ = needs_shapes_ || translated.find("frit_shape_of_") != std::string::npos;
    return translated;
}

std::string Frame::coordinates(int walk, std::string_view index) const {
    const char* type = call_.is_narrow() ? "uint" : "ulong";
    std::string all =
        text("const long frit_index{0} = {1};\n{2} frit_rest{0} = {1};\n", walk, index, type);
    for (int axis = call_.extents(walk).size() - 1; axis > 0; --axis) {
        all += text(
            "const long frit_at{0}_{1} = frit_rest{0} % ({2})frit_extent{0}_{1};\n"
            "frit_rest{0} /= ({2})frit_extent{0}_{1};\n",
            walk, axis, type);
    }
    return all + text("const long frit_at{0}_0 = frit_rest{0};\n", walk);
}

std::string Frame::size(int walk) const {
    std::string product = "1L";
    for (int axis = 0; axis < call_.extents(walk).size(); ++axis) {
        product += text(" * frit_extent{}_{}", walk, axis);
    }
    return product;
}

std::string Frame::place(std::size_t operand, int walk) const {
    const Dims& strides = call_.operands()[operand].strides[walk];
    if (call_.is_dense(call_.operands()[operand], walk)) return text(" + frit_index{}", walk);
    std::string sum;
    for (int axis = 0; axis < strides.size(); ++axis) {
        if (strides[axis] == 0) continue;
        sum += text(" + frit_at{}_{}", walk, axis);
        if (strides[axis] == 1) continue;
        sum += text(" * frit_{}{}_{}", walk == Call::kept ? "stride" : "step", operand, axis);
    }
    return sum;
}

std::string Frame::element(std::size_t operand) const {
    const bool is_made = call_.operands()[operand].is_made;
    return text("frit_operand{}[{}{}{}]", operand, is_made ? "0" : text("frit_first{}_0", operand),
                place(operand, Call::kept), place(operand, Call::folded));
}

std::string Frame::inputs() const {
    std::string all;
    for (std::size_t i = 0; i < call_.operands().size(); ++i) {
        const Call::Operand& operand = call_.operands()[i];
        if (!operand.is_walked() || operand.parameter->is_output) continue;
        all += text("const {} {} = {};\n", type_of(operand.dtype), name_of(operand), element(i));
    }
    return all;
}

std::string Frame::with_outputs(std::string_view statements) const {
    std::string loads;
    std::string stores;
    for (std::size_t i = 0; i < call_.operands().size(); ++i) {
        const Call::Operand& operand = call_.operands()[i];
        if (!operand.is_walked() || !operand.parameter->is_output) continue;
        if (is_in_place(operand)) {
            loads += text("global {0} *const frit_place_of_{1} = (global {0} *)&{2};\n",
                          type_of(operand.dtype), operand.parameter->name, element(i));
            continue;
        }
        loads += text("{} {} = {};\n", type_of(operand.dtype), name_of(operand),
                      operand.is_made ? "0" : element(i));
        stores += text("{} = {};\n", element(i), name_of(operand));
    }
    // In the loop, `continue` still reaches the stores.
    return text("{}do {{{};}} while (0);\nfrit_store:;\n{}", loads, statements, stores);
}

std::string Frame::prologue() const {
    std::string all;
    for (std::size_t i = 0; i < call_.operands().size(); ++i) {
        const Call::Operand& operand = call_.operands()[i];
        const std::string type =
            (operand.parameter->is_output ? "" : "const ") + type_of(operand.dtype);
        if (!operand.view) all += text("{} {} = frit_operand{};\n", type, name_of(operand), i);
        if (!operand.view || !operand.parameter->is_raw) continue;
        all += text(
            "global {0} *const {1} = (global {0} *)frit_operand{2}{3};\n"
            "const long frit_size_of_{4} = frit_size{2}_0;\n",
            type, name_of(operand), i, operand.is_made ? "" : text(" + frit_first{}_0", i),
            operand.parameter->name);
        if (!needs_shapes_) continue;
        all += text("const long frit_shape_of_{}[] = {{", operand.parameter->name);
        for (int axis = 0; axis < operand.view->rank(); ++axis) {
            all += text("frit_shape{}_{}, ", i, axis);
        }
        all += "1};\n";
    }
    return all;
}

kernels::Snippet Frame::finish() {
    std::string types;
    std::set<std::string> seen;
    for (const Call::Operand& operand : call_.operands()) {
        if (operand.parameter->dtype || !seen.insert(operand.parameter->type).second) continue;
        types += text("typedef {} {};\n", type_of(operand.dtype), operand.parameter->type);
    }
    std::vector<kernels::Snippet::Parameter> parameters = call_.kernel_parameters(needs_shapes_);
    if (has_assertions())
        parameters.push_back({"global int *", std::string(cuda::failure_pointer)});
    return {.name = translator_.unused_name(common_.name),
            .preamble = types + translator_.finish(),
            .parameters = std::move(parameters),
            .prologue = prologue(),
            .options = build_options(common_.options, call_.engine().runtime().device(), true)};
}

}  // namespace frit::cupy
