#include "plan/explain.hpp"

#include "codegen/passes.hpp"
#include "codegen/product/schedule_product.hpp"
#include "support/text.hpp"

namespace frit::plan {
namespace {

std::string describe(const Plan::Launch& launch, const std::string& name, std::size_t number) {
    const std::size_t passes = codegen::plan_passes(launch.kernel->form, false).passes.size();
    std::string lines =
        text("{}. {} over {}{}: reads {}, writes {}\n", number, name, graph::to_text(launch.domain),
             passes > 1 ? text(", {} passes over each row", passes) : "",
             bytes_text(launch.bytes_read), bytes_text(launch.bytes_written));
    for (const Plan::Output& output : launch.outputs) {
        lines += text("   stores {} {}: {}\n", graph::name_of(output.dtype),
                      graph::to_text(output.shape), output.why);
    }
    return lines;
}

std::string name_of(const Structure::Node& node) {
    if (node.kind == graph::Kind::update) return "assignment";
    if (node.op.is_product()) return "matmul";
    if (node.kind == graph::Kind::map) return std::string(node.op->name);
    return node.op == "add" ? "sum" : text("{}.reduce", node.op->name);
}

}  // namespace

std::string name_operations(const Structure& structure) {
    constexpr std::size_t most_named = 6;
    std::vector<std::string> names;
    for (const Structure::Node& node : structure.nodes) {
        if (!graph::is_pending(node.kind)) continue;
        std::erase(names, name_of(node));
        names.push_back(name_of(node));
    }
    if (names.size() <= most_named) return names.empty() ? "compute" : join(names, ", ");
    names.erase(names.begin(), names.end() - most_named);
    return "..., " + join(names, ", ");
}

std::string explain(const Plan& plan, bool with_source) {
    if (plan.launches.empty()) return "Nothing to compute.\n";
    std::vector<cl::KernelSource> sources;
    std::string launches;
    std::int64_t bytes = 0;
    for (const Plan::Launch& launch : plan.launches) {
        sources.push_back(kernels::generate(launch.kernel->form));
        launches += describe(launch, sources.back().name, sources.size());
        bytes += launch.bytes_read + launch.bytes_written;
    }
    std::string report =
        text("{} {}, moving {}\n{}", sources.size(), sources.size() == 1 ? "kernel" : "kernels",
             bytes_text(bytes), launches);
    if (!with_source) return report;
    std::vector<const cl::KernelSource*> all;
    all.reserve(sources.size());
    for (const cl::KernelSource& source : sources) all.push_back(&source);
    return report + "\n" + cl::program_source(all);
}

}  // namespace frit::plan
