// Every value is a vector of the device's one width, also in tails and where all its lanes are
// equal, because a library function's last bit can depend on the width.

#include <algorithm>
#include <functional>

#include "codegen/generate.hpp"
#include "codegen/schedule.hpp"
#include "codegen/writer.hpp"

namespace frit::codegen {
namespace {

constexpr int steps_in_block = 8;

class CpuWriter : public Writer {
public:
    explicit CpuWriter(const Kernel& kernel)
        : Writer(kernel, kernel.width), axis_(kernel.step_axis()), width_(kernel.width) {
        if (kernel.schedule == Schedule::product) {
            write_epilogue();
            return;
        }
        if (kernel.schedule == Schedule::map) {
            source_.line("const long part = item;");
            write_row();
            return;
        }
        source_.line("const long first = item * share;");
        source_.line("const long beyond = min(first + share, rows * parts);");
        if (kernel.batch > 1) {
            write_batches();
            return;
        }
        source_.open("for (long unit = first; unit < beyond; ++unit)");
        source_.line("const long row = unit / parts, part = unit % parts;");
        if (kernel.schedule == Schedule::columns) {
            write_columns();
        } else {
            write_row();
        }
        source_.close();
    }

private:
    /// How many lanes of a step are real: all, or those up to `last`.
    enum class Lanes : std::uint8_t { all, some };

    // Finishes the `width` columns from `column` on, whose `sums` are given. They may span several
    // lines.
    void write_epilogue() {
        locate_row();
        const std::vector<int> body = epilogue();
        const int sum = kernel_.product.sum;
        source_.open("for (long done = 0; done < width;)");
        const bool one_line = kernel_.product.first_column_axis == axis_;
        unravel(text("(column + done) / n{}", axis_), kernel_.product.first_column_axis, axis_);
        source_.line("long i{} = {};", axis_,
                     one_line ? "column" : text("(column + done) % n{}", axis_));
        source_.line("const long stop = min(n{0}, i{0} + width - done), shift = done - i{0};",
                     axis_);
        source_.line("done += stop - i{};", axis_);
        for_each_step([&](Lanes lanes) {
            declare(sum, text("vload{}(0, sums + (shift + i{}))", width_, axis_));
            emit(body, lanes);
        });
        source_.close();
    }

    // One core fetches several streams from memory faster than one. So the rows of a batch advance
    // together through the whole blocks that all of them have. Each row keeps its order of
    // additions.
    void write_batches() {
        const Pass& pass = passes_.passes.front();
        source_.open("for (long lead = first; lead < beyond; lead += {})", kernel_.batch);
        source_.line("const long common = min(span, n{} / {}{});", axis_, width_,
                     axis_ > 0 ? "" : text(" - (lead + {}) * span", kernel_.batch - 1));
        source_.line("const long head = lead + {0} > beyond ? 0 : max(common, 0L) / {1} * {1};",
                     kernel_.batch, steps_in_block);
        for (const int i : pass.reductions) {
            start_reductions(i, kernel_.batch, std::to_string(kernel_.batch));
        }
        source_.open("for (long block = 0; block < head; block += {})", steps_in_block);
        reduce_block_of_batch(pass);
        source_.close();
        source_.open("for (long k = 0; k < min(beyond - lead, {}L); ++k)", kernel_.batch);
        locate_in_batch();
        write_row();
        source_.close(2);
    }

    // A batch consists of whole rows, which then share their common loads, or of parts of the only
    // row.
    void locate_in_batch() {
        source_.line("const long {} = lead + k, {} = 0;", axis_ > 0 ? "row" : "part",
                     axis_ > 0 ? "part" : "row");
    }

    void reduce_block_of_batch(const Pass& pass) {
        for (const int i : pass.reductions) {
            source_.line("{} {}_blocks[{}];", type(i), name(i), kernel_.batch);
            for_each_of_batch(
                [&] { source_.line("{}_blocks[k] = {};", name(i), start(i, "[k]")); });
        }
        source_.open("for (long step = block; step < block + {}; ++step)", steps_in_block);
        for_each_of_batch([&] {
            locate_in_batch();
            unravel("row", 0, axis_);
            source_.line("const long i{} = (part * span + step) * {};", axis_, width_);
            emit(pass.before, Lanes::all);
            emit(pass.body, Lanes::all);
            for (const int i : pass.reductions) accumulate(i, "blocks[k]", name(at(i).operands[0]));
        });
        source_.close();
        for_each_of_batch([&] {
            for (const int i : pass.reductions) {
                source_.line("const {0} {1}_block = {1}_blocks[k];", type(i), name(i));
                end_block(i, "[k]");
            }
        });
    }

    void for_each_of_batch(const std::function<void()>& body) {
        source_.line("#pragma unroll");
        source_.open("for (int k = 0; k < {}; ++k)", kernel_.batch);
        body();
        source_.close();
    }

    void write_row() {
        const int outer = kernel_.outer_rank;
        unravel("row", 0, outer);
        source_.line("const long per_line = (n{} + {}) / {};", axis_, width_ - 1, width_);
        source_.line("const long begin = part * span, end = min(begin + span, {} * per_line);",
                     count(outer, axis_));
        for (int i = 0; i < std::ssize(passes_.held); ++i) {
            if (passes_.held[i]) {
                source_.line("{} {}_held[{}];", type(i), name(i), kernel_.held_steps);
            }
        }
        for (const Pass& pass : passes_.passes) {
            emit(pass.before, Lanes::all);
            write_pass(pass);
        }
        emit(passes_.after, Lanes::all);
    }

    void start_row(const Pass& pass) {
        for (const int i : pass.reductions) {
            source_.line("{} {}_so_far = {};", type(i), name(i), identity(i));
            if (compensated(i)) source_.line("{} {}_error = 0;", type(i), name(i));
        }
    }

    void write_pass(const Pass& pass) {
        const bool resumes = kernel_.batch > 1;
        const std::string own = resumes ? "[k]" : "";
        const bool in_blocks =
            std::ranges::any_of(pass.reductions, [&](int i) { return compensated(i); });
        if (!resumes) start_row(pass);
        source_.open("for (long step = begin{}; step < end;)", resumes ? " + head" : "");
        unravel("step / per_line", kernel_.outer_rank, axis_);
        source_.line("long i{} = {} * {};", axis_,
                     kernel_.inner_rank > 1 ? "step % per_line" : "step", width_);
        source_.line("const long stop = min(n{0}, i{0} + {1} * {2});", axis_,
                     in_blocks ? text("min(end - step, {}L)", steps_in_block) : "(end - step)",
                     width_);
        for (const int i : pass.reductions) {
            if (compensated(i)) source_.line("{} {}_block = 0;", type(i), name(i));
        }
        for_each_step([&](Lanes lanes) {
            for (const int i : pass.recalled) declare(i, name(i) + "_held[step]");
            emit(pass.body, lanes);
            for (const int i : pass.body) {
                if (passes_.held[i]) source_.line("{0}_held[step] = {0};", name(i));
            }
            for (const int i : pass.reductions) {
                accumulate(i, compensated(i) ? "block" : "so_far" + own, only_real_lanes(i, lanes));
            }
            emit(pass.stores, lanes);
            source_.line("++step;");
        });
        for (const int i : pass.reductions) {
            if (compensated(i)) add_block(i, own);
        }
        source_.close();
        for (const int i : pass.reductions)
            declare(i, text("{}({})", fold_function(i), total(i, own)));
    }

    // Lanes are neighbouring rows here, and a tile of them advances together.
    void write_columns() {
        const Pass& pass = passes_.passes.front();
        const int steps = column_tile / width_;
        source_.line("const long tiles = (n{} + {}) / {};", axis_, column_tile - 1, column_tile);
        unravel("row / tiles", 0, axis_);
        source_.line("const long start = row % tiles * {0}, stop = min(n{1}, start + {0});",
                     column_tile, axis_);
        source_.line("const long steps = (stop - start + {}) / {};", width_ - 1, width_);
        source_.line("const long begin = part * span, end = min(begin + span, {});",
                     count(kernel_.outer_rank, kernel_.rank()));
        std::vector<bool> reduced(kernel_.instructions.size());
        for (const int i : pass.reductions) {
            reduced[i] = true;
            start_reductions(i, steps, "steps");
        }
        std::vector<int> outputs = pass.stores;
        for (const int i : pass.reductions) outputs.push_back(at(i).operands[0]);

        source_.open("for (long block = begin; block < end; block += {})", steps_in_block);
        find_lines_of_block();
        for_each_step_of_tile(
            [&](Lanes lanes) { reduce_block(pass, needed_by(kernel_, outputs, reduced), lanes); });
        source_.close();
        for_each_step_of_tile([&](Lanes lanes) {
            for (const int i : pass.reductions) declare(i, total(i, "[step]"));
            emit(needed_by(kernel_, passes_.after, reduced), lanes);
        });
    }

    // The coordinates of a block's lines take divisions, so they are computed once for the whole
    // tile.
    void find_lines_of_block() {
        source_.line("const long lines = min(end - block, {}L);", steps_in_block);
        if (kernel_.inner_rank == 1) return;
        source_.line("long at[{}][{}];", steps_in_block, kernel_.inner_rank);
        source_.open("for (long line = 0; line < lines; ++line)");
        unravel("(block + line)", kernel_.outer_rank, kernel_.rank());
        for (int axis = 0; axis < kernel_.inner_rank; ++axis) {
            source_.line("at[line][{}] = i{};", axis, kernel_.outer_rank + axis);
        }
        source_.close();
    }

    // Reduces one step of each line of the block, in registers.
    void reduce_block(const Pass& pass, const std::vector<int>& body, Lanes lanes) {
        for (const int i : pass.reductions) {
            source_.line("{} {}_block = {};", type(i), name(i), start(i, "[step]"));
        }
        source_.open("for (long line = 0; line < lines; ++line)");
        for (int axis = 0; axis < kernel_.inner_rank; ++axis) {
            source_.line("const long i{} = {};", kernel_.outer_rank + axis,
                         kernel_.inner_rank == 1 ? "block + line" : text("at[line][{}]", axis));
        }
        emit(body, lanes);
        for (const int i : pass.reductions) accumulate(i, "block", name(at(i).operands[0]));
        source_.close();
        for (const int i : pass.reductions) end_block(i, "[step]");
    }

    // The value that a block starts from, for that element of the running results.
    std::string start(int reduction, const char* element) const {
        return compensated(reduction) ? "0" : name(reduction) + "_so_far" + element;
    }

    void end_block(int reduction, const char* element) {
        if (compensated(reduction)) return add_block(reduction, element);
        source_.line("{0}_so_far{1} = {0}_block;", name(reduction), element);
    }

    void start_reductions(int reduction, int room, const std::string& used) {
        for (const char* part : {"so_far", "error"}) {
            source_.line("{} {}_{}[{}];", type(reduction), name(reduction), part, room);
            source_.line("for (long k = 0; k < {}; ++k) {}_{}[k] = {};", used, name(reduction),
                         part, identity(reduction));
            if (!compensated(reduction)) return;
        }
    }

    void for_each_step_of_tile(const std::function<void(Lanes)>& body) {
        source_.line("long i{} = start, step = 0;", axis_);
        for_each_step([&](Lanes lanes) {
            body(lanes);
            source_.line("++step;");
        });
    }

    void emit(const std::vector<int>& instructions, Lanes lanes) {
        for (const int i : instructions) {
            switch (at(i).action) {
                case Action::load: declare(i, load(i, lanes)); break;
                case Action::index: declare(i, index(i)); break;
                case Action::scalar: declare(i, text("({})given{}", type(i), i)); break;
                case Action::store: store(i, lanes); break;
                default: declare(i, operation(i));
            }
        }
    }

    void for_each_step(const std::function<void(Lanes)>& body) {
        source_.open("for (; i{0} + {1} <= stop; i{0} += {1})", axis_, width_);
        body(Lanes::all);
        source_.close();
        source_.open("if (i{} < stop)", axis_);
        source_.line("const long last = stop - i{} - 1;", axis_);
        body(Lanes::some);
        source_.close();
    }

    void accumulate(int reduction, const std::string& into, const std::string& value) {
        const std::string running = text("{}_{}", name(reduction), into);
        source_.line("{} = {};", running, combine(reduction, running, value));
    }

    std::string only_real_lanes(int reduction, Lanes lanes) {
        std::string value = name(at(reduction).operands[0]);
        if (lanes == Lanes::all) return value;
        const std::string mask = arithmetic_.mask_type(at(reduction).dtype);
        source_.line("const {0} {1}_term = ({2})({3}) <= ({2})last ? {4} : {5};", type(reduction),
                     name(reduction), mask, each_lane("$k"), value, identity(reduction));
        return name(reduction) + "_term";
    }

    // Leaves the reduction of all lanes in every lane. NumPy adds fewer than 8 floats in order, and
    // so does this.
    std::string fold_function(int reduction) {
        const int in_order = compensated(reduction) ? std::min(width_, 8) : 1;
        std::string body = text("\n{} b;", type(reduction));
        std::string result = "a.s0";
        for (int lane = 1; lane < in_order; ++lane) result += text(" + a.s{}", lane);
        for (int distance = width_ / 2; distance >= in_order; distance /= 2) {
            std::string partners;
            for (int lane = 0; lane < width_; ++lane) partners += text("{:x}", lane ^ distance);
            body += text("\nb = a.s{};\na = {};", partners, combine(reduction, "a", "b"));
        }
        const Instruction& each = at(reduction);
        return source_.function(
            type(reduction), text("fold_{}_{}", each.op->name, graph::name_of(each.dtype)),
            type(reduction) + " a", body + text("\nreturn ({})({});", type(reduction), result));
    }

    std::string each_lane(std::string_view pattern, std::string_view separator = ", ") const {
        std::vector<std::string> lanes;
        lanes.reserve(width_);
        for (int lane = 0; lane < width_; ++lane) {
            lanes.push_back(substitute(pattern, {{'k', std::to_string(lane)}}));
        }
        return join(lanes, separator);
    }

    std::string index(int i) const {
        return text("({0})({1}) + ({0})({2}) * {3}", type(i), place(i), each_lane("$k"),
                    stride(i, axis_));
    }

    std::string last_lane(Lanes lanes) const {
        return lanes == Lanes::all ? std::to_string(width_ - 1) : "last";
    }

    std::string load(int i, Lanes lanes) {
        const DType dtype = at(i).dtype;
        const std::string_view element = graph::info(dtype).memory_type;
        const bool half = graph::is_half(dtype);
        const Stride form = stride_form(i, axis_);
        if (form == Stride::zero) return text("({}){}", type(i), load_one(i));
        if (form == Stride::one && lanes == Lanes::all) {
            const std::string from = text("{} + {}", buffer(i), place(i));
            return half ? load_halves(dtype, width_, from)
                        : text("((global const {}*)({}))->lanes",
                               unaligned_vector(source_, type(i)), from);
        }
        // Lanes past the last repeat it, so that they compute on sane values. `volatile` keeps the
        // compiler from AVX-512's gather and scatter, which take several times as long.
        const std::string function = source_.function(
            type(i), text("gather_{}", element),
            text("{}global const {}* from, long stride, long last", half ? "" : "volatile ",
                 element),
            text("\nreturn ({})({});", type(i),
                 each_lane(half ? text("\n    vload_{}(min($kL, last) * stride, from)", element)
                                : "\n    from[min($kL, last) * stride]",
                           ",")));
        return text("{}({} + {}, {}, {})", function, buffer(i), place(i), stride(i, axis_),
                    last_lane(lanes));
    }

    // See `Quirk::needs_aligned_halves`.
    std::string store_halves(int i) {
        if (at(i).dtype == DType::bfloat16) return text("vstore_bfloat{}", width_);
        return source_.function("void", "store_halves",
                                type(i) + " value, long at, global half* to",
                                text("\nushort{0} bits;\nvstore_half{0}(value, 0, (half*)&bits);\n"
                                     "vstore{0}(bits, at, (global ushort*)to);",
                                     width_));
    }

    void store(int i, Lanes lanes) {
        const DType dtype = at(i).dtype;
        const std::string_view element = graph::info(dtype).memory_type;
        const bool half = graph::is_half(dtype);
        const std::string value = name(at(i).operands[0]);
        const Stride form = stride_form(i, axis_);
        if (form == Stride::zero) return store_one(i, value + ".s0");
        if (form == Stride::one && lanes == Lanes::all) {
            const std::string to = text("{} + {}", buffer(i), place(i));
            if (half) return source_.line("{}({}, 0, {});", store_halves(i), value, to);
            return source_.line("((global {}*)({}))->lanes = {};",
                                unaligned_vector(source_, type(i)), to, value);
        }
        const std::string function = source_.function(
            "void", text("scatter_{}", element),
            text("{}global {}* to, long stride, long last, {} value", half ? "" : "volatile ",
                 element, type(i)),
            text("\n{0} lanes[{1}];\nvstore{1}(value, 0, lanes);\nfor (long k = 0; k <= last; ++k) "
                 "{2};",
                 graph::info(dtype).register_type, width_,
                 half ? text("vstore_{}(lanes[k], k * stride, to)", element)
                      : "to[k * stride] = lanes[k]"));
        source_.line("{}({} + {}, {}, {}, {});", function, buffer(i), place(i), stride(i, axis_),
                     last_lane(lanes), value);
    }

    int axis_;
    int width_;
};

}  // namespace

cl::KernelSource generate_for_cpu(const Kernel& kernel, std::string_view written) {
    return CpuWriter(kernel).finish(written);
}

}  // namespace frit::codegen
