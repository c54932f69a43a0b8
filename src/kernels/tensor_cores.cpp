#include "kernels/tensor_cores.hpp"

#include <algorithm>

#include "codegen/product/product.hpp"
#include "support/text.hpp"

namespace frit::kernels {
namespace {

using codegen::Cores;

constexpr std::string_view warp_probe =
#include "kernels/warp_probe.cl.inc"
    ;
constexpr std::string_view warpgroup_probe =
#include "kernels/warpgroup_probe.cl.inc"
    ;

}  // namespace

bool tensor_cores_work(Library& library, const codegen::Probe& probe) {
    runtime::Runtime& runtime = library.runtime();
    const auto [cores, dtype] = probe;
    const std::string preamble = text(
        "typedef {} T;\n#define FACTOR_BITS {}\n#define IS_BFLOAT {:d}\n"
        "#define BEFORE_HOPPER {:d}\n{}",
        graph::info(dtype).register_type, 8 * graph::size_of(dtype), dtype == DType::bfloat16,
        cores == Cores::earlier_warps, codegen::cores_source(cores));
    cl::GeneratedKernel kernel;
    try {
        const std::string_view source = cores == Cores::warpgroups ? warpgroup_probe : warp_probe;
        kernel = library.load(source, preamble, "probe_tensor_cores");
    } catch (const cl::Error&) {
        return false;  // an older card, or an older driver
    }
    std::vector<std::uint8_t> agrees(codegen::items_together(cores));
    const runtime::Block answers = library.allocate(std::ssize(agrees), 1);
    kernel.set_argument(0, answers.buffer());
    try {
        runtime.launch(kernel, {agrees.size()}, {agrees.size()}, std::ssize(agrees));
    } catch (const cl::Error&) {
        return false;  // the driver lacks `Quirk::underreports_local_memory`
    }
    runtime.download(answers, 0, agrees.data(), agrees.size());
    return std::all_of(agrees.begin(), agrees.end(), [](std::uint8_t lane) { return lane == 1; });
}

}  // namespace frit::kernels
