// A team of work-items shares one part of a row, and takes its steps in turn. Values are scalars:
// only memory moves as vectors. A work-item issues the loads of a batch of steps before it computes
// on any, which keeps enough of them in flight.

#include <algorithm>
#include <functional>

#include "codegen/generate.hpp"
#include "codegen/speculation.hpp"
#include "codegen/team_reduction.hpp"
#include "codegen/writer.hpp"

namespace frit::codegen {
namespace {

class GpuWriter : public Writer {
public:
    explicit GpuWriter(const Kernel& kernel)
        : Writer(kernel, 1), axis_(kernel.step_axis()), width_(kernel.width) {
        if (kernel.schedule == Schedule::product) {
            write_epilogue();
            return;
        }
        source_.line("const {} per_line = (n{} + {}) / {};", index_type(), axis_, width_ - 1,
                     width_);
        std::string steps = "per_line";
        for (int axis = kernel.outer_rank; axis < kernel.rank(); ++axis) {
            if (axis != axis_) steps += text(" * n{}", axis);
        }
        if (kernel.schedule == Schedule::map) {
            source_.line("const {} step = get_global_id(0);", index_type());
            source_.line("if (step >= {}) return;", steps);
        } else {
            form_teams(steps);
        }
        for (const Pass& pass : passes_.passes) {
            emit_for_row(pass.before);
            write_pass(pass);
        }
        if (passes_.after.empty()) return;
        source_.open("if (busy && lane == 0)");
        emit_for_row(passes_.after);
        source_.close();
    }

private:
    bool is_map() const { return kernel_.schedule == Schedule::map; }
    bool loops() const { return !is_map() && kernel_.held_steps == 0; }

    // The epilogue handles a batch of results, and issues all their loads first. The written
    // kernel's `LOCATE` says where each result is.
    void write_epilogue() {
        std::vector<int> loads;
        std::vector<int> rest;
        for (const int i : epilogue()) (at(i).action == Action::load ? loads : rest).push_back(i);
        const auto open_batch = [&] {
            source_.open("UNROLLED for (int e = 0; e < BATCH; ++e)");
            source_.line("LOCATE(e);");
            locate_row();
            unravel("column", kernel_.product.first_column_axis, kernel_.outer_rank);
        };
        if (!loads.empty()) {
            for (const int i : loads) source_.line("{} {}_all[BATCH];", type(i), name(i));
            open_batch();
            for (const int i : loads) source_.line("{}_all[e] = {};", name(i), load_one(i));
            source_.close();
        }
        open_batch();
        declare(kernel_.product.sum, "STAGED_SUM");
        source_.open("if (inside)");
        for (const int i : loads) declare(i, name(i) + "_all[e]");
        emit_for_row(rest);
        source_.close(2);
    }

    // An idle team still reaches every barrier, with no steps to take.
    void form_teams(const std::string& steps) {
        const char* index = index_type();
        source_.line("local ulong scratch[{}];", scratch_words(kernel_));
        if (kernel_.sure_steps > 0) {
            source_.line("const int lanes = {}, lane = get_local_id(0), spacing = 1;",
                         kernel_.group_size);
            source_.line("const {} unit = get_group_id(0);", index);
        } else if (kernel_.schedule == Schedule::rows) {
            source_.line("const int lanes = 1 << share;");
            source_.line("const int lane = get_local_id(0) & (lanes - 1), spacing = 1;");
            source_.line("const {} unit = get_global_id(0) >> share;", index);
        } else {
            source_.line("const int lanes = 1 << share, teams = {} >> share;", kernel_.group_size);
            source_.line("const int lane = (int)get_local_id(0) / teams, spacing = teams;");
            source_.line(
                "const {} unit = get_group_id(0) * teams + (get_local_id(0) & (teams - 1));",
                index);
        }
        source_.line("const bool busy = unit < rows * parts;");
        if (kernel_.held_steps > 0) {
            source_.line("const {} row = busy ? unit : 0, part = 0;", index);
        } else {
            source_.line("const {} row = unit % rows, part = unit / rows;", index);
        }
        unravel("row", 0, kernel_.outer_rank);
        source_.line(
            "const {0} begin = busy ? part * span : 0, end = busy ? min(begin + span, {1}) : 0;",
            index, steps);
    }

    void emit_for_row(const std::vector<int>& instructions) {
        for (const int i : instructions) {
            if (at(i).action == Action::store) {
                store_one(i, name(at(i).operands[0]));
            } else {
                declare(i, at(i).action == Action::load ? load_one(i) : value_of(i));
            }
        }
    }

    std::string value_of(int i) {
        if (at(i).action == Action::scalar) return text("given{}", i);
        return at(i).action == Action::index ? place(i) : operation(i);
    }

    // Where the current element of a loaded or held value is.
    std::string slot(int i) const { return text("{}_all[{}][e]", name(i), is_map() ? "0" : "k"); }

    void write_pass(const Pass& pass) {
        std::vector<int> loads;
        for (const int i : pass.body) {
            if (at(i).action == Action::load) loads.push_back(i);
            if (passes_.held[i]) declare_slots(i);
        }
        for (const int i : pass.reductions) {
            source_.line("{} {}_so_far = {};", type(i), name(i), identity(i));
            if (compensated(i)) source_.line("{} {}_error = 0;", type(i), name(i));
        }
        if (!loops()) {
            source_.open("/* one batch */");
            if (!is_map()) source_.line("const {} first = begin + lane;", index_type());
        } else if (can_speculate_in(pass)) {
            source_.open("/* whole batches speculate */");
            source_.line("{} first = begin + lane;", index_type());
            source_.open("for (; first < end - {} * lanes; first += {} * lanes)", kernel_.batch - 1,
                         kernel_.batch);
            write_batch(pass, loads, true);
            source_.close();
        } else {
            source_.open("for ({} first = begin + lane; first < end; first += {} * lanes)",
                         index_type(), kernel_.batch);
        }
        write_batch(pass, loads, false);
        source_.close();
        finish_reductions(pass);
    }

    // A batch that speculates has all of its steps.
    void write_batch(const Pass& pass, const std::vector<int>& loads, bool speculates) {
        for (const int i : loads) {
            if (!passes_.held[i]) declare_slots(i);
        }
        for (const int i : pass.reductions) {
            if (compensated(i)) source_.line("{} {}_block = 0;", type(i), name(i));
        }
        if (is_map()) locate_step();
        if (!loads.empty()) for_each_step(speculates, [&] { load_step(loads); });
        for_each_step(speculates, [&] { compute_step(pass, speculates); });
        for (const int i : pass.reductions) {
            if (compensated(i) && loops()) add_block(i);
            if (compensated(i) && !loops()) source_.line("{0}_so_far = {0}_block;", name(i));
        }
    }

    void finish_reductions(const Pass& pass) {
        for (const int i : pass.reductions) {
            const std::string function =
                team_reduction(source_, kernel_, at(i).op, at(i).dtype, combine(i, "a", "b"));
            declare(i, text("{}({}, scratch, lane, lanes, spacing)", function, total(i)));
        }
    }

    void declare_slots(int i) {
        source_.line("{} {}_all[{}][{}];", type(i), name(i), kernel_.batch, width_);
    }

    void for_each_step(bool is_whole, const std::function<void()>& body) {
        if (is_map()) return body();
        if (kernel_.unrolled) source_.line("#pragma unroll");
        source_.open("for (int k = 0; k < {}; ++k)", kernel_.batch);
        source_.line("const {} step = first + k * lanes;", index_type());
        if (is_whole) {
            source_.open("/* no step is past the end */");
        } else if (kernel_.sure_steps > 0) {
            // It is `|` because of `Quirk::takes_or_for_uniform`.
            source_.open("if ((k < {}) | (step < end))", kernel_.sure_steps);
        } else {
            source_.open("if (step < end)");
        }
        locate_step();
        body();
        source_.close(2);
    }

    void locate_step() {
        std::string position = "step";
        if (kernel_.spacing == Spacing::stacked) {
            source_.line("const {0} i{1} = step % n{1};", index_type(), axis_ + 1);
            position += text(" / n{}", axis_ + 1);
        }
        unravel(position + " / per_line", kernel_.outer_rank, axis_);
        source_.line("const {} start = {}{}{};", index_type(), position,
                     axis_ > kernel_.outer_rank ? " % per_line" : "",
                     kernel_.spacing == Spacing::spread ? "" : text(" * {}", width_));
    }

    void for_each_element(const std::function<void()>& body) {
        const bool guarded = kernel_.spacing != Spacing::vector;
        if (kernel_.unrolled) source_.line("#pragma unroll");
        source_.open("for (int e = 0; e < {}; ++e)", width_);
        source_.line("const {} i{} = start + e{};", index_type(), axis_,
                     kernel_.spacing == Spacing::spread ? " * per_line" : "");
        if (guarded) source_.open("if ((e == 0) | (i{0} < n{0}))", axis_);
        body();
        source_.close(guarded ? 2 : 1);
    }

    bool moves_as_vector(int i) const {
        return kernel_.spacing == Spacing::vector && stride_form(i, axis_) == Stride::one;
    }

    void load_step(const std::vector<int>& loads) {
        std::vector<int> singles;
        for (const int i : loads) {
            if (!moves_as_vector(i)) {
                singles.push_back(i);
                continue;
            }
            source_.line("{}({} + {}, {}_all[{}]);", vector_function(i), buffer(i),
                         place(i, "start"), name(i), is_map() ? "0" : "k");
        }
        if (singles.empty()) return;
        for_each_element([&] {
            for (const int i : singles) source_.line("{} = {};", slot(i), load_one(i));
        });
    }

    void compute_step(const Pass& pass, bool speculates) {
        for (const int i : pass.reductions) {
            source_.line("{} {}_step;", type(i), name(i));
        }
        for (const int i : pass.stores) {
            if (moves_as_vector(i)) source_.line("{} {}[{}];", type(i), name(i), width_);
        }
        if (speculates) {
            source_.line("bool usual = true;");
            for_each_element([&] { compute_element(pass, true); });
            source_.open("if (!usual)");
        }
        for_each_element([&] { compute_element(pass, false); });
        if (speculates) source_.close();
        for (const int i : pass.reductions) {
            const std::string running = name(i) + (compensated(i) ? "_block" : "_so_far");
            source_.line("{} = {};", running, combine(i, running, name(i) + "_step"));
        }
        for (const int i : pass.stores) {
            if (!moves_as_vector(i)) continue;
            source_.line("{}({} + {}, {});", vector_function(i), buffer(i), place(i, "start"),
                         name(i));
        }
    }

    // A step that stores cannot be computed again.
    bool can_speculate_in(const Pass& pass) const {
        return kernel_.speculates && pass.stores.empty() &&
               std::ranges::any_of(pass.body, [&](int i) { return has_speculative_form(at(i)); });
    }

    void compute_element(const Pass& pass, bool speculates) {
        for (const int i : pass.recalled) declare(i, slot(i));
        for (const int i : pass.body) {
            const bool loaded = at(i).action == Action::load;
            if (speculates && has_speculative_form(at(i))) {
                declare(i, speculative_operation(source_, at(i), [&](int k) { return name(k); }));
            } else {
                declare(i, loaded ? slot(i) : value_of(i));
            }
            if (passes_.held[i] && !loaded) source_.line("{} = {};", slot(i), name(i));
        }
        for (const int i : pass.reductions) {
            const std::string running = name(i) + "_step";
            const std::string term = name(at(i).operands[0]);
            source_.line("{} = e == 0 ? {} : {};", running, term, combine(i, running, term));
        }
        for (const int i : pass.stores) {
            if (moves_as_vector(i)) {
                source_.line("{}[e] = {};", name(i), name(at(i).operands[0]));
            } else {
                store_one(i, name(at(i).operands[0]));
            }
        }
    }

    // The aligned load or store of a step, between a buffer and an array of registers.
    std::string vector_function(int i) {
        const bool loading = at(i).action == Action::load;
        const bool half = graph::is_half(at(i).dtype);
        const Substitutions names{{'M', std::string(graph::info(at(i).dtype).memory_type)},
                                  {'T', type(i)},
                                  {'N', std::to_string(width_)}};
        std::string body = "\n$T$N all;";
        if (loading) {
            body += half ? "\nall = vloada_$M$N(0, at);" : "\nall = *(global const $T$N*)at;";
        }
        for (int e = 0; e < width_; ++e) {
            body +=
                loading ? text("\neach[{0}] = all.s{0};", e) : text("\nall.s{0} = each[{0}];", e);
        }
        if (!loading) body += half ? "\nvstorea_$M$N(all, 0, at);" : "\n*(global $T$N*)at = all;";
        return source_.function(
            "void", substitute(loading ? "load_$M$N" : "store_$M$N", names),
            substitute(loading ? "global const $M* at, $T* each" : "global $M* at, const $T* each",
                       names),
            substitute(body, names));
    }

    int axis_;
    int width_;
};

}  // namespace

cl::KernelSource generate_for_gpu(const Kernel& kernel, std::string_view written) {
    return GpuWriter(kernel).finish(written);
}

}  // namespace frit::codegen
