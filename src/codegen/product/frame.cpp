// A matrix product is a written kernel in a generated frame: its parameters, macros that say where
// the factors' elements are, and the epilogue.

#include <sstream>

#include "codegen/writer.hpp"

namespace frit::codegen {
namespace {

// The indentation of a line that is just `word`; nothing for any other line.
std::optional<std::string> alone_on(const std::string& line, std::string_view word) {
    if (trim(line) != word) return std::nullopt;
    return line.substr(0, line.find(word));
}

// `block` is indented by one level.
std::string indented(const std::string& block, const std::string& margin) {
    std::string result = margin + "{\n";
    std::istringstream lines(block);
    for (std::string line; std::getline(lines, line);) result += margin + line + "\n";
    return result + margin + "}\n";
}

std::string defined_by(const std::string& line) {
    constexpr std::string_view directive = "#define ";
    if (!line.starts_with(directive)) return {};
    return line.substr(directive.size(),
                       line.find_first_of(" (", directive.size()) - directive.size());
}

}  // namespace

std::string Writer::place_among(int load, const char* position, int first, int end) const {
    std::vector<std::string> terms;
    std::string rest = position;
    for (int axis = end - 1; axis >= first; --axis) {
        const std::string coordinate = axis > first ? text("{} % n{}", rest, axis) : rest;
        const Stride form = stride_form(load, axis);
        if (form == Stride::one) terms.push_back(coordinate);
        if (form == Stride::any) terms.push_back(coordinate + " * " + stride(load, axis));
        rest += text(" / n{}", axis);
    }
    return terms.empty() ? "0" : "(" + join(terms, " + ") + ")";
}

void Writer::describe_factor(int side, std::string& macros) {
    const ProductForm& form = kernel_.product;
    const Factor& factor = form.factors[side];
    const char* prefix = side == 0 ? "LEFT" : "RIGHT";
    const auto define = [&](const char* name, const std::string& value) {
        macros += text("#define {}_{} {}\n", prefix, name, value);
    };
    const int load = factor.load;
    const int across = side == 0 ? form.first_row_axis : form.first_column_axis;
    const int across_end = side == 0 ? form.first_column_axis : kernel_.outer_rank;
    define("BUFFER", buffer(load));
    define("START", text("(offset{} + {})", at(load).access,
                         place_among(load, "batch", 0, form.first_row_axis)));
    define("ACROSS(i)", place_among(load, "(i)", across, across_end));
    define("DEPTH(k)", place_among(load, "(k)", kernel_.outer_rank, kernel_.rank()));
    define("ALONG_DEPTH", factor.along_depth ? "1" : "0");
    define("RUN", std::to_string(factor.run));
    const bool is_padded = at(form.sum).op == "padded_dot" && at(form.sum).operands[1] == load;
    define("PADDED", is_padded ? "1" : "0");

    const std::string_view sum_type = graph::info(at(form.sum).dtype).register_type;
    const std::string from = buffer(load) + " + (at)";
    const bool half = graph::is_half(at(load).dtype);
    const bool aligned = kernel_.style == Style::gpu;
    define("ONE(at)", text("(T){}", half ? text("vload_{}(0, {})", memory_type(load), from)
                                         : buffer(load) + "[at]"));
    std::string run =
        text("vload{}{}(0, {})", half ? text("a_{}", memory_type(load)) : "", factor.run, from);
    if (half && !aligned && factor.run > 1) run = load_halves(at(load).dtype, factor.run, from);
    if (aligned && !half) {
        run = text("*(global const {}{}*)({})", graph::info(at(load).dtype).memory_type, factor.run,
                   from);
    }
    define("LOAD(at)", factor.run == 1 ? text("{}_ONE(at)", prefix)
                                       : text("convert_{}{}({})", sum_type, factor.run, run));
}

std::string Writer::describe_product() {
    const ProductForm& form = kernel_.product;
    const Tile& tile = form.tile;
    const DType dtype = at(form.sum).dtype;
    const std::string_view sum_type = graph::info(dtype).register_type;
    std::string macros;
    const auto define = [&](const char* name, const auto& value) {
        macros += text("#define {} {}\n", name, value);
    };
    define("T", sum_type);
    define("VECTOR", text("{}{}", sum_type, tile.lanes));
    define("LANES", tile.lanes);
    define("IS_FLOAT", graph::is_floating(dtype) ? 1 : 0);
    if (sum_type == "float" && kernel_.quirks.has(cl::Quirk::emulates_fma)) {
        define("EMULATES_FMA", 1);
    }
    define("FACTOR_BITS", 8 * graph::size_of(form.multiplied));
    define("IS_BFLOAT", form.multiplied == DType::bfloat16 ? 1 : 0);
    define("BEFORE_HOPPER", tile.cores == Cores::earlier_warps ? 1 : 0);
    define("EMULATED", tile.emulated ? 1 : 0);
    define("INDEX", index_type());
    define("ROWS", text("({})", count(form.first_row_axis, form.first_column_axis)));
    define("COLUMNS", text("({})", count(form.first_column_axis, kernel_.outer_rank)));
    define("DEPTH", text("({})", count(kernel_.outer_rank, kernel_.rank())));
    define("DEPTH_AXES", kernel_.inner_rank);
    define("BATCH", kernel_.batch);
    define("UNROLLED", unrolling(kernel_.unrolled));
    define("TILE_ROWS", tile.rows);
    define("TILE_COLUMNS", tile.columns);
    define("TILE_DEPTH", tile.depth);
    define("ITEM_ROWS", tile.item_rows);
    define("ITEM_COLUMNS", tile.item_columns);
    describe_factor(0, macros);
    describe_factor(1, macros);
    return macros;
}

void Writer::locate_row() {
    const ProductForm& form = kernel_.product;
    unravel("batch", 0, form.first_row_axis);
    unravel("row", form.first_row_axis, form.first_column_axis);
}

std::vector<int> Writer::epilogue() const {
    std::vector<int> stores;
    for (int i = 0; i < std::ssize(kernel_.instructions); ++i) {
        if (at(i).action == Action::store) stores.push_back(i);
    }
    std::vector<bool> known(kernel_.instructions.size());
    known[kernel_.product.sum] = true;
    return needed_by(kernel_, stores, known);
}

cl::KernelSource Writer::finish_within(std::string_view written) {
    const std::string whole = describe_product() + "\n" + std::string(written);
    const std::string name = unique_name(whole + source_.body());
    std::string definition;
    std::string cleanup;  // since a program may hold several such kernels
    std::istringstream lines(whole);
    for (std::string line; std::getline(lines, line);) {
        if (const std::optional<std::string> margin = alone_on(line, "EPILOGUE;")) {
            definition += indented(source_.body(), *margin);
        } else if (alone_on(line, "kernel void NAME(PARAMETERS) {")) {
            definition += heading(name);
        } else {
            definition += line + "\n";
        }
        if (const std::string macro = defined_by(line); !macro.empty()) {
            cleanup += text("#undef {}\n", macro);
        }
    }
    return {name, source_.helpers(), definition + entry(name) + cleanup};
}

}  // namespace frit::codegen
