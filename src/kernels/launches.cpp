#include "kernels/launches.hpp"

#include "graph/dtype.hpp"
#include "support/text.hpp"

namespace frit::kernels {

std::string WrittenKernel::key(const Geometry& geometry) const {
    return text("{} {}\n{}{}", name, reinterpret_cast<std::uintptr_t>(source.data()),
                geometry.definitions(), preamble);
}

cl::KernelSource WrittenKernel::source_for(const Geometry& geometry) const {
    return {.name = name,
            .helpers = {text("{}{}\n{}", geometry.preamble(), preamble, source)},
            .definition = text("// {}\n", name),
            .needs_own_program = true};
}

std::int64_t Operand::bytes() const { return size() * graph::size_of(dtype); }

Launches::Launches(const codegen::Target& target, std::vector<graph::Spec> inputs,
                   std::vector<graph::Spec> results, std::vector<bool> wanted)
    : Geometry(target),
      inputs_(std::move(inputs)),
      results_(std::move(results)),
      wanted_(std::move(wanted)),
      result_buffers_(results_.size(), null_buffer) {}

Operand Launches::input(int index) const {
    return {{Argument::Role::input, index}, inputs_.at(index)};
}

Operand Launches::result(int index) {
    const graph::Spec& spec = results_.at(index);
    Argument& buffer = result_buffers_[index];
    if (buffer.role == Argument::Role::null_buffer) {
        buffer = wants(index) ? Argument(Argument::Role::result, index)
                              : Argument(scratch(spec.dtype, spec.size()));
    }
    return {buffer, spec};
}

Operand Launches::scratch(DType dtype, std::int64_t count) {
    const Operand made{{Argument::Role::scratch, std::ssize(scratch_bytes_)}, {dtype, {count}}};
    scratch_bytes_.push_back(made.bytes());
    return made;
}

WrittenKernel Launches::with_group_size(WrittenKernel kernel) const {
    if (group_size() < Geometry(target_).group_size())
        kernel.preamble.insert(0, text("#undef GROUP\n#define GROUP {}\n", group_size()));
    return kernel;
}

void Launches::launch_units(const WrittenKernel& kernel, const Amount& units,
                            std::initializer_list<Argument> arguments) {
    if (units.count == 0) return;
    const std::int64_t share = share_of(units.count, units.steps);
    std::vector<Argument> all{units.count, share};
    all.insert(all.end(), arguments);
    launches_.push_back({with_group_size(kernel), nullptr, std::move(all),
                         range_of_units(units.count, share), units.bytes,
                         units.count * units.steps});
}

void Launches::launch_groups(const WrittenKernel& kernel, const Amount& groups,
                             std::initializer_list<Argument> arguments) {
    if (groups.count == 0) return;
    launches_.push_back({with_group_size(kernel), nullptr, arguments, range_of_groups(groups.count),
                         groups.bytes, groups.count * groups.steps});
}

void Launches::call(External external, std::int64_t bytes,
                    std::initializer_list<Argument> buffers) {
    Launch& launch = launches_.emplace_back();
    launch.external = std::make_shared<const External>(std::move(external));
    launch.arguments = buffers;
    launch.bytes = bytes;
}

}  // namespace frit::kernels
