#include "plan/evaluation/explain.hpp"

#include "codegen/passes.hpp"
#include "support/text.hpp"

namespace frit::plan {
namespace {

std::string describe_work(const Plan::Launch& launch, const std::string& kernel) {
    const std::string domain = graph::to_text(launch.domain);
    if (!launch.is_generated()) {
        return text("{} of {} by {}: moves {}", launch.primitive, domain, kernel,
                    bytes_text(launch.bytes_read));
    }
    const std::size_t passes =
        launch.kernel->stencil() ? 1
                                 : codegen::plan_passes(launch.kernel->form(), false).passes.size();
    return text("{} over {}{}: reads {}, writes {}", kernel, domain,
                passes > 1 ? text(", {} passes over each row", passes) : "",
                bytes_text(launch.bytes_read), bytes_text(launch.bytes_written));
}

std::string describe(const Plan::Launch& launch, const std::string& kernel, std::size_t number) {
    std::string lines = text("{}. {}\n", number, describe_work(launch, kernel));
    for (const Plan::Output& output : launch.outputs) {
        lines += text("   stores {} {}: {}\n", graph::name_of(output.dtype),
                      graph::to_text(output.shape), output.why);
    }
    return lines;
}

std::string name_of(const Structure::Node& node) {
    if (node.kind == graph::Kind::update) return "assignment";
    if (node.kind == graph::Kind::map) return std::string(node.op->name);
    return node.op == "add" ? "sum" : text("{}.reduce", node.op->name);
}

}  // namespace

std::string name_operations(const Structure& structure) {
    constexpr std::size_t most_named = 6;
    std::vector<std::string> names;
    auto primitive = structure.primitives.begin();
    for (const Structure::Node& node : structure.nodes) {
        if (!graph::is_pending(node.kind) || node.kind == graph::Kind::sibling) continue;
        std::string name = node.kind == graph::Kind::primitive
                               ? std::string(primitive++->type->name)
                               : name_of(node);
        std::erase(names, name);
        names.push_back(std::move(name));
    }
    if (names.size() <= most_named) return names.empty() ? "compute" : join(names, ", ");
    names.erase(names.begin(), names.end() - most_named);
    return "..., " + join(names, ", ");
}

std::string explain(const Plan& plan, const codegen::Target& target, bool with_source) {
    if (plan.launches.empty()) return "Nothing to compute.\n";
    std::vector<cl::KernelSource> sources;
    std::string launches;
    std::int64_t bytes = 0;
    std::size_t count = 0;
    for (const Plan::Launch& launch : plan.launches) {
        if (launch.kernel) sources.push_back(launch.kernel->source(target));
        launches +=
            describe(launch, launch.kernel ? sources.back().name : launch.external->name, ++count);
        bytes += launch.bytes_read + launch.bytes_written;
    }
    std::string report = text("{} {}, moving {}\n{}", count, count == 1 ? "kernel" : "kernels",
                              bytes_text(bytes), launches);
    if (!with_source) return report;
    std::vector<const cl::KernelSource*> all;
    all.reserve(sources.size());
    for (const cl::KernelSource& source : sources) all.push_back(&source);
    return report + "\n" + cl::program_source(all);
}

}  // namespace frit::plan
