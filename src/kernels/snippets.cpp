#include "kernels/snippets.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "cl/building/program_core.hpp"
#include "ctext/scanner.hpp"
#include "kernels/fold.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

constexpr std::int64_t cpu_run = 1 << 14;
constexpr std::int64_t short_run = 64;
constexpr std::int64_t groups_per_compute_unit = 16;
constexpr std::int64_t lines_that_coalesce = 32;

constexpr std::string_view doubles =
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";

// Lists the snippet's parameters, each after a comma.
std::string listed(const Snippet& snippet, bool with_types, std::string_view prefix) {
    std::string all;
    for (const Snippet::Parameter& each : snippet.parameters) {
        all += text(", {}{}{}", with_types ? each.type + " " : "", prefix, each.name);
    }
    return all;
}

void launch_with(Library& library, const cl::Kernel& kernel, const cl::Range& range,
                 std::vector<cl::Argument> own, SnippetKernel::Arguments users) {
    own.insert(own.end(), users.begin(), users.end());
    library.runtime().launch(kernel, range, own);
    library.runtime().submit();
}

cl::Argument argument_of(const runtime::Block& block) {
    return block ? cl::Argument(static_cast<const cl::Memory&>(block.buffer())) : nullptr;
}

/// Elements for each work-item of a group's tile; 0 where work-items do not cooperate.
std::int64_t items_of(const Library& library, const Folding& folding) {
    if (library.is_cpu()) return 0;
    const std::int64_t fit = library.local_memory() / 2 / library.group_size() / folding.size - 1;
    return fit < 1 ? 0 : std::min<std::int64_t>((fit - 1) | 1, tile_items);
}

/// Undefines those macros of the user's preamble and options whose names `own_code` uses.
std::string without_users_macros(const Snippet& snippet, std::string_view own_code) {
    std::set<std::string_view> used;
    for (const ctext::Token& token : ctext::tokenize(own_code)) used.insert(token.text);
    std::string all;
    const auto undefine = [&](std::string_view definition) {
        const ctext::Token name = ctext::Scanner(definition).next();
        if (name.is_word() && used.contains(name.text)) all += text("#undef {}\n", name.text);
    };
    for (const auto& [name, operands] : ctext::directives_of(snippet.preamble)) {
        if (name == "define") undefine(operands);
    }
    const std::string_view options = snippet.options;
    for (std::size_t at = 0; (at = options.find("-D", at)) != std::string::npos;) {
        at += 2;
        undefine(options.substr(at));
    }
    return all;
}

/// One launch of a kernel of fold.cl.
struct Pass {
    std::int64_t tiles() const { return std::max<std::int64_t>(divide_up(length, span), 1); }

    void launch(Library& library, const cl::Kernel& kernel, const runtime::Block& totals,
                const runtime::Block& parts, SnippetKernel::Arguments users) const {
        const std::int64_t units = lines * tiles();
        std::vector<cl::Argument> own;
        cl::Range range = library.range_of_groups(units);
        if (serial) {
            const std::int64_t share = library.share_of(units, std::min(span, length));
            own = {units, share};
            range = library.range_of_units(units, share);
        }
        own.insert(own.end(), {argument_of(totals), length, tiles(), span, argument_of(parts)});
        launch_with(library, kernel, range, std::move(own), users);
    }

    std::int64_t lines;
    std::int64_t length;
    std::int64_t span;
    bool serial;
};

/// Writes the user's code as functions, so that its names cannot clash with those of fold.cl, and
/// then the kernels of that file.
class FoldWriter {
public:
    FoldWriter(const Library& library, const Snippet& snippet, const Folding& folding,
               std::string_view delivered)
        : name_(snippet.name) {
        const auto function = [&](std::string_view head, std::string_view own,
                                  const std::string& body) {
            return text("\n{}({}{}) {{\n{}\n{{\n{}\n}}\n}}\n", head, own, listed(snippet, true, ""),
                        snippet.prologue, body);
        };
        text_ = text("{}{}\ntypedef {} frit_T;\n", doubles, snippet.preamble, folding.type) +
                function("frit_T frit_identity", "int frit_unused", folding.identity) +
                function("frit_T frit_combine", "frit_T frit_a, frit_T frit_b", folding.combine) +
                function("frit_T frit_fetch", "long frit_line, long frit_i", folding.fetch) +
                function("void frit_deliver", delivered, folding.deliver);
        text_ += without_users_macros(snippet, library.preamble().append(fold_source)) +
                 library.preamble();
        text_ += text(
            "#define T frit_T\n#define ITEMS {}\n#define LANES {}\n#define ENTER\n"
            "#define OPERANDS global T *parts{}\n#define GIVEN {}\n"
            "#define IDENTITY frit_identity(0 GIVEN)\n"
            "#define combine(a, b) frit_combine(a, b GIVEN)\n",
            items_of(library, folding), library.is_cpu() ? 32 : 1,
            listed(snippet, true, "frit_given_"), listed(snippet, false, "frit_given_"));
    }

    /// `result` defines `TOTAL` or `EMIT`.
    void add(std::string_view kernel, std::string_view suffix, std::string_view fetch,
             std::string_view result) {
        kernels_.push_back(text("{}_{}", name_, suffix));
        text_ += text("#define {} {}\n#define FETCH(i) {}\n#define {}\n{}", kernel, kernels_.back(),
                      fetch, result, fold_source);
        text_ += text("#undef {}\n#undef FETCH\n#undef TOTAL\n#undef EMIT\n", kernel);
    }

    const std::string& source() const { return text_; }
    const std::vector<std::string>& kernels() const { return kernels_; }

private:
    std::string name_;
    std::string text_;
    std::vector<std::string> kernels_;
};

constexpr std::string_view from_user = "frit_fetch(line, i GIVEN)";
constexpr std::string_view from_parts = "parts[line * n + (i)]";

}  // namespace

SnippetKernel::SnippetKernel(Snippet snippet) : snippet_(std::move(snippet)) {
    std::string& name = snippet_.name;
    std::ranges::replace_if(name, std::not_fn(ctext::is_in_name), '_');
    if (name.empty() || std::isdigit(name[0])) name.insert(0, "kernel_");
}

const std::vector<cl::Kernel>& SnippetKernel::kernels_for(Library& library) {
    const runtime::Runtime& runtime = library.runtime();
    for (const Built& each : built_) {
        if (each.is_cpu == library.is_cpu() && each.group_size == library.group_size() &&
            each.device == runtime.device() && runtime.is_in(each.context))
            return each.kernels;
    }
    Built made{runtime.context(), runtime.device(), library.is_cpu(), library.group_size()};
    const Source source = write(library);
    const cl::Program program(made.context, source.text);
    program.build({"-w " + snippet_.options, {made.device}});
    for (const std::string& name : source.kernels) {
        cl::detail::KernelCore& kernel = made.kernels.emplace_back(program, name).core();
        kernel.declared.resize(kernel.bound.size() - snippet_.parameters.size());
        for (const Snippet::Parameter& each : snippet_.parameters) {
            kernel.declared.push_back(each.number);
        }
    }
    for (const cl::Kernel& kernel : made.kernels) {
        library.confirm_group_size([&] {
            return kernel.work_group_info(made.device, CL_KERNEL_WORK_GROUP_SIZE).as<std::size_t>();
        });
    }
    if (made.group_size != library.group_size()) return kernels_for(library);
    return built_.emplace_back(std::move(made)).kernels;
}

SnippetMap::SnippetMap(Snippet snippet, std::string operation, std::string before,
                       std::string after)
    : SnippetKernel(std::move(snippet)),
      operation_(std::move(operation)),
      before_(std::move(before)),
      after_(std::move(after)) {}

SnippetKernel::Source SnippetMap::write(const Library& library) const {
    const char* loop =
        library.is_cpu()
            ? "long frit_i = get_global_id(0) * frit_share, frit_end = frit_count < frit_i + "
              "frit_share ? frit_count : frit_i + frit_share; frit_i < frit_end; ++frit_i"
            : "long frit_i = get_global_id(0); frit_i < frit_count; frit_i += get_global_size(0)";
    return {text("{0}{1}\n\nkernel void {2}(long frit_count, long frit_share{3}) {{\n{4}\n{5}\n"
                 "for ({6}) {{\n{7}\n;}}\n{8}\n;}}\n",
                 doubles, snippet().preamble, snippet().name, listed(snippet(), true, ""),
                 snippet().prologue, before_, loop, operation_, after_),
            {snippet().name}};
}

void SnippetMap::launch(Library& library, std::int64_t count, Arguments arguments) {
    const cl::Kernel& kernel = kernels_for(library)[0];
    if (count == 0) return;
    const std::int64_t items =
        library.compute_units() * groups_per_compute_unit * library.group_size();
    const std::int64_t share =
        library.is_cpu() ? library.share_of(count, 4) : divide_up(count, items);
    launch_with(library, kernel, library.range_of_units(count, share), {count, share}, arguments);
}

SnippetReduction::SnippetReduction(Snippet snippet, Folding folding)
    : SnippetKernel(std::move(snippet)), folding_(std::move(folding)) {}

SnippetKernel::Source SnippetReduction::write(const Library& library) const {
    constexpr std::string_view total =
        "TOTAL(x) (tiles == 1 ? frit_deliver(line, x GIVEN) : "
        "(void)(totals[line * tiles + part] = x))";
    FoldWriter writer(library, snippet(), folding_, "long frit_line, frit_T frit_item");
    writer.add("FOLD_RUNS", "runs", from_user, total);
    writer.add("FOLD_RUNS", "runs_of_totals", from_parts, total);
    if (items_of(library, folding_) > 0) {
        writer.add("FOLD_TILES", "tiles", from_user, total);
        writer.add("FOLD_TILES", "tiles_of_totals", from_parts, total);
    }
    return {writer.source(), writer.kernels()};
}

void SnippetReduction::launch(Library& library, std::int64_t lines, std::int64_t length,
                              bool interleaved, Arguments arguments) {
    const std::vector<cl::Kernel>& kernels = kernels_for(library);
    const std::int64_t tile = items_of(library, folding_) * library.group_size();
    const std::int64_t groups = library.compute_units() * groups_per_compute_unit;
    for (runtime::Block parts; lines > 0;) {
        Pass pass{lines, length, short_run, true};
        const bool across_lines = interleaved && !parts && lines >= lines_that_coalesce;
        if (library.is_cpu() && !across_lines) {
            pass.span = cpu_run;
        } else if (tile > 0 && length > short_run && !across_lines) {
            pass.span = tile * divide_up(lines * length, tile * groups);
            pass.serial = false;
        }
        runtime::Block totals;
        if (pass.tiles() > 1) totals = library.allocate(lines * pass.tiles(), folding_.size);
        pass.launch(library, kernels[(pass.serial ? 0 : 2) + (parts ? 1 : 0)], totals, parts,
                    arguments);
        if (!totals) return;
        length = pass.tiles();
        parts = std::move(totals);
    }
}

SnippetScan::SnippetScan(Snippet snippet, Folding folding, bool keeps_elements)
    : SnippetKernel(std::move(snippet)),
      folding_(std::move(folding)),
      keeps_elements_(keeps_elements) {}

SnippetKernel::Source SnippetScan::write(const Library& library) const {
    constexpr std::string_view total = "TOTAL(x) (totals[part] = x)";
    const char* kernel = items_of(library, folding_) > 0 ? "SCAN_TILES" : "SCAN_RUNS";
    FoldWriter writer(library, snippet(), folding_,
                      "long frit_i, frit_T frit_item, frit_T frit_before, frit_T frit_last");
    writer.add(kernel, "fold_totals", from_parts, total);
    writer.add(kernel, "scan_totals", from_parts, "EMIT(i, item, before) (parts[i] = item)");
    writer.add(kernel, "fold",
               keeps_elements_ ? text("(parts[i] = {})", from_user) : std::string(from_user),
               total);
    writer.add(kernel, "scan", keeps_elements_ ? from_parts : from_user,
               "EMIT(i, item, before) frit_deliver(i, item, before, totals[tiles - 1] GIVEN)");
    return {writer.source(), writer.kernels()};
}

void SnippetScan::launch(Library& library, std::int64_t length, Arguments arguments) {
    prepare(library);
    if (length == 0) return;
    scan(library, keeps_elements_ ? library.allocate(length, folding_.size) : runtime::Block(),
         length, true, arguments);
}

// Scans the user's elements, or else `parts` in place.
void SnippetScan::scan(Library& library, const runtime::Block& parts, std::int64_t length,
                       bool of_user, Arguments arguments) {
    const cl::Kernel* kernels = &kernels_for(library)[of_user ? 2 : 0];
    const std::int64_t tile = items_of(library, folding_) * library.group_size();
    const std::int64_t run = library.is_cpu() ? cpu_run : short_run;
    const Pass pass{1, length, tile > 0 ? tile : run, tile == 0};
    runtime::Block totals;
    if (of_user || pass.tiles() > 1) {
        totals = library.allocate(pass.tiles(), folding_.size);
        pass.launch(library, kernels[0], totals, parts, arguments);
    }
    if (pass.tiles() > 1) scan(library, totals, pass.tiles(), false, arguments);
    pass.launch(library, kernels[1], totals, parts, arguments);
}

}  // namespace frit::kernels
