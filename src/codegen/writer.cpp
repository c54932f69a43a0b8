#include "codegen/writer.hpp"

#include <algorithm>

#include "support/hash.hpp"

namespace frit::codegen {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t words_in_label = 3;

std::string_view reduction_name(Op op) {
    if (op == "add" || op.is_product()) return "sum";
    if (op == "multiply") return "prod";
    return op == "maximum" ? "max" : "min";
}

}  // namespace

Writer::Writer(const Kernel& kernel, int value_width)
    : kernel_(kernel),
      passes_(plan_passes(kernel, kernel.held_steps > 0)),
      arithmetic_(source_, value_width, kernel.quirks) {
    source_.require("#pragma OPENCL FP_CONTRACT OFF\n");
    const auto has = [&](DType dtype) {
        return std::ranges::count(kernel.instructions, dtype, &Instruction::dtype) > 0;
    };
    if (has(DType::float64)) source_.require("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    if (has(DType::bfloat16)) source_.require(bfloat_functions());
}

cl::KernelSource Writer::finish(std::string_view written) {
    if (kernel_.schedule == Schedule::product) return finish_within(written);
    const std::string name = unique_name(source_.body());
    return {name, source_.helpers(), heading(name) + source_.body() + "}\n" + entry(name)};
}

std::string Writer::parameter_list(bool has_types) const {
    std::string lines;
    std::string line;
    for (const Parameter& each : parameters(kernel_)) {
        std::string item = parameter(each);
        if (!has_types) item.erase(0, item.rfind(' ') + 1);
        if (line.size() + item.size() + 2 > line_width) lines += std::exchange(line, {});
        line += (line.empty() ? "\n    " : " ") + item + ",";
    }
    line.pop_back();
    return lines + line;
}

std::string Writer::kernel_heading(const std::string& name) const {
    return text("__attribute__((reqd_work_group_size({}, 1, 1)))\nkernel void {}({}) {{\n",
                kernel_.group_size, name, parameter_list(true));
}

std::string Writer::heading(const std::string& name) const {
    if (kernel_.style != Style::cpu) return kernel_heading(name);
    return text("__attribute__((noinline))\nvoid {}_item(long item,{}) {{\n", name,
                parameter_list(true));
}

std::string Writer::entry(const std::string& name) const {
    if (kernel_.style != Style::cpu) return {};
    return text("\n{}    {}_item(get_global_id(0),{});\n}}\n", kernel_heading(name), name,
                parameter_list(false));
}

std::string Writer::unique_name(const std::string& content) const {
    constexpr std::array schedules{"map", "rows", "columns", "product"};
    std::vector<std::string> words{schedules[static_cast<int>(kernel_.schedule)]};
    if (kernel_.product.tile.cores != Cores::plain) words[0] = "tensor_product";
    for (const Action action : {Action::reduce, Action::apply}) {
        for (const Instruction& each : kernel_.instructions) {
            if (each.action != action || words.size() > words_in_label) continue;
            const std::string word(action == Action::apply ? each.op->name
                                                           : reduction_name(each.op));
            if (std::find(words.begin(), words.end(), word) == words.end()) words.push_back(word);
        }
    }
    return text("{}_{}", join(words, "_"), digest(kernel_.key() + content).substr(22));
}

std::string Writer::parameter(const Parameter& parameter) const {
    const auto [role, subject, axis] = parameter;
    switch (role) {
        case Role::buffer: {
            const BufferUse& use = kernel_.buffers[subject];
            return text("global {}{}* {}", use.written ? "" : "const ",
                        graph::info(use.dtype).memory_type, buffer_name(subject));
        }
        case Role::scalar:
            return text("{} given{}", graph::info(at(subject).dtype).register_type, subject);
        case Role::offset: return text("{} offset{}", index_type(), subject);
        case Role::stride: return text("{} stride{}_{}", index_type(), subject, axis);
        case Role::part_stride: return text("{} part_stride{}", index_type(), subject);
        case Role::extent: return text("{} n{}", index_type(), axis);
        case Role::rows: return text("{} rows", index_type());
        case Role::parts: return text("{} parts", index_type());
        case Role::span: return text("{} span", index_type());
        case Role::tile_rows: return text("{} tile_rows", index_type());
        case Role::tile_columns: return text("{} tile_columns", index_type());
        default: return text("{} share", index_type());
    }
}

std::string Writer::name(int instruction) const {
    const Instruction& each = at(instruction);
    std::string_view word = "x";
    if (each.action == Action::index) word = "index";
    if (each.action == Action::scalar) word = "scalar";
    if (each.action == Action::apply || each.action == Action::gather) word = each.op->name;
    if (each.action == Action::reduce) word = reduction_name(each.op);
    if (each.action == Action::store) word = "result";
    return text("{}_{}", word, instruction);
}

std::string Writer::buffer_name(int buffer) const {
    return text("{}{}", kernel_.buffers[buffer].written ? "out" : "in", buffer);
}

std::string Writer::buffer(int instruction) const {
    return buffer_name(kernel_.accesses[at(instruction).access].buffer);
}

std::string Writer::place(int instruction, const std::string& along_step) const {
    const int access = at(instruction).access;
    std::string sum = text("offset{}", access);
    if (kernel_.accesses[access].by_part) sum += text(" + part * part_stride{}", access);
    for (int axis = 0; axis < kernel_.rank(); ++axis) {
        const Stride form = stride_form(instruction, axis);
        const bool replaced = axis == kernel_.step_axis() && !along_step.empty();
        if (form != Stride::zero) sum += replaced ? " + " + along_step : text(" + i{}", axis);
        if (form == Stride::any) sum += " * " + stride(instruction, axis);
    }
    return sum;
}

std::string Writer::load_one(int instruction) const {
    if (graph::is_half(at(instruction).dtype)) {
        return text("vload_{}(0, {} + {})", memory_type(instruction), buffer(instruction),
                    place(instruction));
    }
    return text("{}[{}]", buffer(instruction), place(instruction));
}

// See `Quirk::needs_aligned_halves`.
std::string Writer::load_halves(DType dtype, int count, const std::string& address) {
    if (dtype == DType::bfloat16) return text("vload_bfloat{}(0, {})", count, address);
    const std::string function = source_.function(
        text("float{}", count), text("load_halves{}", count), "global const half* from",
        text("\nconst ushort{0} bits = vload{0}(0, (global const ushort*)from);\n"
             "return vload_half{0}(0, (const half*)&bits);",
             count));
    return text("{}({})", function, address);
}

void Writer::store_one(int instruction, const std::string& value) {
    if (graph::is_half(at(instruction).dtype)) {
        source_.line("vstore_{}({}, 0, {} + {});", memory_type(instruction), value,
                     buffer(instruction), place(instruction));
    } else {
        source_.line("{}[{}] = {};", buffer(instruction), place(instruction), value);
    }
}

Stride Writer::stride_form(int instruction, int axis) const {
    return kernel_.accesses[at(instruction).access].strides[axis];
}

std::string Writer::stride(int instruction, int axis) const {
    const Stride form = stride_form(instruction, axis);
    if (form == Stride::any) return text("stride{}_{}", at(instruction).access, axis);
    return form == Stride::one ? "1" : "0";
}

std::string Writer::count(int first, int end) {
    std::vector<std::string> extents;
    for (int axis = first; axis < end; ++axis) extents.push_back(text("n{}", axis));
    return extents.empty() ? "1" : join(extents, " * ");
}

void Writer::unravel(const std::string& position, int first, int end) {
    std::string rest = position;
    for (int axis = end - 1; axis >= first; --axis) {
        source_.line("const {} i{} = {}{};", index_type(), axis, rest,
                     axis > first ? text(" % n{}", axis) : "");
        rest += text(" / n{}", axis);
    }
}

void Writer::declare(int instruction, const std::string& value) {
    source_.line("const {} {} = {};", type(instruction), name(instruction), value);
}

std::string Writer::operation(int instruction) {
    if (at(instruction).action == Action::gather) return gather(instruction);
    return operation_of(arithmetic_, kernel_.instructions, instruction,
                        [&](int i) { return name(i); });
}

// The clamp also keeps the spare lanes of a tail in bounds.
std::string Writer::gather(int instruction) {
    const Instruction& each = at(instruction);
    const std::string_view element = graph::info(each.dtype).memory_type;
    const std::string places = arithmetic_.type(DType::int64);
    const int width = arithmetic_.width();
    std::vector<std::string> lanes;
    for (int lane = 0; lane < width; ++lane) {
        const std::string place = width == 1 ? "at" : text("at.s{:x}", lane);
        lanes.push_back(graph::is_half(each.dtype) ? text("vload_{}({}, from)", element, place)
                                                   : text("from[{}]", place));
    }
    const std::string function =
        source_.function(type(instruction), text("element_at_{}", element),
                         text("global const {0}* from, {1} wanted, {1} last", element, places),
                         text("\nconst {0} at = clamp(wanted, ({0})0, last);\nreturn ({1})({2});",
                              places, type(instruction), join(lanes, ", ")));
    return text("{}({} + offset{}, {}, {})", function, buffer(instruction), each.access,
                name(each.operands[0]), name(each.operands[1]));
}

std::string Writer::combine(int reduction, const std::string& a, const std::string& b) {
    return arithmetic_.apply(at(reduction).op, at(reduction).dtype, {a, b});
}

std::string Writer::identity(int reduction) const {
    return arithmetic_.identity(at(reduction).op, at(reduction).dtype);
}

bool Writer::compensated(int reduction) const {
    return at(reduction).op == "add" && graph::is_floating(at(reduction).dtype);
}

void Writer::add_block(int reduction, const std::string& element) {
    const DType dtype = at(reduction).dtype;
    const std::string function =
        source_.function("void", "add_exactly_" + type(reduction),
                         arithmetic_.expand("$T* sum, $T* error, $T block", dtype),
                         arithmetic_.expand(R"(
const $T rounded = *sum + block, taken = rounded - *sum;
*error += (*sum - (rounded - taken)) + (block - taken);
*sum = rounded;)",
                                            dtype));
    source_.line("{0}(&{1}_so_far{2}, &{1}_error{2}, {1}_block);", function, name(reduction),
                 element);
}

std::string Writer::total(int reduction, const std::string& element) {
    std::string so_far = text("{}_so_far{}", name(reduction), element);
    if (!compensated(reduction)) return so_far;
    // If the sum is infinite, the error is NaN and must be left out.
    return arithmetic_.expand("$b == $b ? $a + $b : $a", at(reduction).dtype,
                              {so_far, text("{}_error{}", name(reduction), element)});
}

}  // namespace frit::codegen
